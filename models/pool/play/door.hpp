// Keeps a scenario's calls of the pool and its `destroy` apart, as a careful owner would.
#pragma once

#include <utility>

#include "pool/play/plan.hpp"

namespace poolproof::scenario {

/// If the scenario has no `destroy`, a call costs no step and leaves no state.
template <class Stage>
class Door {
 public:
  Door(const Plan& plan, Stage& stage) : stage_(stage), may_close_(plan.uses(Verb::destroy)) {}

  /// Makes the call, unless the door is closed. `submission` is the task that it gives, if any.
  bool pass(auto call, Mask submission = 0) {
    if (may_close_ && !enter(submission)) return false;
    try {
      call();
    } catch (...) {
      leave(submission);
      throw;
    }
    leave(submission);
    return true;
  }

  void on_task_begin(std::size_t task) {
    if (may_close_) stage_.atomically([&] { started_ |= bit(task); });
  }

  /// Only the first caller gets true. It waits for the calls in progress, except a submission whose
  /// task has started.
  bool close() {
    if (stage_.step([&] { return std::exchange(closed_, true); })) return false;
    stage_.await([&] { return other_calls_ == 0 && (submitting_ & ~started_) == 0; }, {});
    return true;
  }

  bool is_open() {
    return stage_.atomically([&] { return !closed_; });
  }

 private:
  bool enter(Mask submission) {
    return stage_.step([&] {
      if (!closed_) count(submission, +1);
      return !closed_;
    });
  }

  void leave(Mask submission) {
    if (may_close_) stage_.atomically([&] { count(submission, -1); });
  }

  void count(Mask submission, int change) {
    submitting_ ^= submission;
    if (submission == 0) other_calls_ += change;
  }

  Stage& stage_;
  const bool may_close_;

  // Shared between threads, through the stage.
  bool closed_ = false;
  int other_calls_ = 0;
  Mask submitting_ = 0;
  Mask started_ = 0;
};

}  // namespace poolproof::scenario
