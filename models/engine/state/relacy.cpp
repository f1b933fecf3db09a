// Nothing here may allocate, because Relacy's own operator new is visible in this unit.

// A fortified longjmp refuses to change stacks. No -U on the command line can undo a -Wp,-D.
#undef _FORTIFY_SOURCE

#include "engine/state/relacy.hpp"

#include <new>
#include <utility>

// clang-format off
#include <relacy/base.hpp>
#include <relacy/context.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/atomic.hpp>
#include <relacy/var.hpp>
// clang-format on

namespace poolproof::checker::relacy {
namespace {

using Thread = rl::thread_info<max_threads>;
using SyncVarImpl = rl::sync_var<max_threads>;
using VariableImpl = rl::var_data_impl<max_threads>;
static_assert(sizeof(SyncVar) == sizeof(SyncVarImpl) && sizeof(Variable) == sizeof(VariableImpl));

std::array<fiber_t, max_threads + 1> fibers;

template <int... index>
std::array<Thread, max_threads> make_threads(std::integer_sequence<int, index...> /*unused*/) {
  return {Thread(index)...};
}

std::array<Thread, max_threads>& threads() {
  static auto all = make_threads(std::make_integer_sequence<int, max_threads>());
  return all;
}

template <class T>
T& as(void* bytes) {
  return *std::launder(static_cast<T*>(bytes));
}

}  // namespace

// As Relacy's create_fiber, whose own stacks are small and have no guard page.
void create_fiber(int fiber, std::span<std::byte> stack, void (*entry)(void*)) {
  fiber_t& made = fibers[fiber];
  getcontext(&made.fib);
  made.fib.uc_stack.ss_sp = stack.data();
  made.fib.uc_stack.ss_size = stack.size();
  made.fib.uc_link = nullptr;
  ucontext_t creator;
  fiber_ctx_t start = {entry, nullptr, &made.jmp, &creator};
  // NOLINTNEXTLINE(*-reinterpret-cast, *-vararg): the signature of makecontext
  makecontext(&made.fib, reinterpret_cast<void (*)()>(fiber_start_fnc), 1, &start);
  swapcontext(&creator, &made.fib);
}

void switch_fiber(int from, int to) { switch_to_fiber(fibers[to], fibers[from]); }

Registers& registers_of(int fiber) { return as<Registers>(&fibers[fiber].jmp[0].__jmpbuf); }

void reset_clocks() {
  for (Thread& thread : threads()) thread.iteration_begin();
}

void reset(SyncVar& sync) { ::new (&sync) SyncVarImpl(); }
void reset(Variable& variable) { ::new (&variable) VariableImpl(); }

std::span<std::byte> clock_of(int thread) {
  return std::as_writable_bytes(std::span(threads()[thread].acq_rel_order_));
}

void acquire(int thread, SyncVar& sync) { as<SyncVarImpl>(&sync).acquire(&threads()[thread]); }
void release(int thread, SyncVar& sync) { as<SyncVarImpl>(&sync).release(&threads()[thread]); }

// A SyncVar is nothing but a vector clock.
void merge(SyncVar& into, SyncVar& from) {
  rl::foreach<max_threads>(&as<rl::timestamp_t>(&into), &as<rl::timestamp_t>(&from),
                           rl::assign_max);
}

bool load(int thread, Variable& variable) {
  return as<VariableImpl>(&variable).load(threads()[thread]);
}

bool store(int thread, Variable& variable) {
  return as<VariableImpl>(&variable).store(threads()[thread]);
}

}  // namespace poolproof::checker::relacy
