// The way from the program into the machine, and back.
//
// The machine's code runs on the calling thread's stack, and what it leaves there and in the
// registers depends on the search, not on the program. So every call cleans up before it returns.
#include <poolproof/checker/detail/calls.hpp>

#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <poolproof/checker/model.hpp>

#include "engine/machine/machine.hpp"
#include "engine/state/allocator.hpp"

#define POOLPROOF_GATE __attribute__((noinline, zero_call_used_regs("all-gpr")))

namespace poolproof::checker {
namespace detail {
namespace {

Machine& machine() {
  if (Machine::active() == nullptr) {
    throw std::logic_error("the checker's types work only inside explore, sample or replay");
  }
  return *Machine::active();
}

Machine& machine_of_program() {
  if (side == Side::checker) {
    throw std::logic_error("only a program under explore, sample or replay can do this");
  }
  return *Machine::active();
}

template <auto member, class... Arguments>
[[gnu::noinline]] auto on_checker_side(Arguments... arguments) {
  Machine& self = machine_of_program();
  const Side caller = std::exchange(side, Side::checker);
  self.check_room();
  if constexpr (std::is_void_v<decltype((self.*member)(arguments...))>) {
    (self.*member)(arguments...);
    side = caller;
    return 0;
  } else {
    const auto result = (self.*member)(arguments...);
    side = caller;
    return result;
  }
}

/// Calls a member of the machine for the program, and leaves no trace of that on its stack.
template <auto member, class... Arguments>
[[gnu::always_inline]] inline auto serve(Arguments... arguments) {
  const auto result = on_checker_side<member, Arguments...>(arguments...);
  scrub_below(below_caller());
  return result;
}

[[gnu::noinline]] bool begin_step(Action action, const Cell* cell, std::uint64_t first,
                                  std::uint64_t second, Where where, Flags flags) {
  Machine& self = machine_of_program();
  side = Side::checker;
  const Request request{pointer_of<Cell>(word_of(cell)), first, second, where, 0, 0, action, flags};
  return self.announce(request, __builtin_frame_address(0));
}

[[gnu::noinline]] bool resume_step() { return Machine::active()->resumed(); }

[[gnu::noinline, noreturn]] void fail_by_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    fail("exception", std::string("An exception escapes a thread: ") + error.what());
  } catch (...) {
    fail("exception", "An exception escapes a thread.");
  }
}

}  // namespace

POOLPROOF_GATE std::uint64_t step(Action action, const Cell* cell, std::uint64_t first,
                                  std::uint64_t second, Where where, Flags flags) {
  for (bool done = begin_step(action, cell, first, second, where, flags);; done = resume_step()) {
    scrub_below(below_caller());
    if (done) break;
    Machine::active()->suspend();
  }
  side = Side::program;
  return Machine::active()->result();
}

void Machine::thread_main() {
  side = Side::program;
  try {
    active_->launch_.run(active_->launch_.argument);
  } catch (...) {
    fail_by_exception();
  }
  step(Action::exit, nullptr, 0, 0, Where());
  std::abort();
}

POOLPROOF_GATE void* allocate_in_program(std::size_t bytes, std::size_t alignment) {
  return serve<&Machine::allocate>(bytes, alignment);
}

POOLPROOF_GATE bool release_in_program(void* block) {
  const Memory* const memory = Arena::program_memory;
  if (memory == nullptr || !memory->contains(block)) return false;
  if (side != Side::checker) serve<&Machine::release>(block);
  return true;
}

// An object may be made and destroyed outside a program, so long as no program uses it.

POOLPROOF_GATE void create_plain(const Cell& cell, Where where) {
  if (side != Side::checker) serve<&Machine::create_plain, const Cell&>(cell, where);
}

POOLPROOF_GATE void touch(const void* object, Use use) {
  if (side != Side::checker) serve<&Machine::use>(object, use);
}

POOLPROOF_GATE void destroy(Cell& cell, Lifetime lifetime) {
  if (side != Side::checker) serve<&Machine::destroy, Cell&>(cell, lifetime);
}

// An Observer may read what it likes.

