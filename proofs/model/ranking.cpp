// A level may rise only at a step that lowers an earlier one. So each may take for granted that
// what the earlier ones count has stopped happening.
#include "model/ranking.hpp"

#include <algorithm>
#include <utility>

#include "model/groups.hpp"

namespace poolproof::proofs {

using namespace var;  // NOLINT(*-using-namespace): the levels read as formulas.

namespace {

class Ranking : Groups {
 public:
  explicit Ranking(const Table& its_table) : Groups{its_table} {
    tasks();
    starts_and_retirements();
    retries();
  }

  std::vector<Level> levels;

 private:
  /// After these, the run state and the queue stay as they are.
  void tasks() {
    level("run-state", "Run states to come, and shutdowns that have yet to lock or to interrupt.",
          (constant(RunState::terminated) - state) + threads("to_lock", {"shutdown*.lock"}) +
              threads("to_interrupt",
                      {"shutdown*.lock", "shutdown.load", "shutdown.swap", "shutdown.interrupt"}));

    const Expr withdrawn = threads("withdrawn", {"*(withdrawn)>*", "recheck_queued.threw"});
    level("submissions", "Submissions that may yet queue their task, or give it to a new worker.",
          choose(running, (carrying + threads("run_by_caller", {"reject.task"})) - withdrawn,
                 threads("passing_on", {"offer*", "*.push", "add_worker(task)/start.*"})));
    level("queue", "Tasks that wait for a worker.", queued + handed);
    level("idle-rounds", "Rounds of discard-oldest that may yet find nothing.", idle_rounds);
    level("attempts", "Threads that the submissions may yet ask for: one for core, one for max.",
          choose(running, attempts(), 0));
    level("in-hand", "Tasks that workers have, or that are yet to be counted out.",
          threads("with_task", {"run_task.*", "process_worker_exit.release"}) + uncounted);
  }

  [[nodiscard]] Expr attempts() const {
    const Expr two = threads("beginning", {"submit.tally", "execute.load", "submit.settle(retry)",
                                           "evict_head>*", "evict_head.count_out"});
    const Expr one =
        threads("attempting", {"execute.reload*", "offer*", "execute(core)>*",
                               "add_worker(task)/reserve*", "add_worker(task).refused"});
    if (!table.variant().has(Repair::confirm_full)) return 2 * two + one;

    // A submission that has had no thread declined may begin again.
    return 2 * (two + threads("confirming", {"admit(refused).*", "is_at_max.*"})) + one +
           threads("undeclined", {"execute.reload", "offer.*", "execute(max)>*"});
  }

  /// After these, ctl stays as it is. While a task is queued, the retirements stop first, and then
  /// the starts. Otherwise it is the other way round.
  void starts_and_retirements() {
    const Expr adding =
        threads("may_add", {"add_worker(null)/reserve*", "recheck_queued.load",
                            "recheck_queued.submitted", "recheck_queued.take_back",
                            "recheck_queued(gone)>*", "process_worker_exit(abrupt)*"});
    const Expr leaving = threads("retired", {"process_worker_exit.*lock", "process_worker_exit>*",
                                             "process_worker_exit.load"});
    level("lives", "Counts held, and threads that may add a worker. A failed start ends one.",
          count + adding + leaving + threads("deciding", {"needs_replacement.*"}));
    level("surplus", "Workers above max.", choose(count > max, count - max, 0));

    level("interrupters", "With a task queued: threads that may yet interrupt a worker.",
          choose(has_work_, threads("interrupting", {"*try_terminate.interrupt"}), 0));
    level("overdue", "With a task queued: the times that a worker may yet time out.",
          choose(has_work_, overdue, 0));
    const Expr retiring =
        threads("retiring", {"get_task.load(timed out)", "get_task.empty(may retire)",
                             "get_task.empty(last)", "get_task.swap*", "get_task.release"});
    level("retiring", "With a task queued: workers that may yet retire.",
          choose(has_work_ && count <= max, retiring, 0));
    level("room", "With a task queued: workers that there is room for.",
          choose(has_work_ && count < max, max - count, 0));

    // No retirement takes the count below `least`, so one that is replaced was not its cause.
    const Expr least = choose(core_timeout == 1, 0, core);
    const Expr adding_late = threads("may_add_late", {"*.swap(draining)"});
    level("adding", "With no task queued: threads that may yet add a worker.",
          choose(has_work_ || stopped, 0,
                 choose(running, adding + choose(count < least, leaving, 0), adding_late)));
    level("count", "With no task queued: workers that may yet leave.", choose(has_work_, 0, count));
  }

  void retries() {
    level("stale", "Compare-and-sets that may yet fail.", stale);
    const Expr winding_down = 3 * choose(queued > 0, threads("looking", {"get_task.empty*"}), 0) +
                              2 * waiting + threads("timed_out", {"get_task.load(timed out)"});
    level("restless", "Returns to take(). Once workers only leave, how far they are from doing so.",
          choose(running || has_work_, restless + woken, winding_down));

    const Expr to_confirm = threads("to_confirm", {"add_worker(task).refused", "admit(refused).*",
                                                   "is_at_max.lock", "is_at_max.load"});
    const Expr doomed = threads("reserving_core", {"add_worker(task)/reserve(core).*"});
    level("refusals", "Refusals that came of an older count, and that will be tried again.",
          choose(running && count < max, to_confirm + choose(count >= core, doomed, 0), 0));
  }

  void level(std::string name, std::string meaning, const Expr& value) {
    levels.push_back({std::move(name), std::move(meaning), value});
  }
  const Expr has_work_ = named("has_work", queued > 0 && !stopped);
};

}  // namespace

std::vector<const Step*> ranked_steps(const Table& table) {
  std::vector<const Step*> steps;
  for (const Step& step : table.steps) {
    if (!step.finite) steps.push_back(&step);
  }
  return steps;
}

Expr sizes_settled() { return resizable == 0 && resized == 0; }

bool survives_resizing(const Lemma& lemma) {
  return std::ranges::none_of(std::array{core, max, core_timeout, resizable, resized},
                              [&](const Variable& size) { return lemma.formula.reads(size); });
}

std::vector<Level> levels_of(const Table& table) { return Ranking(table).levels; }

/// Longest paths, by relaxation. A return's weight goes to the caller, so each caller has its own.
Level distance(const Table& table, const std::vector<const Step*>& steps) {
  constexpr int heaviest = 1'000'000;  // A loop that starts threads would double its weights.
  std::vector<int> weights(table.slot_count());
  for (Slot round = 0; round < table.slot_count(); ++round) {
    for (const Step* step : steps) {
      int needed = 1 + (step->starts ? weights[*step->starts] : 0);
      for (const Slot location : step->to) needed += weights[location];
      int& weight = weights[step->resumes.value_or(step->from.value())];
      weight = std::clamp(needed, weight, heaviest);
    }
  }
  std::vector<Expr> terms;
  for (Slot slot = var::all.size(); slot < table.slot_count(); ++slot) {
    terms.push_back(weights[slot] * table.value_of(slot));
  }
  return {"distance", "How many steps the threads can take without lowering another level.",
          Expr(Op::group, std::move(terms), "distance")};
}

}  // namespace poolproof::proofs
