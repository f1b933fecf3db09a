// The queue's order, and what excuses a rejection or a drop.
#include <fmt/core.h>

#include "pool/play/monitor.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {

void Monitor::on_enqueued(std::size_t task) {
  // A hand-off holds a task for each worker that is waiting.
  if (plan_.pool.queue > 0 && line_.size() >= plan_.pool.queue) {
    report_(property::queue_order,
            fmt::format("{} enters a queue that is full.", plan_.names_of(bit(task))));
  }
  line_.join(task);
  was_queued_ |= bit(task) & submitting_;
  widen_excuses();
}

void Monitor::on_dequeued(std::size_t task) {
  // A hand-off has no order: each of its tasks has a worker of its own.
  if (plan_.pool.queue != 0 && line_.head() != bit(task)) {
    report_(property::queue_order,
            fmt::format("A worker takes {}, though {} is first in the queue.",
                        plan_.names_of(bit(task)),
                        line_.head() == 0 ? "nothing" : plan_.names_of(line_.head())));
  }
  on_left_queue(task);
}

void Monitor::on_extracted(int thread, std::size_t task) {
  // A submitter may take its own task back. Any other that it takes, it evicts.
  const Mask own = submission_of(thread);
  if (own != 0 && (bit(task) & (own | line_.head())) == 0) {
    report_(property::no_lost_task,
            fmt::format("{} is evicted, though {} is first in the queue.",
                        plan_.names_of(bit(task)), plan_.names_of(line_.head())));
  }
  extracted_ |= bit(task);
  on_left_queue(task);
}

void Monitor::on_left_queue(std::size_t task) {
  line_.leave(task);
  left_behind_ &= ~bit(task);
  if (left_behind_ == 0) count_before_retirement_ = 0;
  widen_excuses();
  meet_conditions();
}

void Monitor::on_dropped(int thread, Mask task, DropReason reason) {
  const Mask own = submission_of(thread);
  if (reason == DropReason::discarded || reason == DropReason::shut_down) {
    judge_rejection(task, "is discarded");
  }
  if (reason == DropReason::evicted && own != 0) judge_rejection(own, "evicts another task");
  if (!may_drop(thread, task, reason)) {
    report_(property::no_lost_task, fmt::format("{} was accepted, and is dropped: {}.",
                                                plan_.names_of(task), describe(reason)));
  }
  settle(task);
}

bool Monitor::may_drop(int thread, Mask task, DropReason reason) const {
  const Rejection policy = plan_.pool.rejection;
  const Mask own = submission_of(thread);
  switch (reason) {
    case DropReason::cancelled:
      return is_in(thread, Verb::purge) && (cancelled_or_about_to_be() & task) != 0;
    case DropReason::removed:
      return is_in(thread, Verb::remove) && bit(doing_.at(slot(thread))->target) == task;
    case DropReason::discarded:
      if (task != own) return false;
      // Discard-oldest gives up on its own task only if there is none to evict.
      return policy == Rejection::discard || (policy == Rejection::discard_oldest &&
                                              (plan_.pool.queue == 0 || (saw_empty_ & own) != 0));
    case DropReason::evicted:
      // That it was the first in the queue has been judged as it left.
      return task != own && (saw_running_ & own) != 0 && ((extracted_ | cancelled_) & task) != 0;
    case DropReason::shut_down:
      return task == own && policy != Rejection::abort && state() != RunState::running;
    case DropReason::abandoned:
      return is_in(thread, Verb::destroy) && creation_failed_;
  }
  return false;
}

void Monitor::widen_excuses() {
  if (plan_.pool.rejection == Rejection::discard_oldest) {
    if (state() == RunState::running) saw_running_ |= submitting_;
    if (line_.tasks() == 0) saw_empty_ |= submitting_;
  }
  if (!plan_.pool.queue) return;
  if (plan_.pool.queue != 0 && line_.size() >= plan_.pool.queue) saw_full_ |= submitting_;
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

}  // namespace poolproof::scenario
