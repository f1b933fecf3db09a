// As much of `no-early-return` as threads can tell without agreeing on an order of events.
#pragma once

#include <atomic>
#include <cstddef>

#include "pool/play/ledger.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"
#include "soak/log.hpp"

namespace poolproof::soak {

/// Its accesses are relaxed, so that only the pool orders a task's end before a wait's return.
class Waits {
 public:
  explicit Waits(Log& log) : log_(log) {}

  void on_task_begin(std::size_t task, scenario::Runner runner) {
    if (runner == scenario::Runner::worker) on_workers_.fetch_or(scenario::bit(task), relaxed);
  }
  void on_task_end(std::size_t task) { ended_.fetch_or(scenario::bit(task), relaxed); }

  /// The terminated hook is about to return.
  void on_terminated() { terminated_.store(true, relaxed); }

  void on_step_begin(const scenario::PlannedStep& step) const {
    if (step.verb == scenario::Verb::await_idle) begun_before_call_ = on_workers_.load(relaxed);
  }

  void on_step_end(const scenario::PlannedStep& step, scenario::StepResult result) const {
    if (result == scenario::StepResult::skipped || is_due(step, result)) return;
    log_.violate(scenario::property::no_early_return,
                 "`" + to_string(step) + "` returns before what it waits for.");
  }

 private:
  static constexpr auto relaxed = std::memory_order_relaxed;

  [[nodiscard]] bool is_due(const scenario::PlannedStep& step, scenario::StepResult result) const {
    const bool done = result == scenario::StepResult::done;
    switch (step.verb) {
      case scenario::Verb::await_termination:
        return done && terminated_.load(relaxed);
      case scenario::Verb::await_idle:
        return done && (begun_before_call_ & ~ended_.load(relaxed)) == 0;
      case scenario::Verb::get:
        return result == scenario::StepResult::dropped ||
               (ended_.load(relaxed) & scenario::bit(step.target)) != 0;
      default:
        return true;
    }
  }

  static inline thread_local scenario::Mask begun_before_call_ = 0;

  Log& log_;
  std::atomic<scenario::Mask> on_workers_{0};  ///< Tasks that have ever begun on one.
  std::atomic<scenario::Mask> ended_{0};
  std::atomic<bool> terminated_{false};
};

}  // namespace poolproof::soak
