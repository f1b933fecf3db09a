// The steps of detail/submission.hpp. A submission ends at submit.return or submit.throw.
#include "model/steps.hpp"

namespace poolproof::proofs {

using namespace var;     // NOLINT(*-using-namespace): the steps read as formulas.
using namespace access;  // NOLINT(*-using-namespace)

void Steps::submit() {
  constexpr int most_idle_rounds = 16;
  call(calls_submit).add(offered, 1).add(idle_rounds, most_idle_rounds).go(begin_round());
  if (threads_first())
    at("submit.tally", increments_submitted).add(submitted, 1).go("execute.load");
  at("submit.return", returns).end();
  at("submit.throw", throws).end();

  if (has(Repair::exact_count)) {
    const auto give_back = [&](const std::string& purpose, const Next& next) {
      at("submit.settle(" + purpose + ')', decrements_submitted).add(submitted, -1).go(next);
    };
    give_back("throw", "submit.throw");
    if (forces()) {
      give_back("return", "submit.return");
      give_back("retry", begin_round());
    } else {
      give_back("reject", "reject.load");
    }
  }

  if (forces()) {
    force();
  } else {
    for (const std::string answer : {"refused", "no_thread"}) admit(answer, without_queue(answer));
    resume("admit", "recheck_queued", "accepted").go("submit.return");
    resume("admit", "recheck_queued", "refused").go(begin_reject());
    give_up_task(resume("admit", "recheck_queued", "threw"));
  }
  if (has(Repair::confirm_full)) is_at_max();
  reject();
}

Next Steps::begin_round() const { return threads_first() ? "submit.tally" : "execute.load"; }

Next Steps::begin_reject() const {
  return forces() ? "reject.load" : settle("reject", "reject.load");
}

/// Tally::settle, on the way to `next`.
Next Steps::settle(const std::string& purpose, const Next& next) const {
  return has(Repair::exact_count) ? "submit.settle(" + purpose + ')' : next;
}

/// The same, where the policy has been applied. Only Tomcat's order has not settled by then.
Next Steps::settle_after_policy(const std::string& purpose, const Next& next) const {
  return forces() ? settle(purpose, next) : next;
}

/// The submission throws, so its task must never start.
void Steps::give_up_task(const Row& row) const {
  row.add(refused, 1).go(settle("throw", "submit.throw"));
}

/// Where admit goes on, when execute has given this answer.
Next Steps::after_refusal(const std::string& answer) const {
  return forces() ? without_queue(answer) : "admit(" + answer + ").load";
}

Next Steps::without_queue(const std::string& answer) const {
  return answer == "refused" && has(Repair::confirm_full) ? "is_at_max.lock" : begin_reject();
}

Next Steps::begin_offer(const std::string& name) const {
  return name + (threads_first() ? ".load" : ".push");
}

/// Tomcat's offer may come to any verdict, so no proof rests on its guess that a worker is idle.
void Steps::offer(const std::string& name, const Next& grow) {
  const Next recheck("execute", "recheck_queued", ".load");
  push(name + ".push", recheck, at(name + ".push", finds_full), grow);
  if (!threads_first()) return;

  const auto test = [&](const char* from, const Expr& queues, const char* otherwise) {
    at(name + from, loads_ctl).realistic_if(queues).go(name + ".push");
    at(name + from, loads_ctl).realistic_if(!queues).go(name + otherwise);
  };
  test(".load", roster == max_, ".submitted");
  at(name + ".submitted", loads_submitted).go(name + ".load(idle)");
  test(".load(idle)", submitted <= roster, ".load(room)");
  test(".load(room)", roster >= max_, ".decline");
  at(name + ".decline", declines).go(grow);
}

/// Queue::push, for a caller that goes on to recheck_queued.
void Steps::push(const std::string& from, const Next& taken, const Row& full, const Next& no_room) {
  const Row enqueue = rouses_workers(at(from, enqueues));
  enqueue.when(queued < capacity).add(queued, 1).add(unchecked, 1).go(taken);
  full.when(queued >= capacity).go(no_room);
  if (threads_first()) return;

  // A worker that is counted in take() may not have begun to wait, so a hand-off may always fail.
  enqueue.when(capacity == 0 && threads_at("get_task.take") > handed).add(handed, 1).go(taken);
}

/// The second try of the queue. A queue-first pool makes it only for a timed submission.
void Steps::admit(const std::string& answer, const Next& give_up) {
  const std::string name = "admit(" + answer + ')';
  if (!threads_first()) at(name + ".load", none).go(give_up);
  at(name + ".load", loads_ctl).when(!running).go(give_up);
  at(name + ".load", loads_ctl).when(running).go(name + ".push");

  // While it waits for room it looks at the run state.
  at(name + ".push", loads_ctl).optional().finite().stay();
  push(name + ".push", Next("admit", "recheck_queued", ".load"),
       at(name + ".push", finds_full).optional(), give_up);
}

void Steps::is_at_max() {
  lock("is_at_max.lock").go("is_at_max.load");
  const Row load = at("is_at_max.load", loads_ctl);
  load.when(!running || seen(count >= max_)).go("is_at_max.unlock(yes)");
  load.when(running && seen(count < max_)).go("is_at_max.unlock(no)");
  unlock("is_at_max.unlock(yes)").go(begin_reject());
  unlock("is_at_max.unlock(no)").go("execute.load");
}

void Steps::force() {
  give_up_task(at("force.load", loads_ctl).when(!running));
  at("force.load", loads_ctl).when(running).go("force.push");
  const Row full = at("force.push", finds_full).add(refused, 1).optional();
  at("force.give_back", decrements_submitted).add(submitted, -1).go("submit.throw");

  if (!has(Repair::recheck)) {
    full.when(queued >= capacity).go("force.give_back");
    const Row enqueue = rouses_workers(at("force.push", enqueues));
    return enqueue.when(queued < capacity).add(queued, 1).go("submit.return");
  }
  push("force.push", Next("force", "recheck_queued", ".load"), full, "force.give_back");
  resume("force", "recheck_queued", "accepted").go("submit.return");
  give_up_task(resume("force", "recheck_queued", "refused"));
  give_up_task(resume("force", "recheck_queued", "threw"));
}

/// Any policy may apply at any rejection, since set_rejection may be called at any time.
void Steps::reject() {
  const Next finish = settle_after_policy("return", "submit.return");
  const Row load = at("reject.load", loads_ctl);
  if (forces()) {
    load.go("force.load");  // abort
  } else {
    load.add(refused, 1).go("submit.throw");
  }
  load.add(dropped, 1).go(finish);  // discard, or any but abort after shutdown

  load.when(running).go("reject.run");  // caller-runs
  at("reject.run", starts_task).add(started, 1).go("reject.task");
  const Row end = at("reject.task", ends_task);
  end.optional().go(finish);
  end.mishap().go(settle_after_policy("throw", "submit.throw"));
  if (forces()) end.set(rethrown, 1).mishap().go("force.load");

  load.when(running).go("evict_head.extract");  // discard-oldest
  evict_head();
}

void Steps::evict_head() {
  const Next retry = settle_after_policy("retry", begin_round());
  // With nothing to evict it tries again a few times, and then drops its own task.
  const Row nothing = at("evict_head.extract", none).realistic_if(never());
  nothing.spends(idle_rounds).go(retry);
  nothing.add(dropped, 1).go(settle_after_policy("return", "submit.return"));

  const Next tidy = has(Repair::tidy_after_evict) ? call_try_terminate("evict_head") : retry;
  for (const Row& row : any_task_leaves(at("evict_head.extract", extracts).add(dropped, 1))) {
    row.go(has(Repair::exact_count) ? "evict_head.count_out" : tidy);
  }
  if (has(Repair::exact_count)) {
    at("evict_head.count_out", decrements_submitted).add(submitted, -1).go(tidy);
  }
  if (has(Repair::tidy_after_evict)) resume("evict_head", "try_terminate").go(retry);
}

}  // namespace poolproof::proofs
