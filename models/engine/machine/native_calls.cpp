// The calls that only a native program makes.
#include <poolproof/checker/detail/native.hpp>

#include <cstdlib>
#include <utility>

#include "engine/machine/gates.hpp"

namespace poolproof::checker::detail {
namespace {

[[gnu::noinline]] bool begin_step_on_bytes(Action action, const volatile void* address,
                                           std::uint64_t first, std::uint64_t second, Flags flags,
                                           std::uint8_t size) {
  Execution& execution = leave_program();
  const bool is_ordered =
      (action <= Action::compare || action == Action::fence) && has_order(flags);
  if (execution.native->reorder && is_ordered) flags = execution.native->reorder(action, flags);
  Request request{pointer_of<Cell>(word_of(address)), first, second, {}, 0, 0, action, flags};
  request.size = size;
  return announce(execution, request);
}

/// A thread that waits for a plain variable must let the others run, or its race would not be seen.
bool must_yield(Execution& execution) {
  if (!Accesses::log_is_full()) return false;
  if (!execution.ending.trusted()) execution.ending.finish();  // The loop may be long, and in vain.
  if (execution.runner.in_callback()) execution.accesses->clear_log();
  return !execution.runner.in_callback();
}

void count_unwatched(Execution& execution, int depth) { execution.accesses->add_unwatched(depth); }

std::int64_t swap_time_left(Execution& execution, std::int64_t nanoseconds) {
  return std::exchange(execution.world.threads[execution.current].time_left, nanoseconds);
}

std::size_t block_size(Execution& execution, const void* block) {
  return execution.memory.contains(block) ? execution.heaps.size_of(block) : 0;
}

void look_for_leak(Execution& execution, const void* lowest) {
  const void* const block = execution.heaps.find_leak(execution.current, lowest);
  if (block == nullptr) return;
  const std::size_t bytes = execution.heaps.size_of(block);
  std::string name = execution.narrating() ? execution.options.narrator->name_of(block, bytes) : "";
  if (name.empty()) name = "a block";
  execution.ending.record("leak", "At the end, nothing points to " + name + ".");
}

void stop_at_limit(Execution& execution, std::string (*limit)(const void*), const void* argument) {
  if (execution.findings.limit.empty()) execution.ending.note_limit(limit(argument));
  execution.ending.finish();
}

}  // namespace

POOLPROOF_GATE std::uint64_t step_on_bytes(Action action, const volatile void* address,
                                           std::uint64_t first, std::uint64_t second, Flags flags,
                                           std::uint8_t size) {
  return finish_step(begin_step_on_bytes(action, address, first, second, flags, size));
}

POOLPROOF_GATE void spill_log() {
  if (serve<must_yield>()) step_on_bytes(Action::yield, nullptr, 0, 0, unordered, 0);
}

POOLPROOF_GATE void watch_accesses(bool watched) {
  const bool is_native = side != Side::checker && Session::active()->accesses;
  if (is_native) serve<count_unwatched>(watched ? -1 : 1);
}

POOLPROOF_GATE std::int64_t exchange_time_left(std::int64_t nanoseconds) {
  return serve<swap_time_left>(nanoseconds);
}

POOLPROOF_GATE std::size_t size_of_block(const void* block) { return serve<block_size>(block); }

POOLPROOF_GATE void require_no_leak() {
  __builtin_unwind_init();
  serve<look_for_leak>(below_caller());
}

void give_up(std::string (*limit)(const void*), const void* argument) {
  serve<stop_at_limit>(limit, argument);
  std::abort();
}

}  // namespace poolproof::checker::detail
