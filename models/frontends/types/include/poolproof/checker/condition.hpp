// std::condition_variable under the checker.
#pragma once

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <cstdint>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/time.hpp>

namespace poolproof::checker {

/// As std::condition_variable, with any lock on a Mutex or a RecursiveMutex. A wait gives up a
/// recursive mutex wholly. A time-out may come at any step, however long it is, unless it lies
/// beyond the clock's last tick.
class Condition : detail::Object {
  using Where = detail::Where;
  template <Client client, class Duration>
  using Moment = std::chrono::time_point<BasicClock<client>, Duration>;

 public:
  Condition() = default;

  void notify_one(Where where = Where::current()) {
    detail::step(Action::notify_one, cell(), 0, 0, where);
  }
  void notify_all(Where where = Where::current()) {
    detail::step(Action::notify_all, cell(), 0, 0, where);
  }

  template <class L>
  void wait(L& lock, Where where = Where::current()) {
    sleep(lock.mutex(), detail::Patience::endless, where);
  }

  template <class L, std::invocable Ready>
  void wait(L& lock, Ready ready, Where where = Where::current()) {
    while (!ready()) wait(lock, where);
  }

  template <class L>
  std::cv_status wait_until(L& lock, Deadline deadline, Where where = Where::current()) {
    if (!deadline.passed()) return sleep(lock.mutex(), detail::Patience::timed, where);
    overdue(lock.mutex(), where);
    return std::cv_status::timeout;
  }

  template <class L, std::invocable Ready>
  bool wait_until(L& lock, Deadline deadline, Ready ready, Where where = Where::current()) {
    return wait_while_unready(lock, {deadline}, ready, where);
  }

  template <class L, class Rep, class Period>
  std::cv_status wait_for(L& lock, std::chrono::duration<Rep, Period> duration,
                          Where where = Where::current()) {
    return wait_once(lock, end_after(duration, where), where);
  }

  template <class L, class Rep, class Period, std::invocable Ready>
  bool wait_for(L& lock, std::chrono::duration<Rep, Period> duration, Ready ready,
                Where where = Where::current()) {
    return wait_while_unready(lock, end_after(duration, where), ready, where);
  }

  template <class L, Client client, class Duration>
  std::cv_status wait_until(L& lock, Moment<client, Duration> moment,
                            Where where = Where::current()) {
    return wait_once(lock, end_at(moment, where), where);
  }

  template <class L, Client client, class Duration, std::invocable Ready>
  bool wait_until(L& lock, Moment<client, Duration> moment, Ready ready,
                  Where where = Where::current()) {
    return wait_while_unready(lock, end_at(moment, where), ready, where);
  }

 private:
  /// Any duration converts to this without overflow.
  using Rough = std::chrono::duration<double, Clock::period>;

  struct End {
    Deadline deadline;
    std::int64_t epoch = 0;  ///< Where a time-out must leave the clock, if one tick is too little.
  };

  static End end_after(Rough duration, Where where) {
    // A real clock has always advanced, so even the longest duration of its own type overflows.
    require_in_range(duration >= Clock::duration::min() && duration < Clock::duration::max(),
                     where);
    return {Deadline(duration)};
  }

  template <Client client, class Duration>
  static End end_at(Moment<client, Duration> moment, Where where) {
    const Rough rough = moment.time_since_epoch();
    require_in_range(rough >= Clock::duration::min() && rough <= Clock::duration::max(), where);
    if (rough >= Clock::tick * detail::max_epoch) return {.epoch = detail::max_epoch + 1};
    const Clock::time_point exact(std::chrono::ceil<Clock::duration>(moment.time_since_epoch()));
    const Clock::time_point now = Clock::now();
    if (exact <= now) return {};
    const std::int64_t epoch = (exact.time_since_epoch() - Clock::duration(1)) / Clock::tick + 1;
    return {Deadline(exact - now), exact - now > Clock::tick ? epoch : 0};
  }

  static void require_in_range(bool fits, Where where) {
    if (fits) return;
    detail::note("starts a timed wait", where);
    detail::fail("crash", "The end of a wait overflows the clock. A real wait may return at once.");
  }

  template <class L>
  std::cv_status wait_once(L& lock, End end, Where where) {
    if (end.epoch > detail::max_epoch) {
      wait(lock, where);
      return std::cv_status::no_timeout;
    }
    const std::cv_status status = wait_until(lock, end.deadline, where);
    if (status == std::cv_status::timeout && end.epoch != 0) detail::reach_epoch(end.epoch);
    return status;
  }

  template <class L, class Ready>
  bool wait_while_unready(L& lock, End end, Ready& ready, Where where) {
    while (!ready()) {
      if (wait_once(lock, end, where) == std::cv_status::timeout) return static_cast<bool>(ready());
    }
    return true;
  }

  /// Gives up the mutex and takes it again. It never sleeps, but may take a notification meanwhile.
  void overdue(const void* mutex, Where where) {
    const auto* const its_cell = static_cast<const detail::Cell*>(mutex);
    detail::step(Action::unlock, its_cell, detail::word_of(cell()), 0, where);
    detail::step(Action::lock, its_cell, detail::word_of(cell()), 0, where);
  }

  std::cv_status sleep(const void* mutex, detail::Patience patience, Where where) {
    const auto timed_out = detail::step(Action::wait, cell(), detail::word_of(mutex),
                                        static_cast<std::uint64_t>(patience), where);
    return timed_out != 0 ? std::cv_status::timeout : std::cv_status::no_timeout;
  }
};

}  // namespace poolproof::checker
