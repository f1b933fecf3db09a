// The invariant. Most lemmas either count threads, or say that while something is left to do, some
// thread is on its way to do it. At rest no thread is on its way anywhere, so it has been done.
#include <utility>

#include "model/claims.hpp"
#include "model/groups.hpp"

namespace poolproof::proofs {

using namespace var;  // NOLINT(*-using-namespace): the lemmas read as formulas.

namespace {

class Invariant : Groups {
 public:
  explicit Invariant(const Table& its_table) : Groups{its_table} {
    ranges();
    bookkeeping();
    run_state();
    tasks();
    if (has(Repair::exact_count) && has(Repair::withdraw)) submitted_count();
    if (!threads_first() || has(Repair::recheck)) late_tasks();
    if (has(Repair::tidy_after_evict)) termination();
    if (has(Repair::replacement)) width();
  }

  std::vector<Lemma> lemmas;

 private:
  void ranges() {
    Expr natural = always();
    for (Slot slot = parameters; slot < table.slot_count(); ++slot) {
      if (slot != submitted.slot && slot != resized.slot)
        natural = natural && table.value_of(slot) >= 0;
    }
    claim("natural", "Only `submitted` and `resized` can be negative.", natural);
    claim("flags", "The run state and the flags stay in their ranges.",
          state <= constant(RunState::terminated) && locked <= 1 && failed <= 1 && rethrown <= 1);
    claim("queue-bounds", "The queue keeps to its capacity, and each hand-off has its worker.",
          queued <= capacity && handed <= waiting && (capacity == 0 || handed == 0));
    const Expr rechecking = threads("rechecking", {"recheck_queued.load", "*.take_back"});
    claim("summaries", "Each summary counts no more threads or tasks than there are.",
          unchecked <= rechecking && unchecked <= queued && woken <= waiting &&
              fresh <= threads("comparing", {"recheck_queued.submitted"}));
  }

  void bookkeeping() {
    Expr balanced = always();
    for (const std::string callee : {"recheck_queued", "add_worker(task)", "add_worker(null)",
                                     "add_worker_failed", "try_terminate", "shutdown"}) {
      balanced = balanced && threads("calling " + callee, {"*>" + callee}) ==
                                 threads("in " + callee, {callee + '*'});
    }
    claim("calls", "Each function has as many callers waiting as threads inside.", balanced);
    claim(
        "main-lock", "The main lock is held by the one thread that is in a locked region.",
        locked == threads("holding_lock", {"*.unlock*", "*/start.load", "add_worker_failed.release",
                                           "add_worker_failed/*", "*try_terminate.swap", "*.hook",
                                           "*.store", "is_at_max.load", "shutdown*.load",
                                           "shutdown*.swap", "shutdown.interrupt",
                                           "shutdown/stop.extract", "shutdown/stop.count_out"}));
    claim("count", "The count in ctl is the number of threads that hold one.",
          count == workers + starting + backing_out);
    claim("fixed-sizes", "No setter moves the sizes of a pool that is not resizable.",
          resizable == 1 || (resized == 0 && foreseen == 0 && growing == 0 && resizing == 0));
    claim("count-bound", "While the sizes are fixed, the count is at most max.",
          resizable == 1 || count <= max);
    claim("roster", "The worker set holds the workers, and those about to start or to leave.",
          roster == workers + threads("enrolled", {"*/start.unlock", "*/start.launch",
                                                   "add_worker_failed.lock(enrolled)",
                                                   "process_worker_exit*.lock"}));
  }

  void run_state() {
    const Expr tidying = constant(RunState::tidying);
    const Expr at_hook = threads("at_hook", {"*.hook"});
    claim("advances", "The run state is the highest that it has been.", state == highest);
    const Expr late = threads(
        "late", {"*try_terminate.empty*", "*try_terminate.interrupt", "*try_terminate.lock",
                 "*try_terminate.swap", "get_task.release", "get_task.empty(draining)",
                 "get_task.empty(may retire)", "recheck_queued.take_back",
                 "recheck_queued(taken back)>*", "recheck_queued(gone)>*", "recheck_queued.refused",
                 "*/start.unlock(back out)", "add_worker(task)/refused>*"});
    claim("late", "A thread that has seen the pool shut down was right.", !running || late == 0);
    claim("tidy-is-empty", "From TIDYING on, the count is 0.", state < tidying || count == 0);
    claim("one-tidier", "One thread takes the pool through TIDYING, and it runs the hook.",
          at_hook + threads("after_hook", {"*.store"}) == choose(state == tidying, 1, 0) &&
              hooks + at_hook == choose(state >= tidying, 1, 0));
  }

  void tasks() {
    Expr excused = never();
    if (!has(Repair::withdraw)) {
      excused = failed == 1;
      claim("throws-need-failure", "Only a failed thread creation makes add_worker throw.",
            failed == 1 ||
                threads("throwing", {"add_worker(null)/threw>*", "add_worker(null).threw"}) == 0);
    }
    if (threads_first() && !has(Repair::queue_before_reject)) excused = excused || rethrown == 1;
    claim("conservation", "Each task is in one place, or has met one fate.",
          excused ||
              offered == carrying + queued + handed + about_to_run + started + refused + dropped);
  }

