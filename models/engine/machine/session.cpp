#include "engine/machine/session.hpp"

#include <sys/time.h>

#include <array>
#include <csignal>
#include <exception>
#include <stdexcept>
#include <utility>

#include "engine/machine/execution.hpp"

namespace poolproof::checker::detail {
namespace {

// What a Session replaces.
struct sigaction outer_fault_action;
struct sigaction outer_tick_action;
stack_t outer_signal_stack;
std::terminate_handler outer_terminate;

// The stack of an absent thread was touched. Off a fiber, that was only a look at whether some
// thread can step, which may go on now that nothing is hidden.
void on_trespass(Execution& execution) {
  side = Side::checker;
  execution.memory.hide_stacks(0);
  execution.findings.note_limit(absent_thread);
  if (!execution.fibers.on_fiber()) return;
  execution.fibers.note_fault();
  execution.ending.reach();
  execution.fibers.escape();
}

[[noreturn]] void on_program_fault(Execution& execution, const void* address) {
  side = Side::checker;
  execution.fibers.note_fault();
  if (execution.memory.is_guard(address)) {
    execution.ending.note_limit("the limit on a thread's stack");
  } else {
    // A race, or a use after free, may have led to the fault.
    if (execution.accesses) execution.accesses->note_fault(address);
    execution.ending.record("crash", "A thread follows a null or wild pointer.");
  }
  execution.ending.finish();
}

void on_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  Execution& execution = *Session::active();
  if (execution.memory.outside().adopt(info->si_addr)) return;
  if (execution.memory.is_hidden(info->si_addr)) return on_trespass(execution);
  if (side != Side::checker) on_program_fault(execution, info->si_addr);
  sigaction(SIGSEGV, &outer_fault_action, nullptr);  // Not the program's: let it happen again.
}

// Each second of CPU time. A loop that touches no memory makes no call, and would never be left.
void on_tick(int /*signal*/) {
  constexpr int most_ticks = 3;
  static std::pair<std::uint64_t, const void*> last_seen;
  static int ticks = 0;
  Execution& execution = *Session::active();
  const std::pair<std::uint64_t, const void*> seen(execution.calls, access_log.next);
  ticks = std::exchange(last_seen, seen) == seen ? ticks + 1 : 0;
  if (ticks < most_ticks || side == Side::checker) return;
  side = Side::checker;
  ticks = 0;
  execution.fibers.note_fault();
  execution.accesses->check_log();
  execution.refuse("A thread has run for seconds without touching memory. It may never stop.");
}

void set_ticks(time_t seconds) {
  const itimerval period{{seconds, 0}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &period, nullptr);
}

void on_terminate() {
  if (side == Side::checker) outer_terminate();
  if (Session::active()->native != nullptr && std::current_exception()) fail_by_exception();
  fail("exception", "A thread calls std::terminate.");
}

}  // namespace

Arena& Arena::fit(const Program& program) {
  if (Session::active() != nullptr)
    throw std::logic_error("the checker runs one program at a time");
  Layout layout{program.room};
  if (program.native != nullptr) {
    layout.locals_bytes = ThreadLocals::bytes();
    layout.outside = program.native->regions;
  }
  if (current == nullptr || instance().memory.layout() != layout) {
    delete current.exchange(nullptr);        // NOLINT(*-owning-memory)
    current = new Arena(std::move(layout));  // NOLINT(*-owning-memory)
  }
  return instance();
}

Arena::Arena(Layout layout) : memory(std::move(layout)), fibers(memory, thread_main) {
  define_meanings();
}

Session::Session(Execution& execution) {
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
  if (execution.native == nullptr) return;

  action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART;
  action.sa_handler = on_tick;
  sigaction(SIGVTALRM, &action, &outer_tick_action);
  set_ticks(1);
  execution.memory.outside().borrow(execution.native->avoids_faults);
}

Session::~Session() {
  Arena::instance().memory.clear();
  if (active_->native != nullptr) {
    set_ticks(0);
    sigaction(SIGVTALRM, &outer_tick_action, nullptr);
  }
  std::set_terminate(outer_terminate);
  sigaction(SIGSEGV, &outer_fault_action, nullptr);
  sigaltstack(&outer_signal_stack, nullptr);
  active_ = nullptr;
}

}  // namespace poolproof::checker::detail
