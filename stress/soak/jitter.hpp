// The runtime of real threads, with random delays before its atomic operations and its locks.
//
// Its own shared data is relaxed, so that it gives ThreadSanitizer no order that the pool lacks.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <optional>

#include <poolproof/real_runtime.hpp>

#include "pool/play/judge.hpp"

namespace poolproof::soak {

/// SplitMix64. The standard distributions differ between libraries, and a seed must not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  int below(int count) { return static_cast<int>(next() % static_cast<std::uint64_t>(count)); }
  bool one_in(int odds) { return below(odds) == 0; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(static_cast<int>(choices.size()))];
  }

 private:
  std::uint64_t state_;
};

/// From now on about one jitter() in `odds` yields, spins or naps.
void set_jitter(std::uint64_t seed, int odds);
void jitter();

/// Like at_rest(), but a thread that naps is not at rest.
void when_calm(const std::function<void()>& look);

/// No time-out fires, and the pool's clock stands still, until thaw_time().
void freeze_time();

/// Each time-out that was held back fires soon, at a random moment. Says if there was one.
bool thaw_time();

/// Returns once the threads are at rest and no time-out is pending.
void await_time_outs();

struct JitterRuntime : RealRuntime {
  template <class T>
  class Atomic {
   public:
    Atomic(T value = {}) : value_(value) {}  // NOLINT(*-explicit-*): as std::atomic

    [[nodiscard]] T load() const { return jitter(), value_.load(); }
    void store(T value) { jitter(), value_.store(value); }
    T exchange(T value) { return jitter(), value_.exchange(value); }
    T fetch_add(T change) { return jitter(), value_.fetch_add(change); }
    T fetch_sub(T change) { return jitter(), value_.fetch_sub(change); }
    bool compare_exchange_strong(T& expected, T value) {
      return jitter(), value_.compare_exchange_strong(expected, value);
    }

   private:
    std::atomic<T> value_;
  };

  template <class M>
  class Lock : public RealRuntime::Lock<M> {
   public:
    explicit Lock(M& mutex) : RealRuntime::Lock<M>((jitter(), mutex)) {}
    void lock() { jitter(), RealRuntime::Lock<M>::lock(); }
  };

  class Condition {
   public:
    void wait(std::unique_lock<std::mutex>& lock) { real_.wait(lock); }
    std::cv_status wait_until(std::unique_lock<std::mutex>& lock, Deadline deadline);
    void notify_one() { jitter(), real_.notify_one(); }
    void notify_all() { jitter(), real_.notify_all(); }

   private:
    std::condition_variable real_;
  };

  struct Clock {
    static Deadline now();
  };

  /// Tells the judge of a drop, or of a thread that failed to start.
  static void note(const detail::Note& note);

  static inline std::atomic<scenario::Judge*> judge;                 ///< That of the round.
  static inline thread_local std::optional<std::size_t> submitting;  ///< This thread's task.
};

static_assert(Runtime<JitterRuntime>);

}  // namespace poolproof::soak
