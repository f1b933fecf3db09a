// Threads, the steps of a harness, direction, and the ways to end an execution.
#include "stock/inside/scheduler.hpp"

#include <cstdlib>

namespace poolproof::stock {
namespace {

/// Relacy's stacks have 64 KiB and no guard page. This much is kept for what lies between steps.
constexpr std::ptrdiff_t stack_margin = std::ptrdiff_t{16} << 10U;

struct Spawned {
  void (*body)(void*) = nullptr;
  void* argument = nullptr;
  rl::win_waitable_object* handle = nullptr;
  rl::thread_info_base* info = nullptr;  ///< Once it has begun.
};

std::array<Spawned, most_threads> spawned;

void tell_of_thread(checker::Action action, int other, Where where) {
  Session::current().tell({.action = action,
                           .thread = execution().running,
                           .after = static_cast<Word>(other),
                           .where = where});
}

/// An exception that escapes finds no handler on this stack, and calls std::terminate.
void* run_thread(void* record) {
  Spawned& self = *static_cast<Spawned*>(record);
  self.info = rl::ctx().threadx_;
  self.body(self.argument);
  tell_of_thread(checker::Action::exit, 0, {});
  execution().unfinished &= ~(Threads{1} << execution().running);
  return nullptr;
}

void park() {
  rl::ctx().park_current_thread(/*is_timed=*/false, /*allow_spurious_wakeup=*/false,
                                /*do_switch=*/false, nowhere);
}

}  // namespace

void begin_step(Where where) {
  rl::context& context = rl::ctx();
  const auto* end = static_cast<const char*>(context.threadx_->fiber_.fib.uc_stack.ss_sp);
  if (static_cast<const char*>(__builtin_frame_address(0)) - end < stack_margin) {
    hit_limit("the limit on a thread's stack");
  }
  context.sched();
  execution().place = where;
}

void pause() { begin_step({}); }

void await(bool (*ready)(const void*), const void* argument) {
  pause();
  Execution& now = execution();
  while (!ready(argument)) {
    now.awaited[now.running] = {ready, argument};
    now.awaiting |= Threads{1} << now.running;
    park();
  }
}

int spawn(void (*body)(void*), void* argument, Where where) {
  Execution& now = execution();
  if (now.threads == most_threads) hit_limit("the limit of 32 threads");
  if (!Scheduler::current->has_spare_slot()) {
    now.lacks_slot = true;
    finish();
  }
  const int thread = now.threads++;
  now.unfinished |= Threads{1} << thread;
  spawned[thread] = {body, argument};
  spawned[thread].handle = rl::ctx().create_thread(run_thread, &spawned[thread]);
  tell_of_thread(checker::Action::spawn, thread, where);
  return thread;
}

void join(int thread, Where where) {
  if (thread <= 0) fail("exception", "A thread that is not joinable is joined.");
  execution().place = where;
  spawned[thread].handle->wait(/*try_wait=*/false, /*is_timed=*/false, nowhere);
  tell_of_thread(checker::Action::join, thread, where);
}

int current_thread() { return execution().running; }
Threads unfinished_threads() { return execution().unfinished; }
void name_this_thread(std::string_view name) { Session::current().name_thread(name); }
int time_outs_so_far() { return execution().time_outs; }

void remark(const void* object, Word first, Word second, Where where) {
  if (!Session::current().is_replay()) return;
  Session::current().tell({.action = checker::Action::remark,
                           .thread = execution().running,
                           .object = object,
                           .before = first,
                           .after = second,
                           .where = where});
}

void violate(std::string_view property, std::string_view message) {
  if (Session::current().violate(property, message)) finish();
}

void record_outcome(std::string_view outcome) { Session::current().record_outcome(outcome); }

void finish() {
  rl::ctx().rl_until("", nowhere);
  std::abort();  // Relacy never comes back to this stack.
}

void fail(std::string_view property, std::string_view message) {
  Session::current().fail(property, message);
  finish();
}

void refuse(std::string_view message) {
  Session::current().refuse(message);
  finish();
}

void hit_limit(std::string_view limit) {
  Session::current().hit_limit(limit);
  finish();
}

void enter(checker::Phase phase) { execution().phase = phase; }

void await_rest() {
  execution().awaits_rest = true;
  park();
  // Not Relacy's global fence, which would order the other threads with each other too.
  rl::timestamp_t* const known = rl::ctx().threadx_->acq_rel_order_;
  for (int thread = 1; thread < execution().threads; ++thread) {
    known[thread] = spawned[thread].info->own_acq_rel_order_;
  }
}

bool offer_time_out() { return Scheduler::current->offer_time_out(); }

}  // namespace poolproof::stock
