// Steps, tasks and the run state, and the way from each event to the subjects that it concerns.
#include "pool/play/monitor.hpp"

#include <fmt/core.h>

#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {

std::string workers(int count) { return fmt::format("{} worker{}", count, count == 1 ? "" : "s"); }

Monitor::Monitor(const Plan& plan, Variant variant, Report report)
    : plan_(plan),
      report_(report),
      threads_first_(variant.threads_first()),
      core_timeout_(plan.pool.core_timeout),
      sizes_{plan.pool.core, plan.pool.max},
      ceiling_(sizes_),
      size_history_(sizes_),
      line_(plan),
      doing_(most_threads) {
  if (plan.uses(Verb::set_core) || plan.uses(Verb::set_max) || plan.uses(Verb::core_timeout) ||
      plan.uses(Verb::renew_threads)) {
    reads_.assign(most_threads, no_reads);
  }
}

bool Monitor::times_submissions() const {
  return plan_.pool.queue || plan_.uses(Verb::fail_spawn) || plan_.uses(Verb::fail_spawn_null);
}

bool Monitor::minds_begin(const PlannedStep& step) const {
  return step.verb == Verb::await_idle || step.verb == Verb::core_timeout ||
         (may_add_worker(step.verb) && follows_settings()) ||
         (gives_task(step.verb) && plan_.pool.rejection == Rejection::discard_oldest);
}

bool Monitor::minds_end(const PlannedStep& step) const {
  return step.verb == Verb::await_idle || step.verb == Verb::await_termination ||
         step.verb == Verb::get || step.verb == Verb::core_timeout ||
         (gives_task(step.verb) && plan_.uses(Verb::await_idle));
}

bool Monitor::minds_settling() const {
  return plan_.uses(Verb::await_idle) || plan_.uses(Verb::get);
}

bool Monitor::is_in(int thread, Verb verb) const {
  const PlannedStep* step = doing_.at(slot(thread));
  return step != nullptr && step->verb == verb;
}

Mask Monitor::submission_of(int thread) const {
  const PlannedStep* step = doing_.at(slot(thread));
  return step != nullptr && gives_task(step->verb) ? bit(step->target) : 0;
}

Mask Monitor::cancelled_or_about_to_be() const {
  Mask tasks = cancelled_;
  for (const PlannedStep* step : doing_) {
    if (step != nullptr && step->verb == Verb::cancel) tasks |= bit(step->target);
  }
  return tasks;
}

void Monitor::on_note(int thread, const detail::Note& note) {
  using detail::Did;
  const std::size_t task = task_of(note.tag);
  switch (note.what) {
    case Did::reserve:
      return on_reserved(thread, note.value);
    case Did::retire:
    case Did::release:
      return on_released(thread, note.what);
    case Did::fail_thread:
      return on_no_thread();
    case Did::enqueue:
      return on_enqueued(task);
    case Did::find_full:
      // Whether a hand-off has room is known only inside the queue.
      if (plan_.pool.queue == 0) saw_full_ |= bit(task);
      return;
    case Did::dequeue:
      if (follows_settings()) reads_.at(slot(thread)) = no_reads;
      return on_dequeued(task);
    case Did::extract:
      return on_extracted(thread, task);
    case Did::drop:
      return on_dropped(thread, bit(task), static_cast<DropReason>(note.value));
    default:
      return;
  }
}

void Monitor::on_attached(detail::Ctl ctl) {
  attached_ = true;
  judge_count(ctl_ = ctl);
}

