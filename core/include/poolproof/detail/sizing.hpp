// Changing the sizes of a running pool, starting threads ahead of need, and Tomcat's thread
// renewal.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include <poolproof/detail/executor.hpp>

namespace poolproof::detail {

/// Repair [setter-race]. Upstream checks one setting against another and then writes, unlocked.
template <Runtime R>
auto Executor<R>::lock_sizes() -> std::optional<MainLock> {
  if (!has(Repair::locked_sizes)) return std::nullopt;
  return std::optional<MainLock>(std::in_place, main_lock_);
}

/// Says whether a worker started. Repair: a call that has changed the pool does not go on to throw.
template <Runtime R>
bool Executor<R>::add_worker_after_change(Limit limit) {
  try {
    return add_worker(nullptr, limit) == Answer::accepted;
  } catch (...) {
    if (!has(Repair::withdraw)) throw;
    report_caught();
    return false;
  }
}

template <Runtime R>
void Executor<R>::set_core_size(std::int64_t size) {
  check_not_negative("core", size);
  std::int64_t raise = 0;
  {
    const auto lock = lock_sizes();
    check_core_within_max(size, max_.load());
    raise = narrow(size) - core_.load();
    core_.store(narrow(size));
  }
  const bool surplus = count_of(ctl_.load()) > size;
  if (surplus) interrupt_idle_workers(Wake::all);
  // Repair [two-core-raises]. The surplus may be a later setter's, which left these workers to us.
  if (raise > 0 && (!surplus || has(Repair::locked_sizes))) {
    // [raise-core]
    std::int64_t wanted = (std::min)(raise, static_cast<std::int64_t>(queue_.size()));
    while (wanted-- > 0 && add_worker_after_change(Limit::core)) {
      if (queue_.empty()) break;
    }
  }
}

template <Runtime R>
void Executor<R>::set_max_size(std::int64_t size) {
  check_max(size);
  {
    const auto lock = lock_sizes();
    check_max_covers_core(size, core_.load());
    max_.store(narrow(size));
  }
  if (count_of(ctl_.load()) > size) interrupt_idle_workers(Wake::all);

  // Repair [raise-max]. As after an enqueue, the count is read before the submitted count. A task
  // that has yet to be queued is left to its submitter: to go on for its sake would be to replace
  // each worker that times out, without end.
  while (has(Repair::grow_on_raise)) {
    const std::int32_t count = count_of(ctl_.load());
    if (submitted_.load() <= count || queue_.empty()) break;
    if (!add_worker_after_change(Limit::max)) break;
  }
}

template <Runtime R>
void Executor<R>::set_keep_alive(Timeout keep_alive) {
  check_not_negative("keep_alive", keep_alive);
  bool shorter = false;
  {
    const auto lock = lock_sizes();
    if (!keep_alive.is_positive()) check_core_timeout(core_timeout_.load(), keep_alive);
    shorter = keep_alive < read(keep_alive_);
    keep_alive_.store(keep_alive.length().count());
  }
  if (shorter) interrupt_idle_workers(Wake::all);
}

template <Runtime R>
void Executor<R>::allow_core_timeout(bool allow) {
  {
    const auto lock = lock_sizes();
    if (allow) check_core_timeout(allow, read(keep_alive_));
    if (allow == core_timeout_.load()) return;
    core_timeout_.store(allow);
  }
  if (allow) interrupt_idle_workers(Wake::all);
}

template <Runtime R>
bool Executor<R>::prestart_core_thread() {
  const std::int32_t count = count_of(ctl_.load());
  return count < core_.load() && add_worker(nullptr, Limit::core) == Answer::accepted;
}

template <Runtime R>
std::int64_t Executor<R>::prestart_all_core_threads() {
  std::int64_t started = 0;
  try {
    start_core_threads(started);
  } catch (...) {
    if (started == 0 || !has(Repair::withdraw)) throw;
    report_caught();  // Repair: as in add_worker_after_change.
  }
  return started;
}

template <Runtime R>
void Executor<R>::start_core_threads(std::int64_t& started) {
  while (add_worker(nullptr, Limit::core, started) == Answer::accepted) ++started;
}

/// Tomcat's contextStopping.
template <Runtime R>
void Executor<R>::renew_threads() {
  if (!threads_first()) {
    throw std::logic_error("poolproof: renew_threads needs a threads-first variant");
  }
  generation_.fetch_add(1);  // Departure: Tomcat compares the times of day.
  if (has(Repair::plain_renewal)) {
    // Repair [renewal-race]. Waking the idle workers is all that Tomcat wants of the setter.
    interrupt_idle_workers(Wake::all);
    return;
  }
  const std::int32_t saved = core_.load();
  set_core_size(0);
  set_core_size(saved);
}

/// How long get_task waits. Tomcat's take() becomes a poll for a thread that is due for renewal.
template <Runtime R>
Timeout Executor<R>::idle_timeout(const Worker& worker, bool timed) {
  if (timed) return read(keep_alive_);
  if (!threads_first() || !is_stale(worker)) return Timeout::forever();
  const Timeout keep_alive = read(keep_alive_);
  // Repair [renewal-spin]. With no keep-alive, Tomcat polls without a pause until its turn comes.
  return has(Repair::plain_renewal) && !keep_alive.is_positive() ? read(renewal_delay_)
                                                                 : keep_alive;
}

template <Runtime R>
bool Executor<R>::is_stale(const Worker& worker) {
  return worker.generation < generation_.load();
}

/// Tomcat's stopCurrentThreadIfNeeded: one old thread may end in each renewal delay.
template <Runtime R>
bool Executor<R>::should_renew(const Worker& worker) {
  if (!is_stale(worker)) return false;
  std::int64_t last = last_renewal_.load();
  const std::int64_t now = std::chrono::nanoseconds(R::Clock::now().time_since_epoch()).count();
  if (last != never && now - last <= renewal_delay_.load()) return false;
  return last_renewal_.compare_exchange_strong(last, now + 1);
}

}  // namespace poolproof::detail
