// The result of a submitted task.
#pragma once

#include <cstdint>
#include <future>
#include <type_traits>
#include <utility>

#include <poolproof/detail/promise.hpp>

namespace poolproof {

template <Runtime R>
class BasicThreadPool;

/// What cancel() does to a task that is already running.
enum class Cancel : std::uint8_t { request_stop, let_finish };

/// A future always becomes ready: with a value, the task's exception, or the reason that the task
/// was dropped. Copies share one result, and may be used from any thread, also after the pool has
/// gone. Destroying a future neither waits nor cancels. All that the task did happens before a
/// return from get() with its result.
template <Runtime R, class T>
class BasicFuture {
 public:
  /// Not valid(). Its other functions throw std::future_error.
  BasicFuture() = default;

  explicit BasicFuture(detail::Shared<detail::Promise<R, T>> promise, TaskId id = TaskId::none)
      : promise_(std::move(promise)), id_(id) {}

  [[nodiscard]] bool valid() const { return static_cast<bool>(promise_); }

  /// Waits, then returns the value, or throws the task's exception or TaskDropped. The value or the
  /// exception is moved out, so a second call for it throws std::future_error.
  T get() {
    if (!promise().claim(!std::is_void_v<T>)) {
      if constexpr (std::is_void_v<T>) return;
    }
    return promise_->outcome.write().take();
  }

  void wait() const { wait_for(Timeout::forever()); }

  /// Says whether the future is ready.
  bool wait_for(Timeout timeout) const {
    detail::Patience<R> patience(timeout);
    return wait_within(patience);
  }

  /// For several waits that share one time limit.
  bool wait_within(detail::Patience<R>& patience) const { return promise().wait(patience); }

  [[nodiscard]] bool is_ready() const { return wait_for({}); }
  [[nodiscard]] bool is_cancelled() const { return promise().is_cancelled(); }

  /// Makes the future ready at once, as cancelled, and returns false if it was ready already. A
  /// task that has not started never will, though it stays in the queue until its turn or a
  /// purge().
  bool cancel(Cancel how = Cancel::request_stop) {
    if (!promise().drop(DropReason::cancelled)) return false;
    if (how == Cancel::request_stop && promise_->stop) promise_->stop->request_stop();
    return true;
  }

  /// For ThreadPool::remove.
  [[nodiscard]] TaskId id() const { return id_; }

 private:
  friend struct detail::Inspector<R>;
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
