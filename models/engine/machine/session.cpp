// What a running program borrows from the process: the arena, and the handlers of its faults.
#include <array>
#include <csignal>
#include <exception>
#include <stdexcept>

#include "engine/machine/machine.hpp"
#include "engine/state/allocator.hpp"

namespace poolproof::checker::detail {
namespace {

// What a Session replaces.
struct sigaction outer_fault_action;
stack_t outer_signal_stack;
std::terminate_handler outer_terminate;

}  // namespace

Arena& Arena::instance() {
  static Arena& arena = *new Arena;  // Never destroyed: operator delete may ask at any time.
  return arena;
}

Arena::Arena() : fibers(memory, Machine::thread_main) { program_memory = &memory; }

std::atomic<const Memory*> Arena::program_memory = nullptr;

Machine* Machine::active_ = nullptr;

Machine::Session::Session(Machine& machine) {
  if (active_ != nullptr) throw std::logic_error("the checker runs one program at a time");
  Arena::instance().memory.clear();
  Arena::instance().fibers.reset();
  active_ = &machine;

  static std::array<std::byte, 128 << 10U> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, &outer_signal_stack);
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
    if (active_->memory_.is_hidden(info->si_addr)) return active_->trespass();
    if (side != Side::checker) active_->fault(info->si_addr);
    sigaction(SIGSEGV, &outer_fault_action, nullptr);  // Not the program's: let it happen again.
  };
  sigaction(SIGSEGV, &action, &outer_fault_action);
  outer_terminate = std::set_terminate([] {
    if (side != Side::checker) detail::fail("exception", "A thread calls std::terminate.");
    outer_terminate();
  });
}

Machine::Session::~Session() {
  std::set_terminate(outer_terminate);
  sigaction(SIGSEGV, &outer_fault_action, nullptr);
  sigaltstack(&outer_signal_stack, nullptr);
  Arena::instance().memory.clear();
  active_ = nullptr;
}

}  // namespace poolproof::checker::detail
