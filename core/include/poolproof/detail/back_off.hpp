// Short waits for real threads, which cost less than going to sleep and being woken.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#ifdef __linux__
#include <sched.h>
#endif

namespace poolproof::detail {

/// Keeps the processor for about `length`, and touches no shared memory.
inline void spin_for(std::chrono::nanoseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < end) {
  }
}

/// A std::unique_lock that tries a few times, with growing pauses, before it blocks. During a pause
/// the holder takes the mutex many times over without its cache line changing hands.
template <class Mutex>
class BackOffLock : public std::unique_lock<Mutex> {
 public:
  explicit BackOffLock(Mutex& mutex) : std::unique_lock<Mutex>(locked(mutex), std::adopt_lock) {}

  void lock() { *this = BackOffLock(*this->mutex()); }

 private:
  static constexpr std::chrono::microseconds first_pause{4};
  static constexpr std::chrono::microseconds last_pause{16};

  static Mutex& locked(Mutex& mutex) {
    if (!mutex.try_lock()) back_off(mutex);
    return mutex;
  }

  [[gnu::noinline]] static void back_off(Mutex& mutex) {
    for (auto pause = first_pause; pause <= last_pause; pause *= 2) {
      spin_for(pause);
      if (mutex.try_lock()) return;
    }
    mutex.lock();
  }
};

/// A std::condition_variable that tells a thread where it was woken from. If that was its own
/// processor, the waker cannot run while this thread spins, so a pause would only hold both up.
/// It is a hint, which orders nothing.
class WakerCondition {
 public:
  void notify_one() {
    sign();
    real_.notify_one();
  }
  void notify_all() {
    sign();
    real_.notify_all();
  }

  void wait(std::unique_lock<std::mutex>& lock) {
    real_.wait(lock);
    compare();
  }
  std::cv_status wait_until(std::unique_lock<std::mutex>& lock,
                            std::chrono::steady_clock::time_point deadline) {
    const std::cv_status status = real_.wait_until(lock, deadline);
    compare();
    return status;
  }

  /// Whether this thread's last waker did.
  static bool shares_a_processor() { return shares(); }

 private:
  static constexpr int unknown = -1;

  static int processor() {
#ifdef __linux__
    return sched_getcpu();
#else
    return unknown;
#endif
  }

  static bool& shares() {
    thread_local bool answer = false;
    return answer;
  }

  void sign() {
    const int here = processor();
    if (waker_.load(std::memory_order_relaxed) == here) return;
    waker_.store(here, std::memory_order_relaxed);
  }

  void compare() {
    const int waker = waker_.load(std::memory_order_relaxed);
    shares() = waker != unknown && waker == processor();
  }

  std::condition_variable real_;
  std::atomic<int> waker_{0};
};

}  // namespace poolproof::detail
