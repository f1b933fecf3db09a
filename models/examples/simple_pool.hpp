// The pool that everybody writes first, with three classic faults that can each be switched on.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include <poolproof/sync.hpp>

enum class Fault { none, stop_outside_lock, accepts_after_stop, idle_ignores_running };

template <class Sync = poolproof::RealSync, Fault fault = Fault::none>
class SimplePool {
 public:
  explicit SimplePool(int threads) {
    for (int i = 0; i < threads; ++i) workers_.emplace_back([this] { work(); });
  }

  bool execute(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (fault != Fault::accepts_after_stop && stopping_) return false;
    tasks_->push_back(std::move(task));
    has_work_.notify_one();
    return true;
  }

  void shutdown() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (fault != Fault::stop_outside_lock) lock.lock();
    stopping_ = true;
    has_work_.notify_all();
  }

  void join() {
    for (auto& worker : workers_) worker.join();
  }

  void await_idle() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] {
      return tasks_->empty() && (fault == Fault::idle_ignores_running || *running_ == 0);
    });
  }

 private:
  void work() {
    for (std::unique_lock lock(mutex_);;) {
      has_work_.wait(lock, [this] { return !tasks_->empty() || stopping_; });
      if (tasks_->empty()) return;
      const std::function<void()> task = std::move(tasks_->front());
      tasks_->pop_front();
      ++*running_;
      lock.unlock();
      task();
      lock.lock();
      if (--*running_ == 0) idle_.notify_all();
    }
  }

  Sync::mutex mutex_;
  Sync::condition_variable has_work_;
  Sync::condition_variable idle_;
  Sync::template guarded<std::deque<std::function<void()>>> tasks_{mutex_};
  Sync::template guarded<int> running_{mutex_};
  Sync::template atomic<bool> stopping_{false};
  std::vector<typename Sync::thread> workers_;
};
