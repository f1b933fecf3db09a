// Where the outsider's steps fall is part of every schedule that a user has saved.
#include "pool/adapter/outsider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

#include "pool/adapter/fitting.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::check::detail {
namespace {

namespace model = checker::model;
namespace fact = scenario::fact;
namespace property = scenario::property;
using scenario::bit;
using scenario::Cue;
using scenario::PlannedStep;
using scenario::StepResult;
using scenario::Verb;

constexpr bool cancels(Verb verb) { return verb == Verb::cancel || verb == Verb::remove; }

std::string word_for_end(const PlannedStep& step, StepResult result) {
  if (result == StepResult::skipped) return "skips `" + to_string(step) + '`';
  if (scenario::gives_task(step.verb)) {
    return "has `" + step.name + (result == StepResult::refused ? "` refused" : "` accepted");
  }
  if (cancels(step.verb)) {
    return (result == StepResult::done ? "has cancelled `" : "fails to cancel `") + step.name + '`';
  }
  if (result == StepResult::dropped) return "is told that `" + step.name + "` was dropped";
  const bool is_ordered = step.verb == Verb::await_idle || step.verb == Verb::get ||
                          step.verb == Verb::shutdown_now || resizes(step.verb);
  return is_ordered ? "returns from `" + to_string(step) + '`' : "";
}

}  // namespace

Outsider::Outsider(const scenario::Plan& plan, const Offers& offers)
    : Witness(plan, scenario::Subject::black_box, checker::detail::fail),
      plan_(plan),
      offers_(offers),
      tasks_(plan.tasks.size()),
      accepted_before_(plan.step_count),
      least_size_(first_size(plan)) {}

void Outsider::hear(const Cue& cue) {
  using enum Cue::Kind;
  if (cue.kind == step_begin || cue.kind == task_end) model::pause();
  if (const std::string text = word(cue); !text.empty()) {
    model::observe();
    note(text);
  }
  if (cue.kind == step_begin) on_step_begin(*cue.step);
  if (cue.kind == step_end) before_step_end(cue);
  if (cue.kind == terminated) write_off(given_);
  Witness::hear(cue);
  if (cue.kind == step_end) after_step_end(cue);
  if (cue.kind == rest) judge_rest();
}

/// The cues that have words are those whose order matters.
std::string Outsider::word(const Cue& cue) const {
  using enum Cue::Kind;
  if (cue.kind == step_begin) return "begins `" + to_string(*cue.step) + '`';
  if (cue.kind == step_end) return word_for_end(*cue.step, cue.result);
  if (cue.kind == task_begin) return "starts " + plan_.names_of(bit(cue.task));
  if (cue.kind == task_end) return "ends " + plan_.names_of(bit(cue.task));
  if (cue.kind == terminated) return "has joined the pool";
  return cue.kind == holds_released ? "releases the holds" : "";
}

void Outsider::on_step_begin(const PlannedStep& step) {
  if (scenario::gives_task(step.verb)) {
    given_ |= bit(step.target);
    if (plan_.pool.queue) {
      tasks_[step.target].out_of_queue = judge.with(fact::started | fact::refused);
    }
  } else if (cancels(step.verb)) {
    ++tasks_[step.target].cancels;
  } else if (resizes(step.verb)) {
    least_asked_ = resizes_ == 0 ? size_after(step) : std::min(least_asked_, size_after(step));
    least_size_ = std::min(least_size_, least_asked_);
    ++resizes_;
  } else if (step.verb == Verb::await_idle) {
    accepted_before_[step.index] = judge.with(fact::accepted);
  }
  if (step.verb == Verb::shutdown_now) ++stops_;
  if (step.verb == Verb::shutdown || step.verb == Verb::shutdown_now) shutdown_began_ = true;
  if (stops_ > 0) stoppable_ = given_;
}

/// What the judge must know before it hears of the end.
void Outsider::before_step_end(const Cue& cue) {
  const PlannedStep& step = *cue.step;
  if (step.verb == Verb::await_idle) {
    if (cue.result == StepResult::done) write_off(accepted_before_[step.index]);
    accepted_before_[step.index] = 0;
  } else if (cue.result == StepResult::dropped) {
    write_off(bit(step.target));
    judge.judge_wait(cue, {.may_be_dropped = judge.knows(step.target, fact::let_go)});
  } else if (scenario::gives_task(step.verb) && judge.terminations() > 0) {
    write_off(bit(step.target));
  }
}

