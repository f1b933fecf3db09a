// A gate that opens once. It has a lost wake-up, which docs/tutorial.md finds and repairs.
#pragma once

#include <mutex>

#include <poolproof/sync.hpp>

template <class Sync = poolproof::RealSync>
class Gate {
 public:
  void open() {
    open_ = true;
    opened_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return open_.load(); });
  }

 private:
  Sync::mutex mutex_;
  Sync::condition_variable opened_;
  Sync::template atomic<bool> open_{false};
};
