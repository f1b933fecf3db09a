// CheckedSync's mutexes and condition variable.
#pragma once

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/sync.hpp>

namespace poolproof::check {

template <class Base>
class Mutex : public Base {
  using Where = check::Where;

 public:
  void lock(Where where = Where::current()) {
    detail::may_block(where);
    Base::lock(where);
  }
};

/// A time-out may come at any step, however long it is, unless it lies beyond the clock's last
/// tick.
class ConditionVariable : checker::Condition {
  using Where = check::Where;
  using Clock = checker::Clock;
  using Lock = std::unique_lock<Mutex<checker::Mutex>>;
  template <class Duration>
  using Moment = std::chrono::time_point<Clock, Duration>;

 public:
  using Condition::notify_all;
  using Condition::notify_one;

  void wait(Lock& lock, Where where = Where::current()) { Condition::wait(lock, where); }

  template <std::invocable Ready>
  void wait(Lock& lock, Ready ready, Where where = Where::current()) {
    while (!ready()) wait(lock, where);
  }

  template <class Rep, class Period>
  std::cv_status wait_for(Lock& lock, std::chrono::duration<Rep, Period> duration,
                          Where where = Where::current()) {
    return wait_once(lock, end_after(duration, where), where);
  }

  template <class Rep, class Period, std::invocable Ready>
  bool wait_for(Lock& lock, std::chrono::duration<Rep, Period> duration, Ready ready,
                Where where = Where::current()) {
    return wait_while_unready(lock, end_after(duration, where), ready, where);
  }

  template <class Duration>
  std::cv_status wait_until(Lock& lock, Moment<Duration> moment, Where where = Where::current()) {
    return wait_once(lock, end_at(moment, where), where);
  }

  template <class Duration, std::invocable Ready>
  bool wait_until(Lock& lock, Moment<Duration> moment, Ready ready,
                  Where where = Where::current()) {
    return wait_while_unready(lock, end_at(moment, where), ready, where);
  }

 private:
  /// Any duration converts to this without overflow.
  using Rough = std::chrono::duration<double, Clock::period>;

  struct End {
    checker::Deadline deadline;
    std::int64_t epoch = 0;  ///< Where a time-out must leave the clock, if one tick is too little.
  };

  static End end_after(Rough duration, Where where) {
    // A real clock has always advanced, so even the longest duration of its own type overflows.
    require_in_range(duration >= Clock::duration::min() && duration < Clock::duration::max(),
                     where);
    return {checker::Deadline(duration)};
  }

  template <class Duration>
  static End end_at(Moment<Duration> moment, Where where) {
    const Rough rough = moment.time_since_epoch();
    require_in_range(rough >= Clock::duration::min() && rough <= Clock::duration::max(), where);
    if (rough >= Clock::tick * checker::detail::max_epoch)
      return {.epoch = checker::detail::max_epoch + 1};
    const Clock::time_point exact = std::chrono::ceil<Clock::duration>(moment);
    const Clock::time_point now = Clock::now();
    if (exact <= now) return {};
    const std::int64_t epoch = (exact.time_since_epoch() - Clock::duration(1)) / Clock::tick + 1;
    return {checker::Deadline(exact - now), exact - now > Clock::tick ? epoch : 0};
  }

  static void require_in_range(bool fits, Where where) {
    if (fits) return;
    note("starts a timed wait", where);
    checker::detail::fail("crash",
                          "The end of a wait overflows the clock. A real wait may return at once.");
  }

  std::cv_status wait_once(Lock& lock, End end, Where where) {
    if (end.epoch > checker::detail::max_epoch) {
      wait(lock, where);
      return std::cv_status::no_timeout;
    }
    const std::cv_status status = Condition::wait_until(lock, end.deadline, where);
    if (status == std::cv_status::timeout && end.epoch != 0)
      checker::detail::reach_epoch(end.epoch);
    return status;
  }

  template <class Ready>
  bool wait_while_unready(Lock& lock, End end, Ready& ready, Where where) {
    while (!ready()) {
      if (wait_once(lock, end, where) == std::cv_status::timeout) return static_cast<bool>(ready());
    }
    return true;
  }
};

}  // namespace poolproof::check
