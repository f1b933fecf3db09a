// One time-out, spent over any number of waits.
#pragma once

#include <condition_variable>
#include <cstdint>

#include <poolproof/runtime.hpp>
#include <poolproof/timeout.hpp>

namespace poolproof::detail {

/// How long a call of the pool may wait. Whoever gives a token has a request wake the waiter.
template <Runtime R>
struct Wait {
  Wait() = default;
  Wait(Timeout its_time) : time(its_time) {}  // NOLINT(*-explicit-*)

  [[nodiscard]] bool is_stopped() const { return stop != nullptr && stop->stop_requested(); }

  Timeout time;
  const typename R::StopToken* stop = nullptr;
};

template <Runtime R>
class Patience {
 public:
  explicit Patience(Timeout timeout) : timeout_(timeout) {}

  /// Starts the clock. Otherwise the first wait does, so a call that never waits never reads it.
  void start() {
    if (!has_deadline_ && timeout_.is_positive() && !timeout_.is_forever()) {
      deadline_ = R::deadline_after(timeout_.length());
      has_deadline_ = true;
    }
  }

  [[nodiscard]] bool is_spent() const { return !timeout_.is_positive(); }

  /// Waits once, unless the time is spent. Like any wait, it may return for no reason.
  template <class Lock>
  void wait(typename R::Condition& condition, Lock& lock) {
    wait_at_most(Timeout::forever(), condition, lock);
  }

  /// The same, with a wake-up after `nap` that looks spurious. It can put the time-out off by as
  /// much.
  template <class Lock>
  void wait_at_most(Timeout nap, typename R::Condition& condition, Lock& lock) {
    start();
    if (is_spent()) return;
    if (looks_ < R::looks_before_sleep && may_look()) {
      ++looks_;
      lock.unlock();
      R::pause();
      lock.lock();
    } else if (nap < timeout_) {
      condition.wait_until(lock, R::deadline_after(nap.length()));
    } else if (!has_deadline_) {
      condition.wait(lock);
    } else if (condition.wait_until(lock, deadline_) == std::cv_status::timeout) {
      timeout_ = {};
    }
  }

  /// Waits until `ready()`, and returns false if the time is spent first.
  template <class Lock, class Predicate>
  bool wait(typename R::Condition& condition, Lock& lock, Predicate ready) {
    while (!ready()) {
      if (is_spent()) return false;
      wait(condition, lock);
    }
    return true;
  }

 private:
  static bool may_look() {
    if constexpr (requires { R::may_look(); }) return R::may_look();
    return true;
  }

  Timeout timeout_;
  typename R::Deadline deadline_{};  ///< In a std::optional, g++ warns that it may be unset.
  bool has_deadline_ = false;
  std::int64_t looks_ = 0;
};

}  // namespace poolproof::detail
