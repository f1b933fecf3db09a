// The steps of detail/algorithm.hpp, apart from add_worker.
#include "model/steps.hpp"

namespace poolproof::proofs {

using namespace var;     // NOLINT(*-using-namespace): the steps read as formulas.
using namespace access;  // NOLINT(*-using-namespace)

void Steps::execute() {
  const Row load = at("execute.load", loads_ctl);
  load.when(seen(count < core_)).go(call_add_worker("execute(core)", First::task, Limit::core));
  load.when(seen(count >= core_) && running).go(begin_offer("offer"));
  load.when(seen(count >= core_) && !running)
      .go(call_add_worker("execute(max)", First::task, Limit::max));

  // It matters that the core thread was declined only if a refusal may be tried again.
  const std::string declined = has(Repair::confirm_full) ? "(declined)" : "";
  resume("execute(core)", "add_worker(task)", "accepted").go("submit.return");
  give_up_task(resume("execute(core)", "add_worker(task)", "threw"));
  resume("execute(core)", "add_worker(task)", "refused").go("execute.reload");
  resume("execute(core)", "add_worker(task)", "no_thread").go("execute.reload" + declined);
  execute_beyond_core("", "refused");
  if (!declined.empty()) execute_beyond_core(declined, "no_thread");

  resume("execute", "recheck_queued", "accepted").go("submit.return");
  resume("execute", "recheck_queued", "refused").go(after_refusal("refused"));
  give_up_task(resume("execute", "recheck_queued", "threw"));
}

/// The rest of execute, at locations that carry the mark. It answers `refusal` if max is reached.
void Steps::execute_beyond_core(const std::string& mark, const std::string& refusal) {
  const std::string caller = "execute(max)" + mark;
  const Next grow = call_add_worker(caller, First::task, Limit::max);
  at("execute.reload" + mark, loads_ctl).when(running).go(begin_offer("offer" + mark));
  at("execute.reload" + mark, loads_ctl).when(!running).go(grow);
  offer("offer" + mark, grow);

  resume(caller, "add_worker(task)", "accepted").go("submit.return");
  give_up_task(resume(caller, "add_worker(task)", "threw"));
  resume(caller, "add_worker(task)", "refused").go(after_refusal(refusal));
  resume(caller, "add_worker(task)", "no_thread").go(after_refusal("no_thread"));
}

/// It ends at accepted, refused or threw.
void Steps::recheck_queued() {
  const Expr own_task_gone =
      threads_at("recheck_queued.load") + threads_at("recheck_queued.take_back") > unchecked;
  const Row load = at("recheck_queued.load", loads_ctl);
  recheck_width(load.when(running && unchecked > 0).add(unchecked, -1));
  recheck_width(load.when(running && own_task_gone));

  load.when(!running).go("recheck_queued.take_back");
  leaves_queue(at("recheck_queued.take_back", extracts).when(unchecked > 0).add(unchecked, -1))
      .go(call_try_terminate("recheck_queued(taken back)"));
  resume("recheck_queued(taken back)", "try_terminate").go("recheck_queued.refused");
  at("recheck_queued.take_back", none)
      .when(own_task_gone)
      .go(call_try_terminate("recheck_queued(gone)"));

  // The count that it read is forgotten by now. No proof needs it in a pool that is shut down.
  const Row gone = resume("recheck_queued(gone)", "try_terminate");
  gone.realistic_if(count == 0).go(call_add_worker("recheck_queued", First::null, Limit::max));
  if (has(Repair::recheck) && threads_first()) {
    gone.go("recheck_queued.submitted");
    const Row compare = at("recheck_queued.submitted", loads_submitted);
    const Row relied_on = compare.when(fresh > 0).add(fresh, -1);
    const Row outdated = compare.when(threads_at("recheck_queued.submitted") > fresh);
    const Next grow = call_add_worker("recheck_queued", First::null, Limit::max);
    relied_on.when(submitted <= fresh_count).go("recheck_queued.accepted");
    relied_on.realistic_if(submitted > fresh_count).go(grow);
    outdated.realistic_if(submitted <= 1).go("recheck_queued.accepted");
    outdated.realistic_if(submitted > 1).go(grow);
  } else {
    gone.go("recheck_queued.accepted");
    if (has(Repair::recheck)) gone.go(call_add_worker("recheck_queued", First::null, Limit::core));
  }

  resume("recheck_queued", "add_worker(null)").go("recheck_queued.accepted");
  const Row threw = resume("recheck_queued", "add_worker(null)", "threw");
  if (!has(Repair::withdraw)) return threw.go("recheck_queued.threw");
  threw.go("recheck_queued.withdraw");
  leaves_queue(at("recheck_queued.withdraw", extracts).when(queued > unchecked))
      .go(call_try_terminate("recheck_queued(withdrawn)"));
  resume("recheck_queued(withdrawn)", "try_terminate").go("recheck_queued.threw");
  at("recheck_queued.withdraw", none)
      .realistic_if(queued == 0)
      .go(call_try_terminate("recheck_queued(too late)"));
  resume("recheck_queued(too late)", "try_terminate").go("recheck_queued.accepted");
}

/// The rest of recheck_queued's load, in a running pool.
void Steps::recheck_width(const Row& load) {
  load.when(count == 0).go(call_add_worker("recheck_queued", First::null, Limit::max));
  const Row some = load.when(count > 0);
  if (!has(Repair::recheck)) {
    some.go("recheck_queued.accepted");
  } else if (threads_first()) {
    some.add(fresh, 1)
        .set(fresh_count, choose(count > fresh_count, count, fresh_count))
        .go("recheck_queued.submitted");
  } else {
    some.when(seen(count < core_)).go(call_add_worker("recheck_queued", First::null, Limit::core));
    finds_full_width(some.when(seen(count >= core_))).go("recheck_queued.accepted");
  }
}

void Steps::run_task() {
  // It waits for an interrupter once at most, since none tries a worker that is interrupted.
  lock("run_task.load").optional().realistic_if(never()).go("run_task.unlock");
  unlock("run_task.unlock").go("run_task.load(waited)");
  at("run_task.load", loads_ctl).go("run_task.check");
  at("run_task.load(waited)", loads_ctl).go("run_task.check");
  at("run_task.check", none).go("run_task.start");
  at("run_task.check", loads_ctl).optional().go("run_task.start");  // It found itself interrupted.

  const Next leave = "process_worker_exit.release";
  const Next finish = threads_first() ? "run_task.count_out" : "get_task.load";
  const Next finish_abruptly = threads_first() ? "run_task.count_out(abrupt)" : leave;
  at("run_task.start", starts_task).add(started, 1).go("run_task.task");
  at("run_task.task", ends_task).optional().go(finish);
  at("run_task.task", ends_task).mishap().go(finish_abruptly);  // Or the thread is renewed.

  // The task's future was cancelled, or the before-hook throws.
  const Row skip = at("run_task.start", none).add(dropped, 1).mishap();
  skip.go(finish);
  skip.go(finish_abruptly);
  if (!threads_first()) return;

  at("run_task.count_out", decrements_submitted).add(submitted, -1).go("get_task.load");
  const Row count_out = at("run_task.count_out(abrupt)", decrements_submitted).add(submitted, -1);
  count_out.go(leave);
  if (has(Repair::exact_count)) return;

  // Tomcat counts in after_task. A throwing before-hook skips that; a throwing after-hook repeats
  // it.
  skip.go(leave);
  count_out.mishap().go("run_task.count_out(again)");
  at("run_task.count_out(again)", decrements_submitted).add(submitted, -1).go(leave);
}

void Steps::get_task() {
  const Expr timed = seen(core_timeout == 1 || count > core_);
  // While the sizes change or threads are being renewed, a worker needs no other cause to stay.
  const auto stays = [](const Row& row) { return row.spends(restless, resizable == 0); };
  for (const bool timed_out : {false, true}) {
    const Row load = at(timed_out ? "get_task.load(timed out)" : "get_task.load", loads_ctl);
    const Row staying = timed_out ? stays(load) : load;
    const Expr may_retire = timed_out ? timed : seen(count > max_);
    load.when(stopped).go("get_task.release");
    staying.when(draining).go("get_task.empty(draining)");
    load.when(draining && may_retire).realistic_if(never()).go("get_task.empty(may retire)");
    staying.when(running).realistic_if(!may_retire).go("get_task.take");
    load.when(running && may_retire && count > 1).go("get_task.swap");
    if (timed_out) load.when(running && timed && count == 1).go("get_task.empty(last)");
  }
  for (const char* from : {"get_task.empty(draining)", "get_task.empty(may retire)"}) {
    at(from, reads_queue_size).when(queued == 0).go("get_task.release");
  }
  at("get_task.empty(draining)", reads_queue_size).when(queued > 0).go("get_task.take");
  const Row retiring = at("get_task.empty(may retire)", reads_queue_size).when(queued > 0);
  retiring.go("get_task.swap");
  retiring.go("get_task.empty(last)");
  at("get_task.release", decrements_ctl).add(count, -1).go("process_worker_exit.lock");

  stays(at("get_task.empty(last)", reads_queue_size)).when(queued > 0).go("get_task.take");
  at("get_task.empty(last)", reads_queue_size).when(queued == 0).go("get_task.swap(last)");
  const auto retire = [&](const char* from, const Expr& tests) {
    swap_ctl(from, !stopped && timed && tests, "get_task.load(timed out)")
        .add(count, -1)
        .set(owed, choose(queued > 0, count, 0))
        .go("process_worker_exit.lock");
  };
  retire("get_task.swap", count > 1);
  retire("get_task.swap(last)", count == 1);
  take();
}

/// Queue::take. A worker is counted here from the access that decides it on the call.
void Steps::take() {
  const Expr waiting = threads_at("get_task.take");
  const auto interrupted = [](const Row& row) { return row.when(woken > 0).add(woken, -1); };
  const auto undisturbed = [&](const Row& row) { return row.when(waiting > woken); };

  const Row dequeue = at("get_task.take", dequeues);
  for (const Row& worker : {interrupted(dequeue), undisturbed(dequeue)}) {
    for (const Row& row : any_task_leaves(worker)) row.go("run_task.load");
    if (!threads_first()) worker.when(handed > 0).add(handed, -1).go("run_task.load");
  }

  // It leaves with no task, unless a hand-off has counted on it.
  const Row leave = at("get_task.take", none).when(waiting > handed);
  interrupted(leave).go("get_task.load");
  for (const Row& worker : {interrupted(leave), undisturbed(leave)}) {
    const Row time_out = worker.realistic_if(queued == 0);
    // Any interrupt that `woken` does not count is such a time-out, too.
    time_out.spends(overdue, queued > 0).optional().go("get_task.load(timed out)");
    if (threads_first()) time_out.mishap().finite().go("process_worker_exit.release");  // Renewal.
  }
}

void Steps::process_worker_exit() {
  at("process_worker_exit.release", decrements_ctl)
      .add(count, -1)
      .go("process_worker_exit(abrupt).lock");
  for (const std::string name : {"process_worker_exit", "process_worker_exit(abrupt)"}) {
    lock(name + ".lock").add(roster, -1).go(name + ".unlock");
    unlock(name + ".unlock").go(call_try_terminate(name));
    resume(name, "try_terminate").go(name + ".load");
    at(name + ".load", loads_ctl).when(stopped).go("run_worker.end");
  }
  at("process_worker_exit(abrupt).load", loads_ctl)
      .when(!stopped)
      .go(call_add_worker("run_worker", First::null, Limit::max));
  needs_replacement(at("process_worker_exit.load", loads_ctl).when(!stopped));

  resume("run_worker", "add_worker(null)").go("run_worker.end");
  resume("run_worker", "add_worker(null)", "threw").go("run_worker.end");
  at("run_worker.end", ends_thread).end();
}

/// A location that ends in "(needed)" replaces the worker if it finds a task in the queue.
void Steps::needs_replacement(const Row& load) {
  const Next replace = call_add_worker("run_worker", First::null, Limit::max);
  const Expr min = choose(core_timeout == 1, 0, core_);
  const auto replace_unless_empty = [&](const std::string& from, const Next& otherwise) {
    at(from, reads_queue_size).when(queued > 0).go(replace);
    width_suffices(at(from, reads_queue_size).when(queued == 0)).go(otherwise);
  };
  load.when(seen(count < min)).go(replace);

  const bool owes_core = has(Repair::replacement) && !threads_first();
  const bool looks_again = has(Repair::replacement) && threads_first();
  const Next enough = looks_again ? "needs_replacement.empty_again(needed)" : "run_worker.end";
  if (owes_core) {
    load.when(seen(count >= min) && (count == 0 || seen(count < core_)))
        .go("needs_replacement.empty(needed)");
    finds_full_width(load.when(count > 0 && seen(count >= core_))).go("needs_replacement.empty");
  } else {
    load.when(count == 0 && seen(min == 0)).go("needs_replacement.empty(needed)");
    load.when(count > 0 && seen(min == 0)).go("needs_replacement.empty");
    load.when(count > 0 && seen(min > 0 && count >= min)).go(enough);
  }
  replace_unless_empty("needs_replacement.empty(needed)", enough);
  at("needs_replacement.empty", reads_queue_size).go(enough);
  if (looks_again) replace_unless_empty("needs_replacement.empty_again(needed)", "run_worker.end");
}

void Steps::try_terminate(const std::string& name, Entry entry, const Next& done) {
  const Expr stopping = state == constant(RunState::stop);
  const Row load = at(name + ".load", loads_ctl);
  load.when(running || state >= constant(RunState::tidying)).go(done);
  load.when(draining && count > 0).go(name + ".empty(workers left)");
  load.when(draining && count == 0).go(name + ".empty");
  load.when(stopping && count > 0).go(name + ".interrupt");
  load.when(stopping && count == 0).go(name + ".lock");
  at(name + ".empty(workers left)", reads_queue_size).when(queued > 0).go(done);
  at(name + ".empty(workers left)", reads_queue_size).when(queued == 0).go(name + ".interrupt");
  at(name + ".empty", reads_queue_size).when(queued > 0).go(done);
  at(name + ".empty", reads_queue_size).when(queued == 0).go(name + ".lock");

  // interrupt_idle_workers(Wake::one). The set's first worker is asleep, or else it is not.
  const Expr asleep = threads_at("get_task.take") - woken;
  const Row interrupt = rouses_workers(lock(name + ".interrupt", entry));
  interrupt.when(asleep > 0).add(woken, 1).go(name + ".unlock");
  interrupt.when(roster == 0 || roster > asleep).go(name + ".unlock");

  lock(name + ".lock", entry).go(name + ".swap");
  const Row tidy =
      swap_ctl(name + ".swap", (draining || stopping) && count == 0, name + ".unlock(retry)");
  enter(tidy, RunState::tidying).go(name + ".hook");
  unlock(name + ".unlock(retry)", entry).go(name + ".load");
  at(name + ".hook", runs_hook).add(hooks, 1).go(name + ".store");
  enter(at(name + ".store", stores_ctl), RunState::terminated).set(count, 0).go(name + ".unlock");
  unlock(name + ".unlock", entry).go(done);
}

}  // namespace poolproof::proofs
