#include "model/groups.hpp"

namespace poolproof::proofs {

Groups::Groups(const Table& table)
    : in_task(table.threads("in_task", {"run_task.task"})),
      waiting(table.threads("waiting", {"get_task.take"})),
      workers(
          table.threads("workers", {"run_task.*", "get_task.*", "process_worker_exit.release"})),
      starting(table.threads(
          "starting", {"*/start.create", "*/start.load", "*/start.unlock", "*/start.launch"})),
      backing_out(table.threads(
          "backing_out",
          {"*/start.unlock(back out)", "add_worker_failed.lock*", "add_worker_failed.release"})),
      carrying(table.threads("carrying", {"submit.tally",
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
                                          "force.push"})),
      about_to_run(table.threads("about_to_run", {"run_task.load*", "run_task.unlock",
                                                  "run_task.check", "run_task.start"})),
      submitting(table.threads("submitting", {"submit.*", "execute*", "offer*", "admit*",
                                              "is_at_max.*", "reject.*", "evict_head*", "force*"})),
      resizing(table.threads("resizing", {"resize.*", "resize>*"})) {}

}  // namespace poolproof::proofs