void Monitor::on_ctl_written(int thread, detail::Ctl before, detail::Ctl after) {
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
    judge_cause(thread);
  }
  if (state() == RunState::terminated && !hook_ran_) {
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

void Monitor::on_step_begin(int thread, const PlannedStep& step) {
  doing_.at(slot(thread)) = &step;
  if (gives_task(step.verb)) {
    submitting_ |= bit(step.target);
    widen_excuses();
  }
  if (is_sizing(step.verb)) size_history_.begin(thread, step);
  if (step.verb == Verb::shutdown_now) may_stop_ = ~Mask{0};
  if (step.verb == Verb::cancel) may_stop_ |= bit(step.target);
  if (step.verb == Verb::await_idle || step.verb == Verb::core_timeout) unmet_ |= bit(slot(thread));
  meet_conditions();
}

void Monitor::on_step_end(int thread, const PlannedStep& step, StepResult result) {
  doing_.at(slot(thread)) = nullptr;
  if (gives_task(step.verb)) on_submitted(bit(step.target), result);
  if (step.verb == Verb::fail_spawn || step.verb == Verb::fail_spawn_null) ++failures_due_;
  if (step.verb == Verb::shutdown_now && result == StepResult::done) must_stop_ = ~Mask{0};
  if (step.verb == Verb::cancel && result == StepResult::done) {
    const Mask task = bit(step.target);
    must_stop_ |= task;
    cancelled_ |= task;
    barred_ |= task & line_.tasks() & ~started_;
    settle(task);
  }
  on_waited(thread, step, result);
  on_sized(thread, step, result);
  for (Mask* threads : {&overtaken_, &unmet_}) *threads &= ~bit(slot(thread));
}

void Monitor::on_submitted(Mask task, StepResult result) {
  if (result == StepResult::refused) judge_rejection(task, "is refused");
  if (result == StepResult::refused || result == StepResult::no_thread) {
    refused_ |= task;
    extracted_ &= ~task;
    if ((started_ & task) != 0) {
      report_(property::at_most_once,
              fmt::format("The submission of {} throws, though the task has started.",
                          plan_.names_of(task)));
    }
  } else if (result != StepResult::skipped) {
    accepted_ |= task;
  }
  for (Mask* calls : {&submitting_, &saw_full_, &saw_max_, &saw_failure_, &saw_running_,
                      &saw_empty_, &was_queued_}) {
    *calls &= ~task;
  }
}

void Monitor::on_task_begin(std::size_t task, Runner runner) {
  const Mask own = bit(task);
  if (((started_ | refused_) & own) != 0) {
    report_(property::at_most_once,
            fmt::format("{} starts {}.", plan_.names_of(own),
                        (started_ & own) != 0 ? "a second time" : "though its submission threw"));
  } else if ((((settled_ & ~cancelled_) | barred_) & own) != 0) {
    report_(property::at_most_once,
            fmt::format("{} starts, though it was {}.", plan_.names_of(own),
                        (barred_ & own) != 0 ? "cancelled in the queue" : "let go unrun"));
  }
  if (runner == Runner::caller) judge_rejection(own, "is run by its caller");
  if (runner == Runner::worker && hook_ran_) {
    report_(property::run_state,
            fmt::format("{} starts on a worker after the terminated hook.", plan_.names_of(own)));
  }
  started_ |= own;
  (runner == Runner::worker ? on_workers_ : on_callers_) |= own;
}

void Monitor::on_task_end(std::size_t task) {
  on_workers_ &= ~bit(task);
  on_callers_ &= ~bit(task);
  settle(bit(task));
}

void Monitor::on_task_settled(std::size_t task) { settle(bit(task)); }

void Monitor::settle(Mask task) {
  settled_ |= task;
  extracted_ &= ~task;
  meet_conditions();
}

void Monitor::on_terminated() {
  if (hook_ran_) report_(property::run_state, "The terminated hook runs a second time.");
  if (on_workers_ != 0) {
    report_(property::run_state, fmt::format("The terminated hook runs before {} has ended.",
                                             plan_.names_of(on_workers_)));
  }
  hook_ran_ = true;
}

void Monitor::judge_stop_requests(Mask asked) const {
  if (const Mask wrongly = asked & ~may_stop_; wrongly != 0) {
    report_(property::interrupts,
            fmt::format("{} is asked to stop, with no `shutdown-now` and no `cancel` of it.",
                        plan_.names_of(wrongly)));
  }
  if (const Mask missed = on_workers_ & must_stop_ & ~asked; missed != 0) {
    report_(property::interrupts,
            fmt::format("{} is running and has not been asked to stop, though the call that should "
                        "have asked it has returned.",
                        plan_.names_of(missed)));
  }
}

}  // namespace poolproof::scenario
