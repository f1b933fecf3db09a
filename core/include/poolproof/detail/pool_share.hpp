// A way to submit to a pool later, when the pool may have been destroyed.
#pragma once

#include <poolproof/basic_thread_pool.hpp>

namespace poolproof::detail {

/// Owns a share of the pool's state, as each of its threads does.
template <Runtime R>
class PoolShare {
 public:
  explicit PoolShare(BasicThreadPool<R>& pool) : executor_(pool.hold()) {}

  [[nodiscard]] bool is_shutdown() const { return has_reached(RunState::shutdown); }

  /// As the pool's execute. A task that is refused with an exception stays with the caller. A
  /// terminated pool may be a destroyed one, so its rejection handler is not called.
  void execute(BasicTask<R>& task) const {
    if (has_reached(RunState::terminated)) throw RejectedExecution(refusal::shut_down);
    executor_->submit(task, {});
  }

 private:
  [[nodiscard]] bool has_reached(RunState state) const {
    return executor_->origin_.is_inherited() || at_least(executor_->ctl_.load(), state);
  }

  Shared<Executor<R>> executor_;
};

}  // namespace poolproof::detail
