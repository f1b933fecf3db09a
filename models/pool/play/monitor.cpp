// Steps, tasks, waits and the run state, and the way from each event to what it concerns.
#include "pool/play/monitor.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <bit>

#include "pool/scenario/property.hpp"

namespace poolproof::scenario {

Monitor::Monitor(const Plan& plan, Variant variant, Judge& judge)
    : plan_(plan),
      judge_(judge),
      report_(judge.report),
      threads_first_(variant.threads_first()),
      follows_settings_(
          plan.uses(Verb::set_core, Verb::set_max, Verb::core_timeout, Verb::renew_threads)),
      core_timeout_(plan.pool.core_timeout),
      sizes_{plan.pool.core, plan.pool.max},
      ceiling_(sizes_),
      size_history_(sizes_),
      line_(plan),
      doing_(Actor::empty_seat + 1) {}

bool Monitor::is_in(int thread, Verb verb) const {
  const PlannedStep* step = doing_.at(slot(thread));
  return step != nullptr && step->verb == verb;
}

Mask Monitor::submission_of(int thread) const {
  const PlannedStep* step = doing_.at(slot(thread));
  return step != nullptr && gives_task(step->verb) ? bit(step->target) : 0;
}

Mask Monitor::cancelled_or_about_to_be() const {
  Mask tasks = judge_.with(fact::cancelled);
  for (const PlannedStep* step : doing_) {
    if (step != nullptr && step->verb == Verb::cancel) tasks |= bit(step->target);
  }
  return tasks;
}

void Monitor::on_note(Actor actor, const detail::Note& note) {
  using detail::Did;
  const int thread = actor.seat();
  const std::size_t task = task_of(note.tag);
  switch (note.what) {
    case Did::reserve:
      return on_reserved(thread, note.value);
    case Did::retire:
    case Did::release:
      return on_released(actor, note.what);
    case Did::fail_thread:
      return on_no_thread();
    case Did::enqueue:
      return on_enqueued(task);
    case Did::find_full:
      // Whether a hand-off has room is known only inside the queue.
      if (plan_.pool.queue == 0) saw_full_ |= bit(task);
      return;
    case Did::dequeue:
      actor.forget_reads();
      return on_dequeued(task);
    case Did::extract:
      return on_extracted(thread, task);
    case Did::drop:
      return on_dropped(thread, task, static_cast<DropReason>(note.value));
    default:
      return;
  }
}

void Monitor::on_attached(detail::Ctl ctl) {
  attached_ = true;
  ctl_ = ctl;
  judge_count(ctl);
}

void Monitor::on_ctl_written(Actor actor, detail::Ctl before, detail::Ctl after) {
  // The note that accounts for `after` follows in the same step, and is judged in its turn.
  judge_count(before);
  ctl_ = after;
  if (state() < detail::state_of(before)) {
    report_(property::run_state,
            fmt::format("The run state went back from {} to {}.",
                        to_string(detail::state_of(before)), to_string(state())));
  }
  if (state() > detail::state_of(before) && detail::state_of(before) < RunState::stop &&
      (detail::is_running(before) || state() == RunState::stop)) {
    judge_cause(actor.seat());
  }
  if (state() == RunState::terminated && judge_.terminations() == 0) {
    report_(property::run_state, "The pool is TERMINATED, but its terminated hook has not run.");
  }
  widen_excuses();
}

/// The thread has just ended RUNNING, or begun STOP. Either excuses much that the pool does next.
void Monitor::judge_cause(int thread) const {
  if (is_in(thread, Verb::destroy) ||
      is_in(thread, state() == RunState::shutdown ? Verb::shutdown : Verb::shutdown_now)) {
    return;
  }
  report_(property::run_state,
          fmt::format("The run state becomes {}, and no call asks for that.", to_string(state())));
}

void Monitor::hear(Actor actor, const Cue& cue) {
  using enum Cue::Kind;
  judge_.hear(cue);
  if (cue.kind == step_end || cue.kind == closing_end) {
    on_step_end(actor.seat(), cue);
    return actor.give_seat_back();
  }
  if (cue.step != nullptr) {
    if (actor.seat() == Actor::empty_seat) {
      const auto vacant =
          std::find(doing_.begin() + Actor::first_borrowed_seat, doing_.end(), nullptr);
      actor.borrow_seat(static_cast<int>(vacant - doing_.begin()));
    }
    return on_step_begin(actor.seat(), *cue.step);
  }
  if (cue.kind == task_begin && cue.runner == Runner::caller) {
    judge_rejection(cue.task, "is run by its caller");
  }
  const bool settles = cue.kind == task_end || cue.kind == task_skipped || cue.kind == handed_back;
  if (settles) settle(bit(cue.task));
  if (cue.kind == freed) freed_ = true;
  if (cue.kind == rest) on_rest();
}

void Monitor::on_step_begin(int thread, const PlannedStep& step) {
  doing_.at(slot(thread)) = &step;
  if (gives_task(step.verb)) {
    submitting_ |= bit(step.target);
    widen_excuses();
  }
  if (is_sizing(step.verb)) size_history_.begin(thread, step);
  if (step.verb == Verb::await_idle || step.verb == Verb::core_timeout) unmet_ |= bit(slot(thread));
  meet_conditions();
}

void Monitor::on_step_end(int thread, const Cue& end) {
  const PlannedStep& step = *end.step;
  const StepResult result = end.result;
  doing_.at(slot(thread)) = nullptr;
  if (gives_task(step.verb)) on_submitted(step.target, result);
  if (step.verb == Verb::fail_spawn || step.verb == Verb::fail_spawn_null) ++failures_due_;
  if (step.verb == Verb::shutdown_now && result == StepResult::done) must_stop_ = ~Mask{0};
  if (step.verb == Verb::cancel && result == StepResult::done) {
    const Mask task = bit(step.target);
    must_stop_ |= task;
    if ((task & line_.tasks() & ~judge_.with(fact::started)) != 0) {
      judge_.record(step.target, fact::barred);
    }
    settle(task);
  }
  if (is_wait(step.verb)) on_waited(thread, end);
  on_sized(thread, step, result);
  for (Mask* threads : {&overtaken_, &unmet_}) *threads &= ~bit(slot(thread));
}

void Monitor::on_submitted(std::size_t task, StepResult result) {
  if (result == StepResult::refused) judge_rejection(task, "is refused");
  if (result == StepResult::refused || result == StepResult::no_thread) extracted_ &= ~bit(task);
  for (Mask* calls : {&submitting_, &saw_full_, &saw_max_, &saw_failure_, &saw_running_,
                      &saw_empty_, &was_queued_}) {
    *calls &= ~bit(task);
  }
}

void Monitor::settle(Mask task) {
  extracted_ &= ~task;
  meet_conditions();
}

/// The tasks that keep the pool from being idle, with those that a worker has and has not begun.
Mask Monitor::unfinished() const {
  const Mask accounted_for =
      judge_.with(fact::started | fact::settled) | extracted_ | cancelled_or_about_to_be();
  return line_.tasks() | judge_.with(fact::on_worker) |
         (judge_.with(fact::accepted) & ~accounted_for);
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

void Monitor::on_waited(int thread, const Cue& end) {
  // Tasks that no worker is left to run go with the pool's state, which `no-lost-task` judges.
  const bool deserted = state() != RunState::running && count() == 0;
  const Mask unrun = judge_.with(fact::let_go) & ~judge_.with(fact::started);
  const Mask gone = cancelled_or_about_to_be() | unrun | (deserted ? line_.tasks() : 0);
  judge_.judge_wait(end, {.state = state(),
                          .unfinished = (unmet_ & bit(slot(thread))) != 0 ? unfinished() : 0,
                          .may_be_dropped = (gone & bit(end.step->target)) != 0});
}

void Monitor::judge_stop_requests(Mask asked) const {
  for (Mask rest = asked; rest != 0; rest &= rest - 1) {
    judge_.judge_stop_request(slot(std::countr_zero(rest)));
  }
  if (must_stop_ == 0) return;
  if (const Mask missed = judge_.with(fact::on_worker) & must_stop_ & ~asked; missed != 0) {
    report_(property::interrupts,
            fmt::format("{} is running and has not been asked to stop, though the call that should "
                        "have asked it has returned.",
                        plan_.names_of(missed)));
  }
}

}  // namespace poolproof::scenario
