// A future that can be read many times. Programs use SharedFuture, from compose.hpp.
#pragma once

#include <chrono>
#include <exception>
#include <type_traits>
#include <utility>

#include <poolproof/detail/link.hpp>
#include <poolproof/future.hpp>

namespace poolproof {

/// What Future::share returns. Any threads may read it and add continuations at once, through one
/// object or through copies. It waits and cancels as a Future does.
/// @check{CheckedCompose.EveryReaderOfASharedFutureSeesTheValue}
template <Runtime R, class T>
class BasicSharedFuture {
 public:
  /// `const T&`, unless T is void or a reference.
  using Reference = std::add_lvalue_reference_t<std::conditional_t<std::is_void_v<T>, T, const T>>;

  /// Not valid(). Its other functions throw std::future_error.
  /// @check{Compose.BadArgumentsAreRefusedAtOnce}
  BasicSharedFuture() = default;

  /// Waits, then returns the value or throws, the same each time. The reference is good for as long
  /// as any copy of this future.
  /// @check{Compose.ASharedFutureGivesItsResultManyTimes}
  Reference get() const {  // NOLINT(*-nodiscard): a caller may want only the exception
    wait();
    auto& state = promise();
    if (const auto reason = state.why_dropped()) throw TaskDropped(*reason);
    const auto& outcome = state.outcome.read();
    if (outcome.error) std::rethrow_exception(outcome.error);
    if constexpr (!std::is_void_v<T>) return *outcome.value;
  }

  /// As Future::then, but this future stays valid. Continuations that were added before it was
  /// ready are called in that order.
  /// @check{Compose.ASharedFutureCallsItsContinuationsInOrder}
  template <class F>
  auto then(F&& next) const {
    return detail::link<R, detail::Takes::value>(*this, std::forward<F>(next));
  }

  template <class F>
  auto then(BasicThreadPool<R>& pool, F&& next, TaskOptions options = {}) const {
    return detail::link<R, detail::Takes::value>(*this, std::forward<F>(next),
                                                 detail::Trip<R>(pool, options));
  }

  template <class F>
  auto handle(F&& next) const {
    return detail::link<R, detail::Takes::future>(*this, std::forward<F>(next));
  }

  [[nodiscard]] bool valid() const { return future_.valid(); }
  [[nodiscard]] bool is_ready() const { return future_.is_ready(); }
  [[nodiscard]] bool is_cancelled() const { return future_.is_cancelled(); }
  bool cancel(Cancel how = Cancel::request_stop) { return future_.cancel(how); }

  void wait() const { future_.wait(); }
  bool wait(const typename R::StopToken& stop) const { return future_.wait(stop); }
  bool wait_for(Timeout timeout, const typename R::StopToken& stop = {}) const {
    return future_.wait_for(timeout, stop);
  }
  template <class Clock, class Duration>
  bool wait_until(std::chrono::time_point<Clock, Duration> moment,
                  const typename R::StopToken& stop = {}) const {
    return future_.wait_until(moment, stop);
  }

 private:
  friend class BasicFuture<R, T>;
  friend struct detail::Futures;

  explicit BasicSharedFuture(BasicFuture<R, T> future) : future_(std::move(future)) {
    promise().reserve();
  }

  detail::Promise<R, T>& promise() const { return detail::Futures::state_of(future_); }

  BasicFuture<R, T> future_;
};

}  // namespace poolproof
