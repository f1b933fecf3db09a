// Calls that wait: none may return before what it waits for, or misreport it. That each does return
// is judged at rest.
#include <fmt/core.h>
#include <bit>

#include "pool/play/monitor.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {

/// The tasks that keep the pool from being idle, with those that a worker has and has not begun.
Mask Monitor::unfinished() const {
  const Mask accounted_for = started_ | settled_ | extracted_ | cancelled_or_about_to_be();
  return line_.tasks() | on_workers_ | (accepted_ & ~accounted_for);
}

/// Another thread may undo what a call has promised before it returns, so any moment of it will do.
void Monitor::meet_conditions() {
  for (Mask threads = unmet_; threads != 0; threads &= threads - 1) {
    const std::size_t thread = slot(std::countr_zero(threads));
    const PlannedStep& step = *doing_.at(thread);
    const bool met =
        step.verb == Verb::await_idle ? unfinished() == 0 : core_timeout_ == (step.number != 0);
    if (met) unmet_ &= ~bit(thread);
  }
}

void Monitor::on_waited(int thread, const PlannedStep& step, StepResult result) {
  if (result == StepResult::skipped) return;
  if (step.verb == Verb::get) return judge_get(step, result);
  if (step.verb != Verb::await_termination && step.verb != Verb::await_idle) return;

  if (result != StepResult::done) {
    report_(property::no_early_return,
            fmt::format("`{}` gives up, though it has no time limit.", to_string(step)));
  } else if (step.verb == Verb::await_termination && state() != RunState::terminated) {
    report_(property::no_early_return,
            fmt::format("`await-termination` returns in {}.", to_string(state())));
  } else if ((unmet_ & bit(slot(thread))) != 0) {
    report_(property::no_early_return,
            fmt::format("`await-idle` returns with {} unfinished, and the pool was never idle "
                        "during the call.",
                        plan_.names_of(unfinished())));
  }
}

void Monitor::judge_get(const PlannedStep& step, StepResult result) const {
  const Mask task = bit(step.target);
  const auto violate = [&](const char* what) {
    report_(property::no_early_return, fmt::format("`{}` {}.", to_string(step), what));
  };
  if (result == StepResult::dropped) {
    // Tasks that no worker is left to run go with the pool's state, which `no-lost-task` judges.
    const bool deserted = state() != RunState::running && count() == 0;
    const Mask gone =
        cancelled_or_about_to_be() | (settled_ & ~started_) | (deserted ? line_.tasks() : 0);
    if ((gone & task) == 0) violate("says that the task was dropped, and it was not");
  } else if ((cancelled_ & task) != 0) {
    violate("has a result, though the task was cancelled");
  } else if ((started_ & ~(on_workers_ | on_callers_) & task) == 0) {
    violate("returns before the task has ended");
  } else if ((result == StepResult::threw) != plan_.tasks[step.target].throws) {
    violate(result == StepResult::threw ? "throws, though the task did not"
                                        : "returns, though the task threw");
  }
}

}  // namespace poolproof::scenario
