// What must be true when the pool is at rest, and when a wait returns.
#include <fmt/core.h>

#include "pool/play/judge.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {

std::string workers(std::int64_t count) {
  return fmt::format("{} worker{}", count, count == 1 ? "" : "s");
}

bool Judge::excuses(const Rest& rest) const {
  return lacked_thread() && rest.count == 0 && (rest.queued > 0 || rest.freed_with_tasks);
}

void Judge::judge_rest(const Rest& rest) const {
  if (rest.queued > 0) judge_queue(rest);
  if (is_black_box()) return;  // It shows neither a run state nor a count of its own.

  if (rest.state != RunState::running && rest.state != RunState::terminated && rest.active == 0 &&
      !excuses(rest)) {
    report(property::termination,
           fmt::format("The pool is at rest in {} with no task running, so it never terminates.",
                       to_string(rest.state)));
  }
  if (!rest.in_setter && rest.sizes.core > rest.sizes.max) {
    report(property::size_limits,
           fmt::format("The core size is {}, above a max of {}.", rest.sizes.core, rest.sizes.max));
  }
  if (rest.submitted && *rest.submitted != rest.queued + rest.active) {
    report(property::submitted_count,
           fmt::format("At rest the submitted count is {}, but queued + running is {}.",
                       *rest.submitted, rest.queued + rest.active));
  }
}

void Judge::judge_queue(const Rest& rest) const {
  const auto violate = [&](std::string_view property, const std::string& reason) {
    const std::string tasks =
        rest.queued_tasks != 0 ? plan_->names_of(rest.queued_tasks) : std::to_string(rest.queued);
    report(property, is_black_box() ? fmt::format("The pool is at rest with a thread to spare, "
                                                  "but {} was accepted and has not run.",
                                                  tasks)
                                    : fmt::format("The pool is at rest in {} with {} queued, {}.",
                                                  to_string(rest.state), tasks, reason));
  };
  if ((rest.count == 0 || rest.state == RunState::terminated) && !excuses(rest)) {
    violate(property::no_lost_task, "and no worker to run it");
  }
  if (rest.state < RunState::stop && rest.alive > rest.active) {
    violate(property::no_stranding, "while a worker is idle");
  }
  if (rest.state == RunState::running && !lacked_thread() && rest.count < rest.full_width()) {
    violate(property::no_stranding,
            fmt::format("yet it has {} and its {} is {}", workers(rest.count),
                        rest.threads_first ? "max" : "core size", rest.full_width()));
  }
}

void Judge::judge_assertion(const PlannedStep& step, const Stats& stats) const {
  const std::int64_t found = value_of(step.stat, stats);
  if (found == step.number) return;
  report(property::assertion, fmt::format("`{}` is false: it is {}.", to_string(step), found));
}

void Judge::judge_wait(const Cue& end, const WaitView& view) const {
  const PlannedStep& step = *end.step;
  if (!is_wait(step.verb) || end.result == StepResult::skipped) return;
  if (step.verb == Verb::get) return judge_get(step, end.result, view);

  const bool terminated = view.state ? view.state == RunState::terminated : terminations() > 0;
  if (end.result == StepResult::refused) {
    report(
        property::deadlock,
        fmt::format("`{}` is refused, because a worker would wait for itself.", to_string(step)));
  } else if (end.result != StepResult::done) {
    report(property::no_early_return,
           fmt::format("`{}` gives up, though it has no time limit.", to_string(step)));
  } else if (step.verb == Verb::await_termination && !terminated) {
    report(property::no_early_return,
           view.state ? fmt::format("`await-termination` returns in {}.", to_string(*view.state))
                      : "`await-termination` returns before the terminated hook has.");
  } else if (step.verb == Verb::await_idle && view.unfinished != 0) {
    report(is_black_box() ? "await-idle" : property::no_early_return,
           fmt::format("`await-idle` returns with {} unfinished, and the pool was never idle "
                       "during the call.",
                       plan_->names_of(view.unfinished)));
  }
}

void Judge::judge_get(const PlannedStep& step, StepResult result, const WaitView& view) const {
  const std::size_t task = step.target;
  const auto violate = [&](const char* what) {
    report(property::no_early_return, fmt::format("`{}` {}.", to_string(step), what));
  };
  if (result == StepResult::dropped) {
    if (!view.may_be_dropped) violate("says that the task was dropped, and it was not");
  } else if (knows(task, fact::cancelled)) {
    violate("has a result, though the task was cancelled");
  } else if (!knows(task, fact::ended) || knows(task, fact::running)) {
    violate("returns before the task has ended");
  } else if ((result == StepResult::threw) != plan_->tasks[task].throws) {
    violate(result == StepResult::threw ? "throws, though the task did not"
                                        : "returns, though the task threw");
  }
}

}  // namespace poolproof::scenario