void Outsider::after_step_end(const Cue& cue) {
  const PlannedStep& step = *cue.step;
  if (scenario::gives_task(step.verb)) {
    if (cue.result == StepResult::refused) {
      const bool full = may_have_been_full(step.target);
      judge.judge_rejection(step.target, "is refused",
                            {.shut_down = shutdown_began_, .queue_full = full, .at_max = full});
    }
    if (cue.result == StepResult::skipped) given_ &= ~bit(step.target);
    tasks_[step.target].out_of_queue = 0;
  } else if (cancels(step.verb)) {
    on_cancel_end(step.target, cue.result == StepResult::done);
  } else if (resizes(step.verb)) {
    --resizes_;
    if (resizes_ == 0 && cue.result == StepResult::done) least_size_ = least_asked_;
  } else if (step.verb == Verb::shutdown_now) {
    --stops_;
  }
}

void Outsider::on_cancel_end(std::size_t task, bool dropped) {
  --tasks_[task].cancels;
  if (!dropped) return;
  const scenario::Facts before = judge.record(task, fact::cancelled | fact::barred | fact::let_go);
  if ((before & fact::started) == 0) return;
  judge.report(property::at_most_once,
               fmt::format("{} has started, and yet it is cancelled.", plan_.names_of(bit(task))));
}

Outsider::Mask Outsider::in_doubt() const {
  Mask tasks = stoppable_;
  for (std::size_t task = 0; task < tasks_.size(); ++task) {
    if (tasks_[task].cancels > 0) tasks |= bit(task);
  }
  return tasks & ~judge.with(fact::fate);
}

void Outsider::write_off(Mask tasks) {
  for (Mask left = tasks & in_doubt(); left != 0; left &= left - 1) {
    judge.record(static_cast<std::size_t>(std::countr_zero(left)), fact::let_go);
  }
}

/// A cancelled task may keep its place. A hand-off is full unless this is its first task.
bool Outsider::may_have_been_full(std::size_t task) const {
  if (!plan_.pool.queue) return false;
  const Mask others = given_ & ~bit(task);
  if (plan_.pool.queue == 0) return others != 0;
  return std::popcount(others & ~tasks_[task].out_of_queue) >= *plan_.pool.queue;
}

/// A task that has not started counts as queued, and one that is running as a worker.
void Outsider::judge_rest() const {
  const Mask waiting = judge.with(fact::accepted) & ~judge.with(fact::fate) & ~in_doubt();
  const int width = offers_.queue_per_thread ? 1 : least_size_;
  judge.judge_rest({.state = shutdown_began_ ? RunState::shutdown : RunState::running,
                    .sizes = {width, width},
                    .count = std::popcount(judge.with(fact::running)),
                    .queued = std::popcount(waiting),
                    .queued_tasks = waiting});
  if (plan_.pool.queue) judge_room(waiting, *plan_.pool.queue);
}

void Outsider::judge_room(Mask waiting, int capacity) const {
  if (std::popcount(waiting) > capacity) {
    judge.report(property::queue_order,
                 fmt::format("The pool is at rest with {} waiting, though its capacity is {}.",
                             plan_.names_of(waiting), capacity));
  }
  const Mask unstarted = given_ & ~judge.with(fact::started | fact::refused);
  const Mask queued = unstarted & judge.with(fact::accepted);
  const Mask at_the_door = unstarted & ~queued;
  if (at_the_door != 0 && !shutdown_began_ && std::popcount(queued) < capacity) {
    judge.report(property::no_stranding,
                 fmt::format("The pool is at rest with room in its queue, but the submission of {} "
                             "has not returned.",
                             plan_.names_of(at_the_door)));
  }
}

void Outsider::on_dropped(std::optional<std::size_t> count) {
  model::observe();
  dropped_ = dropped_ && count ? std::optional(*dropped_ + *count) : std::nullopt;
}

/// The count may take in tasks that had been cancelled, or leave them out.
void Outsider::judge_drops() const {
  if (!dropped_) return;
  const Mask unrun = judge.with(fact::accepted) & ~judge.with(fact::started);
  const Mask uncancelled = unrun & ~judge.with(fact::cancelled);
  const auto says = fmt::format("`shutdown_now` says that it dropped {}", *dropped_);
  if (*dropped_ < static_cast<std::size_t>(std::popcount(uncancelled))) {
    judge.report(property::no_lost_task,
                 fmt::format("{}, but {} never ran.", says, plan_.names_of(uncancelled)));
  }
  if (*dropped_ > static_cast<std::size_t>(std::popcount(unrun))) {
    judge.report(property::at_most_once,
                 fmt::format("{}, but only {} did not run.", says, std::popcount(unrun)));
  }
}

}  // namespace poolproof::check::detail
