// The steps of detail/lifecycle.hpp, and of every call that the table does not follow in detail.
#include "model/steps.hpp"

namespace poolproof::proofs {

using namespace var;     // NOLINT(*-using-namespace): the steps read as formulas.
using namespace access;  // NOLINT(*-using-namespace)

/// shutdown and shutdown_now, which end in the same way.
void Steps::shutdown() {
  call(calls_shutdown).go(Next("client", "shutdown", ".lock"));
  advance_run_state("shutdown", RunState::shutdown, "shutdown.interrupt");
  rouses_workers(lock("shutdown.interrupt", Entry::reentrant))
      .set(woken, threads_at("get_task.take"))
      .go("shutdown.unlock(inner)");
  unlock("shutdown.unlock(inner)", Entry::reentrant).go("shutdown.unlock");

  call(calls_shutdown_now).go(Next("client", "shutdown", "/stop.lock"));
  advance_run_state("shutdown/stop", RunState::stop, "shutdown/stop.extract");
  extract_many("shutdown/stop", at("shutdown/stop.extract", finds_no_task).when(queued == 0),
               "shutdown.unlock");

  unlock("shutdown.unlock").go(call_try_terminate("shutdown"));
  resume("shutdown", "try_terminate").go("shutdown.done");
  resume("client", "shutdown").go("client.return");
  at("client.return", returns).end();
}

void Steps::advance_run_state(const std::string& name, RunState target, const Next& next) {
  const Expr behind = state < constant(target);
  rouses_workers(lock(name + ".lock")).go(name + ".load");
  at(name + ".load", loads_ctl).when(!behind).go(next);
  at(name + ".load", loads_ctl).when(behind).go(name + ".swap");
  enter(swap_ctl(name + ".swap", behind, name + ".load"), target).go(next);
}

/// One call takes several tasks out of the queue, and one subtraction counts them out. Here each is
/// a step for each task.
void Steps::extract_many(const std::string& name, const Row& done, const Next& next) {
  const Row extract = at(name + ".extract", extracts).add(dropped, 1);
  if (!has(Repair::exact_count)) {
    for (const Row& row : any_task_leaves(extract)) row.stay();
    return done.go(next);
  }
  for (const Row& row : any_task_leaves(extract.add(uncounted, 1))) row.stay();
  done.go(name + ".count_out");
  at(name + ".count_out", decrements_submitted)
      .when(uncounted > 0)
      .add(uncounted, -1)
      .add(submitted, -1)
      .stay();
  const Expr counting = threads_at("shutdown/stop.extract") +
                        threads_at("shutdown/stop.count_out") + threads_at("purge.extract") +
                        threads_at("purge.count_out");
  at(name + ".count_out", none).when(uncounted == 0 || counting > 1).go(next);
}

/// remove and purge. Either may take any queued task, or none.
void Steps::remove() {
  call(calls_remove).go("remove.extract");
  at("remove.extract", none).go(call_try_terminate("client"));
  const char* const caller = has(Repair::exact_count) ? "remove" : "client";
  for (const Row& row : any_task_leaves(at("remove.extract", extracts).add(dropped, 1))) {
    row.go(call_try_terminate(caller));
  }
  if (has(Repair::exact_count)) {
    resume("remove", "try_terminate").go("remove.count_out");
    at("remove.count_out", decrements_submitted).add(submitted, -1).go("client.return");
  }

  call(calls_purge).go("purge.extract");
  extract_many("purge", at("purge.extract", none), call_try_terminate("client"));
  resume("client", "try_terminate").go("client.return");
}

/// set_max_size if threads come first, or else set_core_size. Its store is a step for each unit.
/// What follows may come in any order, but the last setter stays until it has added what a raise
/// needs.
void Steps::resize() {
  call(calls_resize).when(resizable == 1).go("resize.any");
  rouses_workers(lock("resize.any")).optional().go("resize.unlock");
  at("resize.unlock", raises_width)
      .add(resized, 1)
      .add(growing, 1)
      .set(foreseen, choose(foreseen > 0, foreseen + 1, 0))
      .realistic_if(resized == 0 && (threads_first() ? always() : core < max))
      .optional()
      .stay();
  at("resize.unlock", lowers_width)
      .add(resized, -1)
      .set(foreseen, choose(foreseen > 0, foreseen - 1, 0))
      .realistic_if(never())
      .optional()
      .stay();
  unlock("resize.unlock").go("resize.any");

  const Row load = at("resize.any", loads_ctl);
  const Row done = at("resize.any", returns);
  if (threads_first() && !has(Repair::grow_on_raise)) {
    load.stay();
    return done.end();
  }
  if (threads_first()) {
    load.set(fresh_count, choose(count > fresh_count, count, fresh_count)).stay();
    at("resize.any", loads_submitted)
        .set(growing, choose(submitted <= fresh_count, 0, growing))
        .stay();
    at("resize.any", reads_queue_size).set(growing, choose(queued == 0, 0, growing)).stay();
    at("resize.any", none).go(call_add_worker("resize", First::null, Limit::max));
  } else {
    load.stay();
    at("resize.any", reads_queue_size)
        .set(growing, choose(queued < growing, queued, growing))
        .stay();
    at("resize.any", none)
        .set(growing, choose(growing > 0, growing - 1, 0))
        .go(call_add_worker("resize", First::null, Limit::core));
  }
  resume("resize", "add_worker(null)").go("resize.any");
  resume("resize", "add_worker(null)", "threw").go("resize.any");
  const Expr setters = threads_at("resize.any") + threads_at("resize.unlock") +
                       threads_at("resize>add_worker(null)");
  done.when(growing == 0 || setters > 1 || !running || failed == 1).end();
}

/// The constructor, the destructor, the other setters, prestart, renewal, stats and the waits. Each
/// does some of these things in some order, so the model lets any number of threads do all in any
/// order.
void Steps::other_calls() {
  call(calls_other).go("other.any");
  at("other.any", returns).optional().end();
  rouses_workers(lock("other.any")).optional().go("other.unlock");
  unlock("other.unlock").go("other.any");
  for (const char* from : {"other.any", "other.unlock"}) {
    at(from, loads_ctl).optional().stay();
    at(from, reads_queue_size).optional().stay();
  }
  if (threads_first()) at("other.unlock", loads_submitted).optional().stay();

  const Row any = at("other.any", none).optional();
  any.go(call_add_worker("other", First::null, Limit::core));
  if (has(Repair::grow_on_raise) && !follows_resizing(table_.variant())) {
    at("other.any", loads_submitted).optional().stay();
    any.go(call_add_worker("other", First::null, Limit::max));
  }
  resume("other", "add_worker(null)").go("other.any");
  resume("other", "add_worker(null)", "threw").go("other.any");

  any.go(Next("other", "shutdown", ".lock"));
  any.go(Next("other", "shutdown", "/stop.lock"));
  resume("other", "shutdown").go("other.any");

  // The table has lost the order of these calls' steps, and with it the reason that they end.
  const Expr unordered = table_.threads("unordered", {"other.*", "resize.*"});
  for (Step& step : table_.steps) {
    const bool is_unordered = step.from && unordered.reads({*step.from});
    if (is_unordered && step.access != unlocks) step.finite = true;
  }
}

}  // namespace poolproof::proofs