POOLPROOF_GATE void access_plain(const Cell& cell, Action action, Where where) {
  if (side != Side::checker) serve<&Machine::access_plain, const Cell&>(cell, action, where);
}

POOLPROOF_GATE void access_guarded(const Cell& cell, Where where) {
  if (side != Side::checker) serve<&Machine::access_guarded, const Cell&>(cell, where);
}

POOLPROOF_GATE void peek(const Cell& cell) {
  if (side != Side::checker) serve<&Machine::peek, const Cell&>(cell, side);
}

POOLPROOF_GATE std::int64_t read_epoch() {
  return side == Side::checker ? machine().world().epoch : serve<&Machine::read_epoch>();
}

POOLPROOF_GATE void reach_epoch(std::int64_t epoch) { serve<&Machine::reach_epoch>(epoch); }

POOLPROOF_GATE bool failed_spuriously() { return serve<&Machine::failed_spuriously>(); }

POOLPROOF_GATE void publish(const void* channel) { serve<&Machine::publish>(channel); }

POOLPROOF_GATE void learn(const void* channel) { serve<&Machine::learn>(channel); }

POOLPROOF_GATE void close_channel(const void* channel) { serve<&Machine::close_channel>(channel); }

POOLPROOF_GATE int identity_of(int thread) {
  if (side == Side::checker) return machine().identity_of(thread);
  return serve<&Machine::identity_of>(thread);
}

POOLPROOF_GATE void give_up_identity(int thread) { serve<&Machine::give_up_identity>(thread); }

POOLPROOF_GATE void name_thread(std::string_view name) { serve<&Machine::name_thread>(name); }

void fail(std::string_view property, std::string_view message) {
  serve<&Machine::fail>(property, message);
  std::abort();
}

}  // namespace detail

namespace model {

using detail::Machine;
using detail::serve;
using detail::Side;
using detail::side;

POOLPROOF_GATE void violate(std::string_view property, std::string_view message) {
  serve<&Machine::violate>(property, message);
}

POOLPROOF_GATE void record_outcome(std::string_view outcome) {
  serve<&Machine::record_outcome>(outcome);
}

void finish() {
  serve<&Machine::finish>();
  std::abort();
}

void refuse(std::string_view message) {
  serve<&Machine::refuse>(message);
  std::abort();
}

void*& context() { return detail::machine().world().context; }

int current_thread() { return detail::machine().current(); }

void pause(Where where) { detail::step(Action::pause, nullptr, 0, 0, where); }

void await(const std::function<bool()>& ready, Where where) {
  detail::step(Action::pause, nullptr, detail::word_of(&ready), 0, where);
}

POOLPROOF_GATE void observe() {
  if (side == Side::program) Machine::active()->observe();
}

POOLPROOF_GATE void watch(const void* object, void (*watcher)(const Operation&)) {
  serve<&Machine::watch>(object, watcher);
}

POOLPROOF_GATE void remark(const void* object, std::uint64_t first, std::uint64_t second,
                           Where where) {
  if (detail::machine().narrating()) serve<&Machine::remark>(object, first, second, where);
}

POOLPROOF_GATE void enter(Phase phase) { serve<&Machine::enter>(phase); }

void await_rest() {
  detail::step(Action::rest, nullptr, std::uint64_t(detail::Resting::awaits), 0, Where());
}

bool offer_time_out() {
  return detail::step(Action::rest, nullptr, std::uint64_t(detail::Resting::offers), 0, Where()) !=
         0;
}

POOLPROOF_GATE int thread_count() {
  if (side == Side::checker) return static_cast<int>(detail::machine().world().thread_count);
  return serve<&Machine::count_threads>();
}

POOLPROOF_GATE ThreadState state_of(int thread) {
  if (side == Side::checker) return detail::machine().state_of(thread);
  serve<&Machine::inspect_threads>();
  return serve<&Machine::state_of>(thread);
}

POOLPROOF_GATE const void* blocker_of(int thread) {
  if (side == Side::checker) return detail::machine().blocker_of(thread);
  serve<&Machine::inspect_threads>();
  return serve<&Machine::blocker_of>(thread);
}

}  // namespace model
}  // namespace poolproof::checker
