#include "engine/machine/session.hpp"

#include <array>
#include <csignal>
#include <exception>
#include <stdexcept>

#include "engine/machine/execution.hpp"

namespace poolproof::checker::detail {
namespace {

// What a Session replaces.
struct sigaction outer_fault_action;
stack_t outer_signal_stack;
std::terminate_handler outer_terminate;

// The stack of an absent thread was touched. Off a fiber, that was only a look at whether some
// thread can step, which may go on now that nothing is hidden.
void on_trespass(Execution& execution) {
  side = Side::checker;
  execution.memory.hide_stacks(0);
  execution.findings.note_limit(absent_thread);
  if (!execution.fibers.on_fiber()) return;
  execution.ending.reach();
  execution.fibers.escape_from_fault();
}

[[noreturn]] void on_program_fault(Execution& execution, const void* address) {
  side = Side::checker;
  if (execution.memory.is_guard(address)) {
    execution.findings.note_limit("the limit on a thread's stack");
  } else {
    execution.ending.record("crash", "A thread follows a null or wild pointer.");
  }
  execution.merger.observe();  // Other threads must get their chance before the end.
  execution.ending.reach();
  execution.fibers.escape_from_fault();
}

void on_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  Execution& execution = *Session::active();
  if (execution.memory.is_hidden(info->si_addr)) return on_trespass(execution);
  if (side != Side::checker) on_program_fault(execution, info->si_addr);
  sigaction(SIGSEGV, &outer_fault_action, nullptr);  // Not the program's: let it happen again.
}

void on_terminate() {
  if (side != Side::checker) fail("exception", "A thread calls std::terminate.");
  outer_terminate();
}

}  // namespace

Arena& Arena::instance() {
  static Arena& arena = *new Arena;  // Never destroyed: operator delete may ask at any time.
  return arena;
}

Arena::Arena() : fibers(memory, thread_main) {
  program_memory = &memory;
  define_meanings();
}

Session::Session(Execution& execution) {
  if (active_ != nullptr) throw std::logic_error("the checker runs one program at a time");
  Arena::instance().memory.clear();
  Arena::instance().fibers.reset();
  active_ = &execution;

  // The handler needs a stack of its own, since the fault may be that a thread's is full. It leaves
  // by a jump, so the signal must not stay blocked.
  static std::array<std::byte, 128 << 10U> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, &outer_signal_stack);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  action.sa_sigaction = on_fault;
  sigaction(SIGSEGV, &action, &outer_fault_action);
  outer_terminate = std::set_terminate(on_terminate);
}

Session::~Session() {
  std::set_terminate(outer_terminate);
  sigaction(SIGSEGV, &outer_fault_action, nullptr);
  sigaltstack(&outer_signal_stack, nullptr);
  Arena::instance().memory.clear();
  active_ = nullptr;
}

}  // namespace poolproof::checker::detail
