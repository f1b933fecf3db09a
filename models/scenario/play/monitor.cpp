// The properties that are judged as things happen. monitor_rest.cpp has those judged at rest.
#include "scenario/play/monitor.hpp"

#include <fmt/core.h>
#include <bit>

#include "scenario/format.hpp"
#include "scenario/property.hpp"
#include "scenario/validate.hpp"

namespace poolproof::scenario {
namespace {

bool is_sizing(Verb verb) {
  return verb == Verb::set_core || verb == Verb::set_max || verb == Verb::renew_threads;
}

std::size_t slot(int thread) { return static_cast<std::size_t>(thread); }

}  // namespace

std::string workers(int count) { return fmt::format("{} worker{}", count, count == 1 ? "" : "s"); }

Monitor::Monitor(const Plan& plan, Variant variant, Report report)
    : plan_(plan),
      report_(report),
      threads_first_(variant.threads_first()),
      sizes_{plan.pool.core, plan.pool.max},
      size_history_(sizes_),
      doing_(most_threads) {
  if (plan.uses(Verb::set_core) || plan.uses(Verb::set_max) || plan.uses(Verb::core_timeout) ||
      plan.uses(Verb::renew_threads)) {
    reads_.assign(most_threads, initial_reads());
  }
}

Monitor::Reads Monitor::initial_reads() const {
  return {plan_.pool.core, plan_.pool.max, plan_.pool.core_timeout ? 1 : 0};
}

bool Monitor::times_submissions() const {
  return plan_.pool.queue || plan_.uses(Verb::fail_spawn) || plan_.uses(Verb::fail_spawn_null);
}

void Monitor::on_note(int thread, const detail::Note& note) {
  using detail::Did;
  const Mask task = note.tag == 0 ? 0 : bit(task_of(note.tag));
  switch (note.what) {
    case Did::reserve:
      if (++holders_ > note.value) {
        report_(property::worker_count,
                fmt::format("The count rose to {}, past the limit of {} that the thread had read.",
                            holders_, note.value));
      }
      return judge_count(ctl_);
    case Did::retire:
      on_retired(thread);
      [[fallthrough]];
    case Did::release:
      --holders_;
      return judge_count(ctl_);
    case Did::fail_thread:
      creation_failed_ = true;
      saw_failure_ |= submitting_;
      return;
    case Did::enqueue:
      queued_ |= task;
      return widen_excuses();
    case Did::find_full:
      // Whether a hand-off has room is known only inside the queue.
      if (plan_.pool.queue == 0) saw_full_ |= task;
      return;
    case Did::dequeue:
      if (!reads_.empty()) reads_.at(slot(thread)) = initial_reads();
      [[fallthrough]];
    case Did::extract:
      return on_left_queue(task);
    case Did::drop:
      return on_dropped(thread, task, static_cast<DropReason>(note.value));
    default:
      return;
  }
}

void Monitor::on_attached(detail::Ctl ctl) {
  attached_ = true;
  judge_count(ctl_ = ctl);
}

void Monitor::on_ctl_written(detail::Ctl before, detail::Ctl after) {
  // The note that accounts for `after` follows in the same step, and is judged in its turn.
  judge_count(before);
  ctl_ = after;
  if (state() < detail::state_of(before)) {
    report_(property::run_state,
            fmt::format("The run state went back from {} to {}.",
                        to_string(detail::state_of(before)), to_string(state())));
  }
  if (state() == RunState::terminated && !hook_ran_) {
    report_(property::run_state, "The pool is TERMINATED, but its terminated hook has not run.");
  }
  widen_excuses();
}

void Monitor::judge_count(detail::Ctl ctl) const {
  if (!attached_ || detail::count_of(ctl) == holders_) return;
  report_(property::worker_count, fmt::format("ctl counts {}, but {} hold a count.",
                                              workers(detail::count_of(ctl)), holders_));
}

void Monitor::on_setting_written(Setting setting, int value) {
  if (setting == Setting::core) sizes_.core = value;
  if (setting == Setting::max) sizes_.max = value;
  widen_excuses();
}

void Monitor::on_setting_read(int thread, Setting setting, int value) {
  // A thread that is in a step is not deciding whether to retire.
  if (reads_.empty() || doing_.at(slot(thread)) != nullptr) return;
  reads_.at(slot(thread)).at(static_cast<std::size_t>(setting)) = value;
}

void Monitor::on_retired(int thread) {
  const auto [core, max, core_timeout] = reads_.empty() ? initial_reads() : reads_.at(slot(thread));
  if (holders_ <= core && holders_ <= max && core_timeout == 0) {
    report_(property::core_floor,
            fmt::format("A time-out took the count to {}, below the core size of {} that the "
                        "worker had read.",
                        holders_ - 1, core));
  }
  left_behind_ = queued_;
  count_before_retirement_ = left_behind_ == 0 ? 0 : holders_;
}

void Monitor::on_left_queue(Mask task) {
  queued_ &= ~task;
  left_behind_ &= ~task;
  if (left_behind_ == 0) count_before_retirement_ = 0;
}

void Monitor::on_dropped(int thread, Mask task, DropReason reason) {
  const Rejection policy = plan_.pool.rejection;
  const PlannedStep* step = doing_.at(slot(thread));
  const bool in_submission = step != nullptr && gives_task(step->verb);
  bool allowed = false;
  switch (reason) {
    case DropReason::cancelled:
      allowed = (may_stop_ & task) != 0;
      break;
    case DropReason::removed:
      allowed = step != nullptr && step->verb == Verb::remove && bit(step->target) == task;
      break;
    case DropReason::discarded:
      allowed = policy == Rejection::discard || policy == Rejection::discard_oldest;
      judge_rejection(task, "is discarded");
      break;
    case DropReason::evicted:
      allowed = policy == Rejection::discard_oldest && in_submission;
      if (in_submission) judge_rejection(bit(step->target), "evicts another task");
      break;
    case DropReason::shut_down:
      allowed = policy != Rejection::abort;
      judge_rejection(task, "is discarded");
      break;
    case DropReason::abandoned:
      allowed = creation_failed_;  // Only the destructor says this, at a count of 0.
      break;
  }
  if (!allowed) {
    report_(property::no_lost_task, fmt::format("{} was accepted, and is dropped: {}.",
                                                plan_.names_of(task), describe(reason)));
  }
  settled_ |= task;
}

void Monitor::widen_excuses() {
  if (!plan_.pool.queue) return;
  if (plan_.pool.queue != 0 && std::popcount(queued_) >= plan_.pool.queue) saw_full_ |= submitting_;
  if (count() >= sizes_.max) saw_max_ |= submitting_;
}

void Monitor::judge_rejection(Mask call, const char* what) const {
  if (state() != RunState::running || (call & (saw_failure_ | (saw_full_ & saw_max_))) != 0) return;
  report_(
      property::no_false_rejection,
      fmt::format(
          "{} {}, though the pool is running and {} during the call.", plan_.names_of(call), what,
          (saw_full_ & call) == 0 ? "the queue was never full" : "the count never reached max"));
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
}

void Monitor::on_step_end(int thread, const PlannedStep& step, StepResult result) {
  doing_.at(slot(thread)) = nullptr;
  if (gives_task(step.verb)) on_submitted(bit(step.target), result);
  if (step.verb == Verb::shutdown_now && result == StepResult::done) must_stop_ = ~Mask{0};
  if (step.verb == Verb::cancel && result == StepResult::done) {
    must_stop_ |= bit(step.target);
    settled_ |= bit(step.target);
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

void Monitor::on_submitted(Mask task, StepResult result) {
  if (result == StepResult::refused) judge_rejection(task, "is refused");
  if (result == StepResult::refused || result == StepResult::no_thread) {
    refused_ |= task;
    if ((started_ & task) != 0) {
      report_(property::at_most_once,
              fmt::format("The submission of {} throws, though the task has "
                          "started.",
                          plan_.names_of(task)));
    }
  } else if (result != StepResult::skipped) {
    accepted_ |= task;
  }
  for (Mask* calls : {&submitting_, &saw_full_, &saw_max_, &saw_failure_}) *calls &= ~task;
}

void Monitor::on_task_begin(std::size_t task, Runner runner) {
  const Mask own = bit(task);
  if (((started_ | refused_) & own) != 0) {
    report_(property::at_most_once,
            fmt::format("{} starts {}.", plan_.names_of(own),
                        (started_ & own) != 0 ? "a second time" : "though its submission threw"));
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
  on_task_settled(task);
}

void Monitor::on_task_settled(std::size_t task) { settled_ |= bit(task); }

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
