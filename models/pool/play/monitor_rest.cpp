// The properties that are judged when the pool is at rest.
#include <fmt/core.h>
#include <algorithm>
#include <bit>

#include "pool/play/monitor.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {
namespace {

/// "Thread `waiter`", or "Task `a`".
std::string performer_of(const PlannedStep& step, const Plan& plan) {
  const auto performs = [&](const Routine& routine) {
    return std::ranges::count(routine.steps, step.index, &PlannedStep::index) > 0;
  };
  if (const auto task = std::ranges::find_if(plan.tasks, performs); task != plan.tasks.end()) {
    return "Task `" + task->name + '`';
  }
  const auto thread = std::ranges::find_if(plan.threads, performs);
  return "Thread `" + (thread != plan.threads.end() ? thread->name : plan.setup.name) + '`';
}

}  // namespace

Rest Monitor::rest_of(const RestView& view) const {
  Rest rest{.state = state(),
            .sizes = sizes_,
            .threads_first = threads_first_,
            .count = count(),
            .alive = view.live_workers,
            .active = std::popcount(judge_.with(fact::on_worker)),
            .queued = std::popcount(view.queued),
            .queued_tasks = view.queued,
            // The tasks that went with the pool's state are those never noted as leaving.
            .freed_with_tasks = freed_ && line_.tasks() != 0,
            .in_setter = !size_history_.is_quiet()};
  if (threads_first_ && !freed_ && submitting_ == 0) rest.submitted = view.submitted;
  return rest;
}

void Monitor::judge_rest(const RestView& view) const {
  const Rest rest = rest_of(view);
  judge_workers(view);
  judge_tasks(view, rest);
  judge_waiters(view);
  if (!freed_ && view.queued != line_.tasks()) {
    report_(property::queue_order,
            fmt::format("At rest the queue and what went into and out of it differ in {}.",
                        plan_.names_of(view.queued ^ line_.tasks())));
  }
  if (view.settings) judge_settings(*view.settings);
  judge_.judge_rest(rest);
  judge_replacement(rest);
}

void Monitor::judge_workers(const RestView& view) const {
  judge_count(ctl_);
  if (count() == view.live_workers) return;
  report_(property::worker_count, fmt::format("At rest ctl counts {}, but {} are alive.",
                                              workers(count()), view.live_workers));
}

void Monitor::judge_tasks(const RestView& view, const Rest& rest) const {
  judge_.judge_lost(freed_ && judge_.excuses(rest) ? line_.tasks() : view.queued);
  const Mask due = freed_ ? ~judge_.with(fact::on_caller) : judge_.with(fact::settled);
  const Mask owed = view.unready_futures & due;
  if (owed != 0) {
    report_(property::futures_resolve,
            fmt::format("{} has ended or been dropped, but its future is not ready.",
                        plan_.names_of(owed)));
  }
}

/// Closing cannot show a lost wake-up of these, because its shutdown wakes them all again.
void Monitor::judge_waiters(const RestView& view) const {
  for (const PlannedStep* step : doing_) {
    if (step == nullptr) continue;
    if ((step->verb == Verb::await_termination && state() == RunState::terminated) ||
        (step->verb == Verb::await_idle && (view.queued | judge_.with(fact::on_worker)) == 0)) {
      report_(property::deadlock,
              fmt::format("{} is still blocked in `{}`, though what it waits for has happened.",
                          performer_of(*step, plan_), to_string(*step)));
    }
  }
}

void Monitor::judge_replacement(const Rest& rest) const {
  if (rest.queued == 0 || state() != RunState::running || judge_.lacked_thread()) return;
  if (left_behind_ == 0 || count() >= std::min(rest.full_width(), count_before_retirement_)) return;
  report_(property::replacement_worker,
          fmt::format("The pool is at rest in RUNNING with {} queued, and the worker that retired "
                      "while {} waited has not been replaced.",
                      plan_.names_of(rest.queued_tasks), plan_.names_of(left_behind_)));
}

void Monitor::judge_blocked(const RestView& view, Mask clients) const {
  for (std::size_t thread = 0; thread < doing_.size(); ++thread) {
    const PlannedStep* step = doing_[thread];
    if (step == nullptr && (clients & bit(thread)) == 0) continue;
    const bool waits = step != nullptr && (is_wait(step->verb) || step->verb == Verb::wait ||
                                           step->verb == Verb::destroy);
    if (waits && judge_.excuses(rest_of(view))) continue;
    report_(property::deadlock,
            fmt::format("{} is still blocked{} after shutdown, and nothing can wake it.",
                        step != nullptr ? performer_of(*step, plan_) : "A client",
                        step != nullptr ? " in `" + to_string(*step) + "`" : ""));
  }
}

}  // namespace poolproof::scenario
