// The properties that are judged when the pool is at rest.
#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <bit>

#include "pool/play/monitor.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {

void Monitor::judge_assertion(const PlannedStep& step, const Stats& stats) const {
  const std::int64_t found = value_of(step.stat, stats);
  if (found == step.number) return;
  report_(property::assertion, fmt::format("`{}` is false: it is {}.", to_string(step), found));
}

void Monitor::judge_rest(const RestView& view) const {
  judge_workers(view);
  judge_tasks(view);
  judge_waiters(view);
  if (view.queued != 0) judge_queue(view);
  if (!freed_ && view.queued != line_.tasks()) {
    report_(property::queue_order,
            fmt::format("At rest the queue and what went into and out of it differ in {}.",
                        plan_.names_of(view.queued ^ line_.tasks())));
  }
  if (view.settings) judge_settings(*view.settings);

  if (state() != RunState::running && state() != RunState::terminated && on_workers_ == 0 &&
      !is_excused(view)) {
    report_(property::termination,
            fmt::format("The pool is at rest in {} with no task running, so it never terminates.",
                        to_string(state())));
  }
  if (size_history_.is_quiet() && sizes_.core > sizes_.max) {
    report_(property::size_limits,
            fmt::format("The core size is {}, above a max of {}.", sizes_.core, sizes_.max));
  }
  const int unfinished = std::popcount(view.queued) + std::popcount(on_workers_);
  if (threads_first_ && !freed_ && submitting_ == 0 && view.submitted != unfinished) {
    report_(property::submitted_count,
            fmt::format("At rest the submitted count is {}, but queued + running is {}.",
                        view.submitted, unfinished));
  }
}

/// A failed thread creation can leave tasks with no worker, in any pool.
bool Monitor::is_excused(const RestView& view) const {
  // Once the pool's state is freed, the tasks that went with it are those never noted as leaving.
  return creation_failed_ && count() == 0 && (freed_ ? line_.tasks() : view.queued) != 0;
}

void Monitor::judge_workers(const RestView& view) const {
  judge_count(ctl_);
  if (count() == view.live_workers) return;
  report_(property::worker_count, fmt::format("At rest ctl counts {}, but {} are alive.",
                                              workers(count()), view.live_workers));
}

void Monitor::judge_tasks(const RestView& view) const {
  Mask vanished = accepted_ & ~(settled_ | started_ | view.queued);
  if (freed_ && is_excused(view)) vanished &= ~line_.tasks();
  if (vanished != 0) {
    report_(property::no_lost_task,
            fmt::format("{} was accepted and has not run, but is no longer in the pool.",
                        plan_.names_of(vanished)));
  }
  const Mask owed = view.unready_futures & (freed_ ? ~on_callers_ : settled_);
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
        (step->verb == Verb::await_idle && (view.queued | on_workers_) == 0)) {
      report_(property::deadlock,
              fmt::format("`{}` is still blocked, though what it waits for has happened.",
                          to_string(*step)));
    }
  }
}

void Monitor::judge_queue(const RestView& view) const {
  const auto violate = [&](std::string_view property, const std::string& reason) {
    report_(property, fmt::format("The pool is at rest in {} with {} queued, {}.",
                                  to_string(state()), plan_.names_of(view.queued), reason));
  };
  if ((count() == 0 || state() == RunState::terminated) && !is_excused(view)) {
    violate(property::no_lost_task, "and no worker to run it");
  }
  if (state() < RunState::stop && view.live_workers > std::popcount(on_workers_)) {
    violate(property::no_stranding, "while a worker is idle");
  }
  if (state() != RunState::running || creation_failed_) return;

  if (count() < full_width()) {
    violate(property::no_stranding,
            fmt::format("yet it has {} and its {} is {}", workers(count()),
                        threads_first_ ? "max" : "core size", full_width()));
  }
  if (left_behind_ != 0 && count() < std::min(full_width(), count_before_retirement_)) {
    violate(property::replacement_worker,
            fmt::format("and the worker that retired while {} waited has not been replaced",
                        plan_.names_of(left_behind_)));
  }
}

void Monitor::judge_blocked(const RestView& view, Mask clients) const {
  for (std::size_t thread = 0; thread < doing_.size(); ++thread) {
    const PlannedStep* step = doing_[thread];
    if (step == nullptr && (clients & bit(thread)) == 0) continue;
    constexpr std::array waits{Verb::get, Verb::wait, Verb::await_termination, Verb::await_idle,
                               Verb::destroy};
    if (step != nullptr && is_excused(view) && std::ranges::count(waits, step->verb) > 0) continue;
    report_(property::deadlock,
            fmt::format("{} is still blocked{} after shutdown, and nothing can wake it.",
                        (clients & bit(thread)) != 0 ? "A client" : "A task",
                        step != nullptr ? " in `" + to_string(*step) + "`" : ""));
  }
}

}  // namespace poolproof::scenario
