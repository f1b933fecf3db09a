// The queue's order, and what excuses a rejection or a drop.
#include <fmt/core.h>
#include <bit>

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
  if (!threads_first_) was_queued_ |= bit(task) & submitting_;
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

void Monitor::on_dropped(int thread, std::size_t task, DropReason reason) {
  std::optional<std::size_t> own;
  if (const Mask given = submission_of(thread); given != 0) own = slot(std::countr_zero(given));
  if (reason == DropReason::discarded || reason == DropReason::shut_down) {
    judge_rejection(task, "is discarded");
  }
  if (reason == DropReason::evicted && own) judge_rejection(*own, "evicts another task");
  if (!may_drop(thread, bit(task), reason)) judge_.condemn_drop(task, reason);
  judge_.on_dropped(task, reason, own);
  settle(bit(task));
}

/// The judge knows which task each policy may drop. This is when.
bool Monitor::may_drop(int thread, Mask task, DropReason reason) const {
  const Mask own = submission_of(thread);
  switch (reason) {
    case DropReason::cancelled:
      return is_in(thread, Verb::purge) && (cancelled_or_about_to_be() & task) != 0;
    case DropReason::removed:
      return is_in(thread, Verb::remove) && bit(doing_.at(slot(thread))->target) == task;
    case DropReason::discarded:
      // Discard-oldest gives up on its own task only if there is none to evict.
      return plan_.pool.rejection != Rejection::discard_oldest || plan_.pool.queue == 0 ||
             (saw_empty_ & own) != 0;
    case DropReason::evicted:
      // That it was the first in the queue has been judged as it left.
      return (saw_running_ & own) != 0 && ((extracted_ | judge_.with(fact::cancelled)) & task) != 0;
    case DropReason::shut_down:
      return state() != RunState::running;
    case DropReason::abandoned:
      return is_in(thread, Verb::destroy);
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

void Monitor::judge_rejection(std::size_t task, const char* what) const {
  judge_.judge_rejection(task, what,
                         {.shut_down = state() != RunState::running,
                          .no_thread = (saw_failure_ & bit(task)) != 0,
                          .queue_full = (saw_full_ & bit(task)) != 0,
                          .at_max = (saw_max_ & bit(task)) != 0});
}

}  // namespace poolproof::scenario
