// A pool that offers all that an adapter can, with faults to switch on.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <poolproof/check_pool.hpp>

namespace poolproof {

enum class Flaw : std::uint8_t {
  none,
  future_is_ready_early,
  future_loses_exception,
  future_of_dropped_task_hangs,
  cancel_leaves_task,
  cancel_claims_running_task,
  dropping_wakes_nobody,
  shutdown_now_counts_low,
  shutdown_now_counts_high,
  growing_starts_nobody,
  queue_is_short,
  queue_is_long,
  room_wakes_nobody,
};

/// Set before a search. It is no template parameter, so that the pool is compiled once.
inline Flaw flaw = Flaw::none;
inline bool waits_for_room = false;

template <class Sync>
class BasicFullPool {
  using Job = std::function<void()>;
  using Lock = std::unique_lock<typename Sync::mutex>;
  enum class Stage : std::uint8_t { queued, running, ended, dropped };

  struct Entry {
    Job job;
    Stage stage = Stage::queued;
    std::exception_ptr error;
  };

 public:
  static constexpr bool survives_exceptions = true;
  static constexpr check::Offers offers{.futures = true,
                                        .cancel = true,
                                        .shutdown_now = true,
                                        .resize = true,
                                        .when_full = check::WhenFull::refuses,
                                        .hand_off = true};

  struct Future {
    BasicFullPool* pool;
    Entry* entry;
    void get() const { pool->await(*entry); }
  };

  explicit BasicFullPool(int threads, int capacity = 1000) : capacity_(capacity) {
    if (flaw == Flaw::queue_is_short) --capacity_;
    if (flaw == Flaw::queue_is_long) ++capacity_;
    grow(threads);
  }

  bool execute(Job job) { return submit(std::move(job)).has_value(); }

  std::optional<Future> submit(Job job) {
    Lock lock(mutex_);
    if (waits_for_room) has_room_.wait(lock, [this] { return stopping_ || !is_full(); });
    if (stopping_ || is_full()) return std::nullopt;
    queue_.push_back(&entries_.emplace_back(Entry{std::move(job)}));
    has_work_.notify_all();
    return Future{this, queue_.back()};
  }

  bool cancel(Future future) {
    const Lock lock(mutex_);
    if (flaw == Flaw::cancel_leaves_task) return future.entry->stage == Stage::queued;
    if (std::erase(queue_, future.entry) == 0) return flaw == Flaw::cancel_claims_running_task;
    drop(*future.entry);
    return true;
  }

  void shutdown() {
    const Lock lock(mutex_);
    stop();
  }

  std::size_t shutdown_now() {
    const Lock lock(mutex_);
    stop();
    const std::vector<Entry*> unrun = std::exchange(queue_, {});
    for (Entry* entry : unrun) drop(*entry);
    if (flaw == Flaw::shutdown_now_counts_low) return 0;
    return unrun.size() + (flaw == Flaw::shutdown_now_counts_high ? 1 : 0);
  }

  void resize(int threads) {
    const Lock lock(mutex_);
    if (stopping_ || flaw == Flaw::growing_starts_nobody) return;
    grow(threads);
    has_work_.notify_all();
  }

  void await_idle() {
    Lock lock(mutex_);
    settled_.wait(lock, [this] { return queue_.empty() && running_ == 0; });
  }

  void join() {
    for (auto& worker : workers_) worker.join();
  }

 private:
  [[nodiscard]] bool is_full() const {
    return std::ssize(queue_) >= (capacity_ == 0 ? size_ - running_ : capacity_);
  }

  void grow(int threads) {
    size_ = threads;
    while (std::ssize(workers_) < threads) workers_.emplace_back([this] { work(); });
  }

  void stop() {
    stopping_ = true;
    has_work_.notify_all();
    has_room_.notify_all();
  }

  void drop(Entry& entry) {
    if (flaw != Flaw::future_of_dropped_task_hangs) entry.stage = Stage::dropped;
    if (flaw != Flaw::dropping_wakes_nobody) settled_.notify_all();
    has_work_.notify_all();
    has_room_.notify_all();
  }

  void await(const Entry& entry) {
    const Stage least = flaw == Flaw::future_is_ready_early ? Stage::running : Stage::ended;
    Lock lock(mutex_);
    settled_.wait(lock, [&] { return entry.stage >= least; });
    if (entry.stage == Stage::dropped) throw std::logic_error("dropped");
    if (entry.error && flaw != Flaw::future_loses_exception) std::rethrow_exception(entry.error);
  }

  void work() {
    for (Lock lock(mutex_);;) {
      has_work_.wait(lock, [this] { return queue_.empty() ? stopping_ : running_ < size_; });
      if (queue_.empty()) return;
      Entry& entry = *queue_.front();
      queue_.erase(queue_.begin());
      if (flaw != Flaw::room_wakes_nobody) has_room_.notify_all();
      run(entry, lock);
      has_work_.notify_all();
      settled_.notify_all();
    }
  }

  void run(Entry& entry, Lock& lock) {
    entry.stage = Stage::running;
    ++running_;
    lock.unlock();
    try {
      entry.job();
    } catch (...) {
      entry.error = std::current_exception();
    }
    lock.lock();
    entry.stage = Stage::ended;
    --running_;
  }

  typename Sync::mutex mutex_;
  typename Sync::condition_variable has_work_;
  typename Sync::condition_variable has_room_;
  typename Sync::condition_variable settled_;
  std::deque<Entry> entries_;
  std::vector<Entry*> queue_;
  std::vector<typename Sync::thread> workers_;
  int capacity_;
  int size_ = 0;
  int running_ = 0;
  bool stopping_ = false;
};

using FullPool = BasicFullPool<CheckedSync>;

}  // namespace poolproof
