// The checker's runtime with the pool's seam attached, and a view of the pool's fields.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ranges>
#include <source_location>
#include <span>

#include <poolproof/basic_thread_pool.hpp>
#include <poolproof/checker/runtime.hpp>

namespace poolproof::harness {

struct PoolRuntime : checker::Runtime {
  /// Tells the monitor, and shows an Observer a remark that note_in() reads.
  static void note(const detail::Note& note,
                   std::source_location where = std::source_location::current());
};

}  // namespace poolproof::harness

/// Nothing here is a step, and nothing here writes.
template <>
struct poolproof::detail::Inspector<poolproof::harness::PoolRuntime> {
  using R = harness::PoolRuntime;
  using Pool = Executor<R>;

  static const Pool& state_of(const BasicThreadPool<R>& pool) { return *pool.executor_; }

  static const auto& ctl(const Pool& pool) { return pool.ctl_; }
  static const auto& core(const Pool& pool) { return pool.core_; }
  static const auto& max(const Pool& pool) { return pool.max_; }
  static const auto& core_timeout(const Pool& pool) { return pool.core_timeout_; }
  static const auto& keep_alive(const Pool& pool) { return pool.keep_alive_; }
  static const auto& submitted(const Pool& pool) { return pool.submitted_; }
  static const auto& roster_size(const Pool& pool) { return pool.roster_size_; }
  static const auto& generation(const Pool& pool) { return pool.generation_; }
  static const auto& last_renewal(const Pool& pool) { return pool.last_renewal_; }
  static const auto& main_lock(const Pool& pool) { return pool.main_lock_; }
  static const auto& queue_lock(const Pool& pool) { return pool.queue_.mutex_; }
  static const auto& shelf_lock(const Pool& pool) { return pool.queue_.shelf_mutex_; }
  static const auto& not_empty(const Pool& pool) { return pool.queue_.not_empty_; }
  static const auto& changed(const Pool& pool) { return pool.queue_.changed_; }

  static auto queued(const Pool& pool) {
    using Part = std::span<const BasicTask<R>>;
    const auto& shelf = pool.queue_.shelf_.peek();
    const auto& rest = pool.queue_.state_.peek().tasks;
    return std::array{Part(shelf.begin(), shelf.end()), Part(rest.begin(), rest.end())} |
           std::views::join |
           std::views::filter([](const BasicTask<R>& slot) { return static_cast<bool>(slot); });
  }

  /// The pool's destructor ends the roster first, and may take steps after that.
  static const auto& workers(const Pool& pool) {
    static const Pool::Roster none;
    return (pool.roster_.is_alive() ? pool.roster_.peek() : none).workers;
  }

  static const auto& lock(const Worker<R>& worker) { return worker.lock.state_; }
  static const void* turn(const Worker<R>& worker) {
    return worker.place.turn ? &*worker.place.turn : nullptr;
  }
  static const auto& interrupt(const Worker<R>& worker) { return worker.interrupt.raised_; }

  static bool is_ready(const BasicFuture<R, void>& future) {
    const Completion<R>& completion = *future.promise_;
    return completion.state_.peek().stage >= Completion<R>::Stage::done;
  }
};