  void submitted_count() {
    // A submission holds a share from its tally until it passes the task on, or settles.
    const Expr no_share =
        has(Repair::queue_before_reject)
            ? threads("no_share", {"submit.tally", "reject.load", "reject.run", "evict_head*"})
            : threads("no_share", {"submit.tally"});
    std::vector<std::string> only_share{"submit.settle(throw)",
                                        "submit.settle(return)",
                                        "force.give_back",
                                        "evict_head.count_out",
                                        "remove>*",
                                        "remove.count_out"};
    if (!has(Repair::queue_before_reject)) only_share.emplace_back("reject.task");
    claim("submitted", "The submitted count has one share for each task that has not left.",
          submitted + no_share == carrying + threads("only_share", only_share) + queued +
                                      threads("in_run_task", {"run_task.*"}) + uncounted);
    claim("counted-out", "Whoever drains or purges tasks stays until they are counted out.",
          uncounted == 0 || threads("counting", {"shutdown/stop.extract", "shutdown/stop.count_out",
                                                 "purge.*"}) > 0);
  }

  /// These need every enqueue to be followed by a recheck.
  void late_tasks() {
    const Expr all_unchecked = queued == unchecked;
    const Expr tidying_up = threads("tidying_up", {"*try_terminate.lock", "*try_terminate.swap"});
    claim("seen-empty",
          "Once the queue was found empty after shutdown, each new task is taken back.",
          tidying_up == 0 || stopped || all_unchecked);
    claim("drained", "Once shutdown_now has drained the queue, each new task is taken back.",
          !stopped || all_unchecked ||
              (state == constant(RunState::stop) && threads("draining", {"*/stop.extract"}) > 0));
    if (!has(Repair::admit)) return;

    claim("no-backing-out", "Below STOP, only a failed thread creation gives a new count back.",
          failed == 1 || stopped || backing_out == 0);
    claim("covered", "A task that has passed its recheck has a worker, or one is on its way.",
          failed == 1 || stopped || all_unchecked ||
              count + leaving_ +
                      threads("adding_first", {"add_worker(null)/reserve(max).load",
                                               "add_worker(null)/reserve(max).empty",
                                               "add_worker(null)/reserve(max).swap*"}) >
                  0);
  }

  void termination() {
    // Each of these will read ctl in try_terminate, whatever happens first.
    const Expr will_try =
        workers + starting + backing_out +
        threads("will_try", {"process_worker_exit*lock", "shutdown.interrupt", "shutdown.unlock*",
                             "shutdown/stop.extract", "shutdown/stop.count_out", "purge.*",
                             "evict_head.count_out", "*try_terminate.load"});
    claim("wake-up-chain",
          "After shutdown, with no task left, a sleeping worker has a thread that will wake one.",
          running || queued > 0 || waiting == 0 ||
              woken + will_try +
                      threads("will_interrupt",
                              {"*.empty(workers left)", "*try_terminate.interrupt"}) >
                  waiting);
    claim("finisher", "After shutdown, with no task left, some thread will try to terminate.",
          running || state >= constant(RunState::tidying) || queued > 0 ||
              will_try + threads("will_tidy", {"*try_terminate.empty", "*try_terminate.lock",
                                               "*try_terminate.swap", "*.unlock(retry)"}) >
                  0);
  }

  void width() {
    const Expr unfailing = failed == 0 && running;
    claim("keeps-counts", "While running, only a failed thread creation gives a new count back.",
          !unfailing || backing_out == 0);
    claim("owed-while-queued", "No width is owed to an empty queue.", owed == 0 || queued > 0);

    // Each of these adds a worker, unless it finds the queue empty or the pool at full width.
    const std::string reserve =
        threads_first() ? "add_worker(null)/reserve(max)" : "add_worker(null)/reserve(*)";
    std::vector<std::string> adding{reserve + ".load", reserve + ".swap"};
    if (threads_first()) adding.emplace_back("needs_replacement.empty");
    const Expr promised = count + leaving_ + threads("adding", adding);
    const Expr target = full_width(table.variant()) - foreseen;
    claim("replaced", "Each worker that has left a task queued is being replaced.",
          !unfailing || resizable == 1 || promised >= owed || promised >= target);
    if (!has(Repair::recheck)) return;

    const bool follows = follows_resizing(table.variant());
    const Expr excused = !unfailing || (follows ? never() : resizable == 1);
    const Expr busy =
        about_to_run + in_task + threads("starting_busy", {"add_worker(task)/start.*"});
    const Expr expected = promised + threads("will_recheck", {"recheck_queued.load"}) +
                          (threads_first() ? fresh : growing);
    // Tomcat's setter goes on until there is no deficit, however many workers that takes.
    const Expr making_up = threads_first() ? growing > 0 : never();
    claim("no-deficit", "Each task has a worker of its own coming, or full width is coming.",
          excused || making_up || expected >= queued + busy || expected >= target);
    claim("still-growing", "While a raise is owed workers, a setter is at work.",
          !unfailing || growing == 0 || resizing > 0);
    if (!threads_first()) return;
    claim("fresh-reads", "A count that a thread relies on is one that the pool will get back to.",
          excused || fresh_count <= promised);
  }

  void claim(std::string name, std::string meaning, const Expr& formula) {
    lemmas.push_back({std::move(name), std::move(meaning), formula});
  }
  [[nodiscard]] bool has(Repair repair) const { return table.variant().has(repair); }
  [[nodiscard]] bool threads_first() const { return table.variant().threads_first(); }

  /// Workers that have given up their count, and will be replaced if the queue needs it.
  const Expr leaving_ =
      threads("leaving", {"process_worker_exit*lock", "process_worker_exit*>try_terminate",
                          "process_worker_exit*.load", "needs_replacement.*(needed)"});
};

}  // namespace

std::vector<Lemma> lemmas_of(const Table& table) { return Invariant(table).lemmas; }

}  // namespace poolproof::proofs
