// Each task's life: it starts at most once, and is not lost, refused or stopped without cause.
#include "pool/play/judge.hpp"

#include <fmt/core.h>
#include <utility>

#include "pool/scenario/property.hpp"

namespace poolproof::scenario {

Judge::Judge(std::size_t tasks, Rejection policy, Report reporter)
    : report(std::move(reporter)), policy_(policy), facts_(tasks) {}

Judge::Judge(const Plan& plan, Subject subject, Report reporter)
    : Judge(plan.tasks.size(), plan.pool.rejection, std::move(reporter)) {
  plan_ = &plan;
  subject_ = subject;
}

Facts Judge::record(std::size_t task, Facts facts) {
  const Facts before = facts_.at(task).fetch_or(facts, std::memory_order_relaxed);
  if ((before & fact::fate) != 0 && (facts & fact::fate) != 0) record(task, fact::two_fates);
  return before;
}

Mask Judge::with(Facts any) const {
  Mask tasks = 0;
  for (std::size_t task = 0; task < facts_.size(); ++task) {
    if (knows(task, any)) tasks |= bit(task);
  }
  return tasks;
}

std::string Judge::name_of(std::size_t task) const {
  return plan_ != nullptr ? plan_->names_of(bit(task)) : fmt::format("`task {}`", task + 1);
}

void Judge::blame(std::size_t task, std::string_view property, const char* message) const {
  report(property, fmt::format(fmt::runtime(message), name_of(task)));
}

/// Blames the tasks, if there are some, of which any of `any` is known and none of `none`.
void Judge::blame_all(Facts any, Facts none, std::string_view property, const char* message,
                      Mask spared) const {
  std::string names;
  for (std::size_t task = 0; task < facts_.size(); ++task) {
    if (!knows(task, any) || knows(task, none)) continue;
    if (spared != 0 && (spared & bit(task)) != 0) continue;
    names += (names.empty() ? "" : ", ") + name_of(task);
  }
  if (!names.empty()) report(property, fmt::format(fmt::runtime(message), names));
}

void Judge::hear(const Cue& cue) {
  using enum Cue::Kind;
  if (cue.kind == step_begin) {
    if (cue.step->verb == Verb::shutdown_now) all_may_stop_.store(true, std::memory_order_relaxed);
    if (cue.step->verb == Verb::cancel) record(cue.step->target, fact::may_stop);
  } else if (cue.kind == step_end && cue.result != StepResult::skipped) {
    if (gives_task(cue.step->verb)) on_submitted(cue.step->target, cue.result);
    if (cue.step->verb == Verb::cancel && cue.result == StepResult::done) {
      record(cue.step->target, fact::cancelled);
    }
  } else if (cue.kind == task_begin) {
    on_task_begin(cue.task, cue.runner);
  } else if (cue.kind == task_end) {
    record(cue.task, fact::ended);
    facts_[cue.task].fetch_and(~fact::running, std::memory_order_relaxed);
  } else if (cue.kind == task_skipped || cue.kind == handed_back) {
    record(cue.task, fact::let_go);
  } else if (cue.kind == terminated) {
    on_terminated();
  }
}

void Judge::on_submitted(std::size_t task, StepResult result) {
  const bool refused = result == StepResult::refused || result == StepResult::no_thread;
  const Facts before = record(task, refused ? fact::refused : fact::accepted);
  if (refused && (before & fact::started) != 0) {
    blame(task, property::at_most_once,
          is_black_box() ? "{} was refused, and yet it started."
                         : "The submission of {} throws, though the task has started.");
  }
  if (is_black_box() && terminations() > 0) {
    blame_all(fact::accepted, fact::ended | fact::let_go, property::no_lost_task,
              "{} was accepted, but the pool has been joined and will never run it.");
  }
}

void Judge::on_task_begin(std::size_t task, Runner runner) {
  const bool on_worker = runner == Runner::worker;
  const Facts before =
      record(task, fact::started | (on_worker ? fact::on_worker : fact::on_caller));
  if ((before & fact::started) != 0) {
    blame(task, property::at_most_once, "{} starts a second time.");
  } else if ((before & fact::refused) != 0) {
    blame(task, property::at_most_once,
          is_black_box() ? "{} was refused, and yet it starts."
                         : "{} starts though its submission threw.");
  } else if ((before & fact::barred) != 0) {
    blame(task, property::at_most_once, "{} starts, though it was cancelled in the queue.");
  } else if ((before & (fact::let_go | fact::cancelled)) == fact::let_go) {
    blame(task, property::at_most_once, "{} starts, though it was let go unrun.");
  }
  if (on_worker && terminations() > 0) {
    blame(task, property::run_state, "{} starts on a worker after the terminated hook.");
  }
}

void Judge::on_terminated() {
  if (terminations_.fetch_add(1, std::memory_order_relaxed) > 0) {
    report(property::run_state, "The terminated hook runs a second time.");
  }
  blame_all(fact::on_worker, 0, property::run_state,
            "The terminated hook runs before {} has ended.");
  if (!is_black_box()) return;
  judge_lost(0);
  blame_all(fact::running, 0, property::termination, "join has returned while {} is running.");
}

void Judge::on_dropped(std::size_t task, DropReason reason, std::optional<std::size_t> submitting) {
  if (!may_drop(reason, submitting == task, submitting.has_value())) condemn_drop(task, reason);
  record(task, fact::let_go);
}

bool Judge::may_drop(DropReason reason, bool own, bool in_submission) const {
  switch (reason) {
    case DropReason::discarded:
      return own && (policy_ == Rejection::discard || policy_ == Rejection::discard_oldest);
    case DropReason::evicted:
      return in_submission && !own && policy_ == Rejection::discard_oldest;
    case DropReason::shut_down:
      return own && policy_ != Rejection::abort;
    case DropReason::abandoned:
      return lacked_thread();
    default:
      return true;  // Only the monitor knows whether a call asked for it.
  }
}

void Judge::condemn_drop(std::size_t task, DropReason reason) const {
  report(property::no_lost_task,
         fmt::format("{} was accepted, and is dropped: {}.", name_of(task), describe(reason)));
}

void Judge::judge_rejection(std::size_t task, const char* what, const Excuses& excuses) const {
  if (excuses.shut_down || excuses.no_thread || (excuses.queue_full && excuses.at_max)) return;
  report(
      property::no_false_rejection,
      fmt::format("{} {}, though the pool is running and {} during the call.", name_of(task), what,
                  excuses.queue_full ? "the count never reached max" : "the queue was never full"));
}

void Judge::judge_stop_request(std::size_t task) const {
  if (all_may_stop_.load(std::memory_order_relaxed) || knows(task, fact::may_stop)) return;
  blame(task, property::interrupts,
        "{} is asked to stop, with no `shutdown-now` and no `cancel` of it.");
}

void Judge::judge_lost(Mask still_held) const {
  blame_all(fact::accepted, fact::started | fact::settled, property::no_lost_task,
            is_black_box() ? "join has returned, but {} was accepted and has not run."
                           : "{} was accepted and has not run, but is no longer in the pool.",
            still_held);
}

void Judge::judge_fates() const {
  blame_all(fact::two_fates, 0, property::at_most_once,
            "{} was run, refused, handed back or dropped more than once in all.");
  // The last worker frees a pool that a task has destroyed, and with it what no thread could run.
  if (!lacked_thread() || terminations() > 0) judge_lost(0);
}

}  // namespace poolproof::scenario
