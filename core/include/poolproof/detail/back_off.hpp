// Short waits for real threads, which cost less than going to sleep and being woken.
#pragma once

#include <chrono>
#include <mutex>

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
  explicit BackOffLock(Mutex& mutex) : std::unique_lock<Mutex>(mutex, std::defer_lock) { lock(); }

  void lock() {
    if (!this->try_lock()) back_off();
  }

 private:
  static constexpr std::chrono::microseconds first_pause{4};
  static constexpr std::chrono::microseconds last_pause{16};

  [[gnu::noinline]] void back_off() {
    for (auto pause = first_pause; pause <= last_pause; pause *= 2) {
      spin_for(pause);
      if (this->try_lock()) return;
    }
    std::unique_lock<Mutex>::lock();
  }
};

}  // namespace poolproof::detail
