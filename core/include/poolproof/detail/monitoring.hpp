// Upstream's getters, read in one pass, and the totals.
#pragma once

#include <algorithm>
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

/// A thread may retire before its starter has counted it, and the pool may terminate before the
/// last threads have counted themselves out.
template <Runtime R>
Metrics Executor<R>::metrics() const
  requires Counting<R>
{
  const bool has_no_worker = at_least(ctl_.load(), RunState::tidying);
  const std::int64_t started = counters_.threads_started.read();
  const std::int64_t retired = has_no_worker ? started : counters_.threads_retired.read();
  return {.refused = counters_.refused.read(),
          .run_by_caller = counters_.run_by_caller.read(),
          .evicted = counters_.evicted.read(),
          .cancelled = counters_.cancelled.read(),
          .failed = counters_.failed.read(),
          .threads_started = started,
          .threads_retired = (std::min)(started, retired)};
}

}  // namespace poolproof::detail
