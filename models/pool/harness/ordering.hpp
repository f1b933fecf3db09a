// Which of the player's cues and the pool's notes the properties can tell apart by their order.
#pragma once

#include "pool/harness/observation.hpp"
#include "pool/play/monitor.hpp"

namespace poolproof::harness {

/// Whether a property depends on when the step begins and returns.
inline bool is_timed(scenario::Verb verb) {
  using scenario::Verb;
  return scenario::is_sizing(verb) || verb == Verb::shutdown_now || verb == Verb::cancel;
}

inline bool monitor_hears(detail::Did what) {
  using detail::Did;
  return what != Did::begin && what != Did::decline && what != Did::force &&
         what != Did::find_size && what != Did::reject;
}

/// A step of its own lets the call begin as late as it can, which leaves it the fewest excuses.
inline bool begins_alone(const scenario::PlannedStep& step, const scenario::Plan& plan) {
  using scenario::Verb;
  const bool may_be_refused = plan.pool.queue || plan.uses(Verb::fail_spawn, Verb::fail_spawn_null);
  return is_timed(step.verb) || (scenario::gives_task(step.verb) && may_be_refused);
}

/// Whether a verdict depends on the order of that cue and other threads' steps.
inline bool is_ordered(const Cue& cue, const scenario::Plan& plan,
                       const scenario::Monitor& monitor) {
  using enum Cue::Kind;
  using scenario::StepResult;
  using scenario::Verb;
  const bool lets_go = cue.kind == task_skipped || cue.kind == handed_back;
  if (lets_go) return plan.uses(Verb::await_idle, Verb::get);
  if (cue.kind != step_begin && cue.kind != step_end) {
    return cue.kind == task_begin || cue.kind == task_end || cue.kind == terminated;
  }
  const Verb verb = cue.step->verb;
  if (is_timed(verb) || verb == Verb::await_idle || verb == Verb::core_timeout) return true;
  if (cue.kind == step_begin) {
    return (scenario::may_add_worker(verb) && monitor.follows_settings()) ||
           (scenario::gives_task(verb) && plan.pool.rejection == Rejection::discard_oldest);
  }
  // After shutdown a refusal is excused whenever it returns.
  const bool settled = cue.result == StepResult::done ||
                       (cue.result == StepResult::refused && monitor.state() != RunState::running);
  return scenario::is_wait(verb) ||
         (scenario::gives_task(verb) && (!settled || plan.uses(Verb::await_idle)));
}

}  // namespace poolproof::harness
