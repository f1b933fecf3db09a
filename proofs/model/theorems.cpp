// The theorems. docs/proofs.md compares each with the checker's property of the same name.
#include "model/claims.hpp"
#include "model/groups.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::proofs {

using namespace var;  // NOLINT(*-using-namespace): the theorems read as formulas.

namespace {

std::vector<Assumption> assumed_for_at_most_once(Variant base) {
  std::vector<Assumption> assumptions;
  if (!base.has(Repair::withdraw)) {
    const char* const shown_by =
        base.threads_first() ? "start-fails-after-queueing" : "throws-yet-runs";
    assumptions.push_back({"no thread creation fails", failed == 0, shown_by});
  }
  if (base.threads_first() && !base.has(Repair::queue_before_reject)) {
    assumptions.push_back(
        {"no task run by its caller throws RejectedExecution", rethrown == 0, "run-twice"});
  }
  return assumptions;
}

Expr abandoned() { return failed == 1 && count == 0 && queued > 0; }

void add_liveness(std::vector<Theorem>& theorems, const Groups& at, const Expr& final_rest) {
  theorems.push_back(
      {.property = eventual_start,
       .meaning = "Once submissions stop, each accepted task starts, is handed back or is dropped, "
                  "unless a failed thread creation leaves it queued with no worker.",
       .premise = final_rest,
       .conclusion = handed + at.about_to_run == 0 && (queued == 0 || abandoned()),
       .liveness = true});
  theorems.push_back(
      {.property = eventual_termination,
       .meaning = "After shutdown the pool reaches TERMINATED, unless a failed thread creation "
                  "leaves queued tasks with no worker.",
       .premise = final_rest && !running,
       .conclusion = terminated || abandoned(),
       .liveness = true});
}

}  // namespace

Expr Theorem::hypothesis() const {
  Expr assumed = always();
  for (const Assumption& assumption : assumptions) assumed = assumed && assumption.formula;
  return assumed && premise;
}

std::vector<Theorem> theorems_of(const Table& table, Variant base) {
  namespace property = scenario::property;
  const Groups at{table};
  const Expr at_rest = table.at_rest();
  const Expr final_rest = at_rest && at.in_task == 0;
  const Expr width = full_width(table.variant());
  std::vector<Assumption> sizes;
  if (!follows_resizing(base)) sizes.push_back({"the pool is never resized", resizable == 0});

  std::vector<Theorem> theorems{
      {property::worker_count,
       "The count equals the number of threads that hold one, and at rest the number of live "
       "workers. While the sizes are fixed, it never passes max.",
       {},
       always(),
       count == at.workers + at.starting + at.backing_out &&
           (!at_rest || count == at.in_task + at.waiting) && (resizable == 1 || count <= max)},

      {property::run_state,
       "The run state never goes back. The hook runs at most once, has run if the pool is "
       "TERMINATED, and runs when no worker is left to run a task.",
       {},
       always(),
       state == highest && hooks <= 1 && (!terminated || hooks == 1) &&
           (hooks == 0 || at.workers + at.starting == 0)},

      {property::at_most_once,
       "Each task given to the pool is in exactly one place, or has met exactly one fate.",
       assumed_for_at_most_once(base), always(),
       offered == at.carrying + queued + handed + at.about_to_run + started + refused + dropped},

      {property::no_lost_task,
       "At rest, no task is half-way to a worker. A queued task has a worker, unless a thread "
       "creation has failed, and a terminated pool has no queued task.",
       {},
       at_rest,
       handed + at.about_to_run == 0 && (queued == 0 || count > 0 || failed == 1) &&
           (queued == 0 || !terminated)},

      {property::no_stranding,
       "At rest with a task queued, no worker is idle. If the pool is running, and no thread "
       "creation has failed, the count is at least full width.",
       sizes, at_rest && foreseen == 0 && state < constant(RunState::stop) && queued > 0,
       at.waiting == 0 && (!running || failed == 1 || count >= width)},

      {property::replacement_worker,
       "At rest and running, if the queue has not been empty since the latest retirement, and no "
       "thread creation has failed, the count is at least full width or what it was before.",
       sizes, at_rest && foreseen == 0 && running && owed > 0,
       failed == 1 || count >= width || count >= owed},

      {property::termination,
       "A shut-down pool at rest with no task running on a worker is TERMINATED, unless a failed "
       "thread creation has left queued tasks with no worker.",
       {},
       final_rest && !running,
       terminated || abandoned()},
  };
  if (base.threads_first()) {
    theorems.push_back({property::submitted_count,
                        "At rest with no submission in progress, the submitted count is the number "
                        "of tasks queued or running.",
                        {},
                        at_rest && at.submitting == 0,
                        submitted == queued + at.in_task});
  }
  add_liveness(theorems, at, final_rest);
  return theorems;
}

}  // namespace poolproof::proofs
