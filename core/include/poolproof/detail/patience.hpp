// One time-out, spent over any number of waits.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <optional>

#include <poolproof/runtime.hpp>
#include <poolproof/timeout.hpp>

namespace poolproof::detail {

template <Runtime R>
class Patience {
 public:
  explicit Patience(Timeout timeout) : timeout_(timeout) {}

  /// Starts the clock. Otherwise the first wait does, so a call that never waits never reads it.
  void start() {
    if (!deadline_ && timeout_.is_positive() && !timeout_.is_forever()) {
      deadline_.emplace(R::deadline_after(timeout_.length()));
    }
  }

  [[nodiscard]] bool is_spent() const { return !timeout_.is_positive(); }

  /// Waits once, unless the time is spent. Like any wait, it may return for no reason.
  template <class Lock>
  void wait(typename R::Condition& condition, Lock& lock) {
    start();
    if (is_spent()) return;
    if (looks_ < R::looks_before_sleep) {
      ++looks_;
      lock.unlock();
      R::pause();
      lock.lock();
    } else if (timeout_.is_forever()) {
      condition.wait(lock);
    } else if (condition.wait_until(lock, *deadline_) == std::cv_status::timeout) {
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
  Timeout timeout_;
  std::optional<typename R::Deadline> deadline_;
  std::int64_t looks_ = 0;
};

}  // namespace poolproof::detail
