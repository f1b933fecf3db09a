// Upstream's getters, read in one pass.
#pragma once

#include <cstdint>

#include <poolproof/detail/executor.hpp>

namespace poolproof::detail {

template <Runtime R>
Stats Executor<R>::stats() const {
  const MainLock lock(main_lock_);
  Stats stats{.completed = roster_->completed, .largest = roster_->largest};
  if (!at_least(ctl_.load(), RunState::tidying)) {
    stats.pool_size = static_cast<std::int64_t>(roster_->workers.size());
  }
  for (const Worker* worker : roster_->workers) {
    stats.completed += worker->completed.load();
    if (worker->lock.is_locked()) ++stats.active;
  }
  stats.queued = static_cast<std::int64_t>(queue_.size());
  stats.task_count = stats.completed + stats.active + stats.queued;
  stats.submitted = threads_first() ? submitted_.load() : stats.active + stats.queued;
  return stats;
}

}  // namespace poolproof::detail
