// A view of the pool's fields, on any runtime whose atomics and guarded data have a peek().
#pragma once

#include <array>
#include <ranges>
#include <span>
#include <utility>

#include <poolproof/basic_thread_pool.hpp>

#include "pool/harness/observation.hpp"

/// Nothing here is a step, and nothing here writes.
template <class R>
  requires R::can_peek
struct poolproof::detail::Inspector<R> {
  using Pool = Executor<R>;

  static const Pool& state_of(const BasicThreadPool<R>& pool) { return *pool.executor_; }

  static const auto& ctl(const Pool& pool) { return pool.ctl_; }
  static const auto& core(const Pool& pool) { return pool.core_; }
  static const auto& max(const Pool& pool) { return pool.max_; }
  static const auto& core_timeout(const Pool& pool) { return pool.core_timeout_; }
  static const auto& submitted(const Pool& pool) { return pool.submitted_; }

  static auto queued(const Pool& pool) {
    using Part = std::span<const BasicTask<R>>;
    const auto& shelf = pool.queue_.shelf_.peek();
    const auto& rest = pool.queue_.state_.peek().tasks;
    return std::array{Part(shelf.begin(), shelf.end()), Part(rest.begin(), rest.end())} |
           std::views::join |
           std::views::filter([](const BasicTask<R>& slot) { return static_cast<bool>(slot); });
  }

  /// Which field `object` is, and whose if it is a worker's.
  static std::pair<harness::Field, const void*> find(const Pool& pool, const void* object) {
    using enum harness::Field;
    const std::initializer_list<std::pair<const void*, harness::Field>> fields{
        {&pool.ctl_, ctl},
        {&pool.core_, core},
        {&pool.max_, max},
        {&pool.core_timeout_, core_timeout},
        {&pool.keep_alive_, keep_alive},
        {&pool.submitted_, submitted},
        {&pool.roster_size_, roster_size},
        {&pool.generation_, generation},
        {&pool.last_renewal_, last_renewal},
        {&pool.renewal_delay_, renewal_delay},
        {&pool.rejection_, rejection},
        {&pool.stop_lock_, stop_lock},
        {&pool.main_lock_, main_lock},
        {&pool.queue_.mutex_, queue_lock},
        {&pool.queue_.shelf_mutex_, queue_lock},
        {&pool.queue_.not_empty_, not_empty},
        {&pool.queue_.changed_, changed}};
    for (const auto& [address, field] : fields) {
      if (address == object) return {field, nullptr};
    }
    // The pool's destructor ends the roster first, and may take steps after that.
    if (!pool.roster_.is_alive()) return {};
    for (const auto* worker : pool.roster_.peek().workers) {
      if (&worker->lock.state_ == object) return {worker_lock, worker};
      if (&worker->interrupt.raised_ == object) return {worker_interrupt, worker};
      if (&worker->completed == object) return {completed, nullptr};
      if (worker->place.turn && &*worker->place.turn == object) return {not_empty, nullptr};
    }
    return {};
  }

  static bool is_ready(const BasicFuture<R, void>& future) {
    const Completion<R>& completion = *future.promise_;
    return completion.state_.peek().stage >= Completion<R>::Stage::done;
  }
};
