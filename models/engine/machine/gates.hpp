// The way from the program into the machine, and back.
//
// Invariant: a call leaves nothing of the machine's on the thread's stack or in its registers. What
// it would leave depends on the search, not on the program, so equal states would look different.
#pragma once

#include <functional>
#include <stdexcept>
#include <type_traits>

#include "engine/machine/services.hpp"

#define POOLPROOF_GATE __attribute__((noinline, zero_call_used_regs("all-gpr")))

namespace poolproof::checker::detail {

/// Crosses to the checker's side.
[[gnu::always_inline]] inline Execution& leave_program() {
  if (side == Side::checker) {
    throw std::logic_error("only a program under explore, sample or replay can do this");
  }
  side = Side::checker;
  Execution& execution = *Session::active();
  services::check_room(execution);
  if (execution.accesses) {
    ++execution.calls;
    execution.accesses->check_log();
  }
  return execution;
}

/// The calls that a thread's handle makes of itself, as it is joined or moved.
template <auto service>
inline constexpr bool may_be_in_a_sweep = false;
template <>
inline constexpr bool may_be_in_a_sweep<&Context::touch> = true;
template <>
inline constexpr bool may_be_in_a_sweep<services::move_handle> = true;

template <auto service, class... Arguments>
[[gnu::noinline]] auto on_checker_side(Arguments... arguments) {
  const Side caller = side;
  Execution& execution = leave_program();
  if constexpr (!may_be_in_a_sweep<service>) execution.handles.interrupt();
  if constexpr (std::is_void_v<std::invoke_result_t<decltype(service), Execution&, Arguments...>>) {
    std::invoke(service, execution, arguments...);
    side = caller;
    return 0;
  } else {
    const auto result = std::invoke(service, execution, arguments...);
    side = caller;
    return result;
  }
}

/// Calls a function of the Execution for the program, and leaves no trace of that on its stack.
template <auto service, class... Arguments>
[[gnu::always_inline]] inline auto serve(Arguments... arguments) {
  const auto result = on_checker_side<service, Arguments...>(arguments...);
  scrub_below(below_caller());
  return result;
}

/// Makes a request the calling thread's next operation, and says whether that is done already.
[[gnu::always_inline]] inline bool announce(Execution& execution, Request request) {
  if ((request.flags & weaker_order) != 0) execution.findings.weaker_orders = true;
  const std::uint64_t top = word_of(execution.memory.stack_top(execution.current));
  request.depth = static_cast<std::uint32_t>(top - word_of(__builtin_frame_address(0)));
  execution.world.request_of(execution.current) = request;
  execution.handles.arrive(request);
  if (execution.options.renames && execution.runner.launching()) {
    execution.heaps.claim_home(execution.current, request.cell);
  }
  if (execution.rc11 != nullptr) execution.rc11->arrive(request, execution.current);
  if (execution.accesses) {
    if (request.action == Action::exit) execution.accesses->end_thread();
    execution.accesses->clear_log();
    if (execution.narrating()) execution.options.narrator->note_arrival(execution.current);
  }
  return execution.stepper.announce();
}

/// This and announce()'s caller have frames of their own, so that all they leave can be scrubbed.
[[gnu::noinline]] inline bool resume_step() { return Session::active()->stepper.resumed(); }

/// Suspends the calling thread until its operation is done, and returns the answer.
[[gnu::always_inline]] inline std::uint64_t finish_step(bool done) {
  for (;;) {
    scrub_below(below_caller());
    if (done) break;
    Session::active()->runner.suspend();
    done = resume_step();
  }
  side = Side::program;
  return Session::active()->stepper.result();
}

}  // namespace poolproof::checker::detail
