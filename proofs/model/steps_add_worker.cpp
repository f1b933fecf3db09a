// The steps of add_worker, in detail/algorithm.hpp.
#include "model/steps.hpp"

namespace poolproof::proofs {

using namespace var;     // NOLINT(*-using-namespace): the steps read as formulas.
using namespace access;  // NOLINT(*-using-namespace)

std::string Steps::add_worker_name(First first) {
  return first == First::task ? "add_worker(task)" : "add_worker(null)";
}

Next Steps::call_add_worker(const std::string& caller, First first, Limit limit) {
  return {caller, add_worker_name(first),
          limit == Limit::core ? "/reserve(core).load" : "/reserve(max).load"};
}

/// With a task it ends at accepted, refused, no_thread or threw. With none, at done or threw.
void Steps::add_worker() {
  for (const First first : {First::task, First::null}) {
    reserve_worker(first, Limit::core);
    reserve_worker(first, Limit::max);
    start_worker(first);
  }
  add_worker_failed();
}

void Steps::reserve_worker(First first, Limit limit) {
  const std::string owner = add_worker_name(first);
  const std::string name = owner + (limit == Limit::core ? "/reserve(core)" : "/reserve(max)");
  const Next refuse = owner + (first == First::task ? ".refused" : ".done");
  const Expr room = seen(count < (limit == Limit::core ? core_ : max_));
  // However max changes, it is at least 1.
  const Expr full = limit == Limit::core ? seen(count >= core_) : count >= 1 && seen(count >= max_);

  const Row load = at(name + ".load", loads_ctl);
  const Row at_limit = load.when(running && full);
  const bool widens = first == First::null && (limit == Limit::max || !threads_first());
  (widens ? finds_full_width(width_suffices(at_limit)) : at_limit).go(refuse);
  load.when(running && room).go(name + ".swap");
  swap_ctl(name + ".swap", running && room, name + ".load")
      .add(count, 1)
      .go(owner + "/start.create");
  load.when(first == First::task ? !running : stopped).go(refuse);
  if (first == First::task) return;

  // After shutdown, a worker may start only to help empty the queue.
  load.when(draining && full).go(name + ".empty(full)");
  at(name + ".empty(full)", reads_queue_size).go(refuse);
  load.when(draining && room).go(name + ".empty");
  at(name + ".empty", reads_queue_size).when(queued == 0).go(refuse);
  at(name + ".empty", reads_queue_size).when(queued > 0).go(name + ".swap(draining)");
  swap_ctl(name + ".swap(draining)", draining && room, name + ".load")
      .add(count, 1)
      .go(owner + "/start.create");
}

void Steps::start_worker(First first) {
  const std::string owner = add_worker_name(first);
  const std::string name = owner + "/start";
  const std::string no_thread = first == First::task ? "no_thread" : "done";
  const std::string backed_out = first == First::task ? "refused" : "done";
  const auto fail = [&](const std::string& answer, const char* entry) {
    return Next(owner + '/' + answer, "add_worker_failed", entry);
  };

  // The factory declines or throws, or else the worker is made.
  const Row no_plan = at(name + ".create", gets_no_thread).set(failed, 1).mishap();
  no_plan.go(fail(no_thread, ".lock"));
  no_plan.go(fail("threw", ".lock"));
  lock(name + ".create").go(name + ".load");

  const Expr admitted = first == First::null || has(Repair::admit) ? !stopped : running;
  at(name + ".load", loads_ctl).when(admitted).add(roster, 1).go(name + ".unlock");
  at(name + ".load", loads_ctl).when(!admitted).go(name + ".unlock(back out)");
  unlock(name + ".unlock(back out)").go(fail(backed_out, ".lock"));
  unlock(name + ".unlock").go(name + ".launch");

  const Row launch = at(name + ".launch", starts_thread);
  if (first == First::task) {
    launch.starts("run_task.load").go(owner + ".accepted");
  } else {
    launch.starts("get_task.load").go(owner + ".done");
  }
  at(name + ".launch", gets_no_thread).set(failed, 1).mishap().go(fail("threw", ".lock(enrolled)"));

  const auto answer = [&](const std::string& exit) {
    resume(owner + '/' + exit, "add_worker_failed").go(owner + '.' + exit);
  };
  answer("threw");
  answer(no_thread);
  if (first == First::task) answer(backed_out);
}

void Steps::add_worker_failed() {
  lock("add_worker_failed.lock").go("add_worker_failed.release");
  lock("add_worker_failed.lock(enrolled)").add(roster, -1).go("add_worker_failed.release");
  at("add_worker_failed.release", decrements_ctl)
      .add(count, -1)
      .go("add_worker_failed/try_terminate.load");
  try_terminate("add_worker_failed/try_terminate", Entry::reentrant, "add_worker_failed.unlock");
  unlock("add_worker_failed.unlock").go("add_worker_failed.done");
}

}  // namespace poolproof::proofs
