// Named sums of locations, in which the lemmas and the theorems are stated.
#pragma once

#include "model/table.hpp"

namespace poolproof::proofs {

struct Groups {
  [[nodiscard]] Expr threads(std::string name, const std::vector<std::string>& patterns) const {
    return table.threads(std::move(name), patterns);
  }

  const Table& table;

  /// Workers that are running a task.
  Expr in_task = threads("in_task", {"run_task.task"});
  /// Workers in the queue's take().
  Expr waiting = threads("waiting", {"get_task.take"});
  /// Worker threads that have not given up their count.
  Expr workers = threads("workers", {"run_task.*", "get_task.*", "process_worker_exit.release"});
  /// Calls that have raised the count, and not yet launched or failed.
  Expr starting =
      threads("starting", {"*/start.create", "*/start.load", "*/start.unlock", "*/start.launch"});
  /// Calls that have raised the count, and are about to lower it again.
  Expr backing_out = threads("backing_out", {"*/start.unlock(back out)", "add_worker_failed.lock*",
                                             "add_worker_failed.release"});
  /// Submissions that have their task in hand.
  Expr carrying = threads("carrying", {"submit.tally",
                                       "execute.*",
                                       "offer*",
                                       "add_worker(task)/*",
                                       "add_worker(task).refused",
                                       "add_worker(task).no_thread",
                                       "add_worker(task).threw",
                                       "recheck_queued(taken back)>*",
                                       "recheck_queued(withdrawn)>*",
                                       "recheck_queued.refused",
                                       "recheck_queued.threw",
                                       "admit(*",
                                       "is_at_max.*",
                                       "submit.settle(reject)",
                                       "submit.settle(retry)",
                                       "reject.load",
                                       "reject.run",
                                       "evict_head*",
                                       "force.load",
                                       "force.push"});
  /// Workers that have a task in hand and have not started it.
  Expr about_to_run = threads(
      "about_to_run", {"run_task.load*", "run_task.unlock", "run_task.check", "run_task.start"});
  /// Submissions in progress.
  Expr submitting = threads("submitting", {"submit.*", "execute*", "offer*", "admit*",
                                           "is_at_max.*", "reject.*", "evict_head*", "force*"});
  /// Calls of the setter of full width.
  Expr resizing = threads("resizing", {"resize.*", "resize>*"});
};

}  // namespace poolproof::proofs
