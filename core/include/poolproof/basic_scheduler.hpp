// Delayed and periodic tasks, over any runtime. Programs use Scheduler, from scheduler.hpp.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>

#include <poolproof/basic_thread_pool.hpp>
#include <poolproof/detail/repeated.hpp>
#include <poolproof/detail/timetable.hpp>

namespace poolproof {

/// Hands each task to a pool when it is due, from one thread of its own. Every function may be
/// called from any thread, also from a scheduled task. No task starts before its time, and those
/// due at one time are handed over in the order in which they were scheduled.
/// @check{Scheduled.TasksRunAsTheModelSays}
/// @check{Jvm.AgreesWithTheScheduledExecutor}
///
/// Cancelling a future frees its entry and destroys its callable before `cancel` returns, or, if
/// the task is running, when that run ends.
/// @check{CheckedScheduler.ACancelRacesWithTheRun}
/// @check{Scheduling.CancellingFreesTheEntryAtOnce}
///
/// If the pool refuses or drops a task, its future is dropped. A periodic task only misses that
/// run, unless the pool is shut down. The pool may be destroyed before the scheduler.
/// @check{Scheduling.APeriodicTaskOutlivesARefusal}
/// @check{CheckedScheduler.ThePoolMayStopFirst}
template <Runtime R>
class BasicScheduler {
 public:
  template <class T>
  using Future = BasicFuture<R, T>;
  template <class F>
  using Result = detail::ResultOf<R, std::decay_t<F>>;

  /// Starts the thread that keeps time.
  /// @check{CheckedScheduler.AnEarlierTaskWakesTheTimer}
  explicit BasicScheduler(BasicThreadPool<R>& pool) : table_(new Timetable(pool)) {
    origin_.settle();
    table_->timer = typename R::Thread([table = table_] {
      R::name_this_thread("scheduler");
      table->keep_time();
    });
  }

  BasicScheduler(const BasicScheduler&) = delete;
  BasicScheduler& operator=(const BasicScheduler&) = delete;

  /// Calls shutdown_now(), and waits for the runs in progress on other threads. So a scheduled task
  /// may destroy its scheduler.
  /// @check{CheckedScheduler.TheDestructorWaitsForARun}
  /// @check{CheckedScheduler.ATaskMayDestroyItsScheduler}
  ~BasicScheduler() {
    if (origin_.is_inherited()) {
      table_->owners.up();  // The state is never freed: the parent's threads may hold its lock.
      return;
    }
    [[maybe_unused]] const typename detail::Process<R>::Uncancellable uncancellable;
    table_->close(detail::Closing::all);
    table_->await_others();
    auto& timer = table_->timer;
    timer.get_id() == R::this_thread() ? timer.detach() : timer.join();
  }

  /// Runs the task once, after the delay. It throws RejectedExecution after shutdown().
  /// @check{CheckedScheduler.SchedulingRacesWithShutdownNow}
  /// @check{Scheduling.NoTaskStartsBeforeItsTime}
  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<Result<F>> schedule_after(Timeout delay, F&& callable, TaskOptions options = {}) {
    return add<detail::Packaged, Result<F>>(std::forward<F>(callable), {after(delay)}, options);
  }

  /// The same at a time. One on another clock than the steady one is turned into a delay now, so
  /// setting that clock later changes nothing.
  /// @check{CheckedScheduler.AnEarlierTaskWakesTheTimer}
  /// @check{Scheduling.NoTaskStartsBeforeItsTime}
  template <class Clock, class Duration, class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<Result<F>> schedule_at(std::chrono::time_point<Clock, Duration> moment, F&& callable,
                                TaskOptions options = {}) {
    return add<detail::Packaged, Result<F>>(std::forward<F>(callable), {at(moment)}, options);
  }

  /// Runs the task after `delay`, then at `delay + period`, `delay + 2 * period` and so on. A run
  /// never overlaps the last, and all that the last did happens before it. Late runs follow one
  /// another until the series has caught up.
  /// @check{CheckedScheduler.APeriodicTaskNeverOverlapsItself}
  ///
  /// The future is ready when the series ends: with the exception of a run that throws, when a run
  /// returns Repeat::stop, or dropped. `period` must be positive.
  /// @check{Scheduling.ASeriesEndsByAnExceptionOrByItsOwnWish}
  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<void> schedule_at_fixed_rate(Timeout delay, Timeout period, F&& callable,
                                      TaskOptions options = {}) {
    return add<detail::Repeated, void>(std::forward<F>(callable),
                                       {after(delay), detail::Pace::fixed_rate, checked(period)},
                                       options);
  }

