// A gate that opens once. It has a lost wake-up, which docs/tutorial.md finds and repairs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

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
  std::mutex mutex_;
  std::condition_variable opened_;
  std::atomic<bool> open_{false};
};
