// The result of a submitted task.
#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <type_traits>
#include <utility>

#include <poolproof/detail/promise.hpp>

namespace poolproof {

template <Runtime R>
class BasicThreadPool;
template <Runtime R, class T>
class BasicSharedFuture;

namespace detail {

struct Futures;

/// In a type so wide that no two times overflow it.
template <class Clock, class Duration>
Timeout time_left(std::chrono::time_point<Clock, Duration> moment) {
  using Wide = std::chrono::duration<long double, std::nano>;
  return Wide(moment.time_since_epoch()) - Wide(Clock::now().time_since_epoch());
}

}  // namespace detail

/// What cancel() does to a task that is already running.
enum class Cancel : std::uint8_t { request_stop, let_finish };

/// A future always becomes ready: with a value, the task's exception, or the reason that the task
/// was dropped. Copies share one result, and may be used from any thread, also after the pool has
/// gone. Destroying a future neither waits nor cancels. All that the task did happens before a
/// return from get() with its result.
/// @check{dropped-while-awaited} @check{Lifetime.AFutureOutlivesItsPool}
/// @check{CheckedPool.WaitForIsTrueOnlyAfterTheTasksWrites}
template <Runtime R, class T>
class BasicFuture {
 public:
  /// Not valid(). Its other functions throw std::future_error.
  /// @check{Futures.CarryAValueAReferenceOrAnException}
  BasicFuture() = default;

  explicit BasicFuture(detail::Shared<detail::Promise<R, T>> promise, TaskId id = TaskId::none)
      : promise_(std::move(promise)), id_(id) {}

  [[nodiscard]] bool valid() const { return static_cast<bool>(promise_); }

  /// Waits, then returns the value, or throws the task's exception or TaskDropped. The value or the
  /// exception is moved out, so a second call for it throws std::future_error.
  /// @check{Futures.CarryAValueAReferenceOrAnException} @check{future-of-a-thrower}
  T get() {
    if (!promise().claim(!std::is_void_v<T>)) {
      if constexpr (std::is_void_v<T>) return;
    }
    return promise_->outcome.write().take();
  }

  void wait() const { wait_for(Timeout::forever()); }

  /// Says whether the future is ready.
  /// @check{CheckedPool.WaitForIsTrueOnlyAfterTheTasksWrites}
  bool wait_for(Timeout timeout) const {
    detail::Patience<R> patience(timeout);
    return wait_within(patience);
  }

  /// The same. The clock is read again after each wait, so it may be one that is set back.
  /// @check{CheckedCompose.AWaitUntilATimeEndsNoEarlier}
  template <class Clock, class Duration>
  bool wait_until(std::chrono::time_point<Clock, Duration> moment,
                  const typename R::StopToken& stop = {}) const {
    for (;;) {
      const Timeout left = detail::time_left(moment);
      if (wait_for(left, stop)) return true;
      if (!left.is_positive() || stop.stop_requested()) return false;
    }
  }

  /// These two also end at a request to stop, which does not cancel the future.
  /// @check{CheckedCompose.AStopRequestEndsAWait}
  bool wait(const typename R::StopToken& stop) const { return wait_for(Timeout::forever(), stop); }
  bool wait_for(Timeout timeout, const typename R::StopToken& stop) const {
    detail::Patience<R> patience(timeout);
    return promise().wait(patience, stop);
  }

  /// For several waits that share one time limit.
  /// @check{Futures.InvokeAllCancelsWhatIsLateAtItsLimit}
  bool wait_within(detail::Patience<R>& patience) const { return promise().wait(patience); }

  [[nodiscard]] bool is_ready() const { return wait_for({}); }
  [[nodiscard]] bool is_cancelled() const { return promise().is_cancelled(); }

  /// Makes the future ready at once, as cancelled, and returns false if it was ready already. A
  /// task that has not started never will, though it stays in the queue until its turn or a
  /// purge().
  /// @check{cancel-vs-start} @check{cancelled-task-never-starts}
  /// @check{CheckedPool.CancelCanLetATaskFinishUnasked}
  bool cancel(Cancel how = Cancel::request_stop) {
    detail::Agenda agenda;
    if (!promise().drop(DropReason::cancelled, agenda)) return false;
    if (how == Cancel::request_stop && promise_->stop) promise_->stop->request_stop();
    agenda.run();  // After the request, because a continuation may wait for the task to stop.
    return true;
  }

  /// For ThreadPool::remove.
  /// @check{Hardened.RemovePurgeAndShutdownNowSeeTheWholeBacklog}
  [[nodiscard]] TaskId id() const { return id_; }

  // <poolproof/compose.hpp> defines these. Each leaves this future not valid().

  /// Returns the future of `next(value)`. If that returns a future, this one follows it. An
  /// exception or a drop passes down instead, and `next` is not called. It runs on the thread that
  /// makes this future ready, or here if it is ready already.
  /// @check{CheckedCompose.AChainRacesWithItsValueAndACancel}
  /// @check{CheckedCompose.ALinkFollowsTheFutureThatItReturns}
  /// @check{Compose.ALongChainNeedsNoStack}
  template <class F>
  auto then(F&& next) &&;

  /// The same, but `next` runs as a task of the pool, which may be destroyed meanwhile. If the pool
  /// refuses or drops it, the returned future says so.
  /// @check{CheckedCompose.ALinkOnAPoolRacesWithItsDestruction}
  /// @check{Compose.ALinkOnAPoolEndsAsThePoolDecides}
  template <class F>
  auto then(BasicThreadPool<R>& pool, F&& next, TaskOptions options = {}) &&;

  /// Like then, but `next` is called however this future ends, and takes the ready future.
  /// @check{Compose.AnExceptionPassesDownToAHandler}
  template <class F>
  auto handle(F&& next) &&;

  /// Returns a future that can be read many times. It takes the result as get() does.
  /// @check{CheckedCompose.EveryReaderOfASharedFutureSeesTheValue}
  BasicSharedFuture<R, T> share() &&;

 private:
  friend struct detail::Inspector<R>;
  friend struct detail::Futures;
  friend class BasicThreadPool<R>;

  /// Waits, and says whether get() would return.
  [[nodiscard]] bool succeeds() const {
    wait();
    return promise_->has_succeeded();
  }

  detail::Promise<R, T>& promise() const {
    if (!promise_) throw std::future_error(std::future_errc::no_state);
    promise_->abandon_if_inherited();
    return *promise_;
  }

  detail::Shared<detail::Promise<R, T>> promise_;
  TaskId id_ = TaskId::none;
};

}  // namespace poolproof