  /// The same, but each run starts `period` after the last one ended.
  /// @check{Scheduled.TasksRunAsTheModelSays}
  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<void> schedule_with_fixed_delay(Timeout delay, Timeout period, F&& callable,
                                         TaskOptions options = {}) {
    return add<detail::Repeated, void>(std::forward<F>(callable),
                                       {after(delay), detail::Pace::fixed_delay, checked(period)},
                                       options);
  }

  /// Refuses new tasks and ends each series as `shut_down`, after the run in progress if there is
  /// one. Tasks that run once still do, when they are due. It does not wait, nor touch the pool.
  /// @check{CheckedScheduler.ShutdownEndsASeriesAndKeepsADelayedTask}
  void shutdown() { close(detail::Closing::periodic); }

  /// Also drops the tasks that run once and have not started, and asks running tasks to stop.
  /// @check{Scheduling.ShutdownNowDropsWhatWaitsAndStopsWhatRuns}
  void shutdown_now() { close(detail::Closing::all); }

  /// Says whether, in time, the scheduler was shut down and had no task left. In a scheduled task,
  /// a wait with no time limit throws std::system_error, as the pool's does.
  /// @check{Scheduling.ATaskCannotAwaitItsScheduler}
  bool await_termination(const BasicWaitLimit<R>& limit = Timeout::forever()) {
    if (origin_.is_inherited()) return true;
    if (limit.time.is_forever() && table_->is_in_a_task()) {
      throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                              "poolproof: a scheduled task awaits its own scheduler");
    }
    return table_->await_termination(limit);
  }

  [[nodiscard]] bool is_shutdown() const { return origin_.is_inherited() || table_->is_closed(); }

  /// The tasks that are waiting for their time, queued in the pool, or running.
  /// @check{Scheduled.TasksRunAsTheModelSays}
  [[nodiscard]] std::int64_t size() const {
    return origin_.is_inherited() ? 0 : static_cast<std::int64_t>(table_->size());
  }

 private:
  friend struct detail::Inspector<R>;
  using Timetable = detail::Timetable<R>;
  using Moment = typename Timetable::Moment;

  static Moment after(Timeout delay) {
    return detail::Cadence<R>::later(R::Clock::now(), (std::max)(delay, Timeout()));
  }

  template <class Clock, class Duration>
  static Moment at(std::chrono::time_point<Clock, Duration> moment) {
    const Timeout left = detail::time_left(moment);
    if constexpr (std::is_same_v<Clock, typename R::Clock>) {
      const bool in_range = !left.is_forever() && left > std::chrono::years(-100);
      if (in_range) return std::chrono::ceil<typename Moment::duration>(moment);
    }
    return after(left);
  }

  static Timeout checked(Timeout period) {
    if (period.is_positive()) return period;
    detail::refuse_value("period", std::to_string(period.length().count()) + " ns",
                         "it must be positive");
  }

  template <template <class, class> class Wrapper, class T, class F>
  Future<T> add(F&& callable, detail::Cadence<R> cadence, TaskOptions options) {
    if (origin_.is_inherited()) {
      throw RejectedExecution("poolproof: this is a child of fork, and the timer is in the parent");
    }
    detail::Shared promise(new detail::Promise<R, T>);
    // The task may run, and destroy this object, before the call returns.
    const detail::Shared<Timetable> table = table_;
    table->add(Wrapper<R, std::decay_t<F>>(std::forward<F>(callable), promise), *promise, cadence,
               options);
    return Future<T>(std::move(promise));
  }

  void close(detail::Closing closing) {
    if (origin_.is_inherited()) return;
    const detail::Shared<Timetable> table = table_;  // A continuation may destroy this object.
    table->close(closing);
  }

  typename detail::Process<R>::Origin origin_;
  detail::Shared<Timetable> table_;
};

}  // namespace poolproof
