// The count and the settings. The monitor's own settings start as the scenario's, and change only
// by a write that a step asks for.
#include <fmt/core.h>
#include <algorithm>

#include "pool/play/monitor.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {
namespace {

bool asks_for(const PlannedStep& step, Setting setting, int value) {
  // Tomcat renews its threads by lowering the core size and putting it back.
  if (step.verb == Verb::renew_threads) return setting == Setting::core;
  constexpr std::array setters{Verb::set_core, Verb::set_max, Verb::core_timeout};
  return step.verb == setters.at(static_cast<std::size_t>(setting)) && step.number == value;
}

}  // namespace

void Monitor::on_reserved(int thread, std::int64_t limit_read) {
  ++holders_;
  // A worker that starts its replacement is in no call, so it is not known when it began to.
  const bool may_be_stale =
      doing_.at(slot(thread)) == nullptr || (overtaken_ & bit(slot(thread))) != 0;
  const Sizes allowed = may_be_stale ? ceiling_ : sizes_;
  const Mask unqueued = submission_of(thread) & ~was_queued_;
  if (holders_ > limit_read) {
    report_(property::worker_count,
            fmt::format("The count rose to {}, past the limit of {} that the thread had read.",
                        holders_, limit_read));
  } else if (holders_ > std::max(allowed.max, allowed.core)) {
    // A core size above max is for `size-limits` to judge.
    report_(property::worker_count,
            fmt::format("The count rose to {}, past a max of {}.", holders_, allowed.max));
  } else if (!threads_first_ && holders_ > allowed.core && (unqueued & ~saw_full_) != 0) {
    report_(property::worker_count,
            fmt::format("The count rose to {} for {}, past a core size of {}, though the queue was "
                        "never full during the call.",
                        holders_, plan_.names_of(unqueued), allowed.core));
  }
  judge_count(ctl_);
}

void Monitor::on_released(Actor actor, detail::Did how) {
  const bool has_other_cause =
      state() != RunState::running ||
      plan_.uses(Verb::fail_spawn, Verb::fail_spawn_null, Verb::throw_error, Verb::throw_rejected,
                 Verb::throw_before, Verb::throw_after, Verb::renew_threads);
  if (how == detail::Did::retire || !has_other_cause) on_retired(actor);
  if (follows_settings() && doing_.at(slot(actor.seat())) == nullptr) actor.retire();
  --holders_;
  judge_count(ctl_);
}

void Monitor::on_retired(Actor actor) {
  const int core = actor.last_read(Setting::core).value_or(sizes_.core);
  const int max = actor.last_read(Setting::max).value_or(sizes_.max);
  const bool core_timeout =
      actor.last_read(Setting::core_timeout).value_or(core_timeout_ ? 1 : 0) != 0;
  if (holders_ <= core && holders_ <= max && !core_timeout) {
    report_(property::core_floor,
            fmt::format("A time-out took the count to {}, below the core size of {} that the "
                        "worker had read.",
                        holders_ - 1, core));
  }
  left_behind_ = line_.tasks();
  count_before_retirement_ = left_behind_ == 0 ? 0 : holders_;
}

void Monitor::on_no_thread() {
  if (failures_due_ == 0) return;  // The pool says so, but the scenario has failed no thread.
  --failures_due_;
  judge_.on_no_thread();
  saw_failure_ |= submitting_;
}

void Monitor::judge_count(detail::Ctl ctl) const {
  if (!attached_ || detail::count_of(ctl) == holders_) return;
  report_(property::worker_count, fmt::format("ctl counts {}, but {} hold a count.",
                                              workers(detail::count_of(ctl)), holders_));
}

void Monitor::on_setting_written(Actor actor, Setting setting, int value) {
  const PlannedStep* writer = doing_.at(slot(actor.seat()));
  if (writer == nullptr || !asks_for(*writer, setting, value)) {
    constexpr std::array names{"core", "max", "core_timeout"};
    report_(property::size_limits, fmt::format("The pool sets {} to {}, and no call asks for that.",
                                               names.at(static_cast<std::size_t>(setting)), value));
  }
  const Sizes before = sizes_;
  if (setting == Setting::core) sizes_.core = value;
  if (setting == Setting::max) sizes_.max = value;
  if (setting == Setting::core_timeout) core_timeout_ = value != 0;
  ceiling_ = {std::max(ceiling_.core, sizes_.core), std::max(ceiling_.max, sizes_.max)};
  if (sizes_ < before) {
    for (std::size_t other = 0; other < doing_.size(); ++other) {
      if (doing_[other] != nullptr && may_add_worker(doing_[other]->verb)) overtaken_ |= bit(other);
    }
  }
  widen_excuses();
  meet_conditions();
}

void Monitor::on_setting_read(Actor actor, Setting setting, int value) const {
  // A thread that is in a step is not deciding whether to retire.
  if (!follows_settings() || doing_.at(slot(actor.seat())) != nullptr) return;
  actor.note_read(setting, value);
}

/// No thread is between reading a setting and acting on it, so older values excuse nothing more.
void Monitor::on_rest() {
  ceiling_ = sizes_;
  overtaken_ = 0;
}

void Monitor::on_sized(int thread, const PlannedStep& step, StepResult result) {
  if (step.verb == Verb::core_timeout && result == StepResult::done &&
      (unmet_ & bit(slot(thread))) != 0) {
    report_(property::size_limits,
            fmt::format("`{}` returns, but has not taken effect.", to_string(step)));
  }
  if (!is_sizing(step.verb)) return;
  if (result == StepResult::skipped) return size_history_.forget(thread);
  if (!size_history_.end(thread, result != StepResult::refused, sizes_)) {
    report_(property::size_limits,
            fmt::format("`{}` {} with core {} and max {}, which no order of the calls explains.",
                        to_string(step), result == StepResult::refused ? "is refused" : "returns",
                        sizes_.core, sizes_.max));
  }
}

void Monitor::judge_settings(const Settings& found) const {
  if (found.sizes == sizes_ && found.core_timeout == core_timeout_) return;
  report_(property::size_limits,
          fmt::format("At rest core, max and core_timeout are {}, {} and {}, but the scenario has "
                      "made them {}, {} and {}.",
                      found.sizes.core, found.sizes.max, found.core_timeout, sizes_.core,
                      sizes_.max, core_timeout_));
}

}  // namespace poolproof::scenario
