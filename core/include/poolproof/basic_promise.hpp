// A future's result, supplied by hand. Programs use Promise, from compose.hpp.
#pragma once

#include <exception>
#include <future>
#include <type_traits>
#include <utility>

#include <poolproof/future.hpp>

namespace poolproof {

/// Any threads may race to set it: the first wins, and the others are told so.
/// @check{CheckedCompose.TheFirstToSetAPromiseWins}
template <Runtime R, class T>
class BasicPromise {
 public:
  BasicPromise() : promise_(new detail::Promise<R, T>) {}

  /// The source is left empty, and its other functions throw std::future_error.
  /// @check{Compose.BadArgumentsAreRefusedAtOnce}
  BasicPromise(BasicPromise&&) noexcept = default;
  BasicPromise& operator=(BasicPromise other) noexcept {
    std::swap(promise_, other.promise_);
    return *this;
  }

  /// If nothing was set, the future is dropped as `abandoned`.
  /// @check{Compose.APromiseThatIsNotKeptAbandonsItsChain}
  ~BasicPromise() {
    if (promise_) promise_->drop(DropReason::abandoned);
  }

  /// Each call returns a copy of the one future.
  /// @check{CheckedCompose.WhenAnyTakesExactlyOneResult}
  [[nodiscard]] BasicFuture<R, T> get_future() const { return BasicFuture<R, T>(hold()); }

  /// Makes the future ready, and runs its continuations on this thread. It returns false if the
  /// future was set or cancelled first.
  /// @check{CheckedCompose.AChainRacesWithItsValueAndACancel}
  /// @check{CheckedCompose.AReaderMayDestroyThePromiseAtOnce}
  template <class Value = T>
    requires std::is_convertible_v<Value, T> &&
             (!std::is_reference_v<T> || std::is_lvalue_reference_v<Value>)
  bool set_value(Value&& value) {
    return set(
        [&](auto& outcome) { outcome.fill([&]() -> T { return std::forward<Value>(value); }); });
  }

  bool set_value()
    requires std::is_void_v<T>
  {
    return set([](auto& /*outcome*/) {});
  }

  /// The same, but get() throws `error`, which must not be null.
  /// @check{CheckedCompose.TheFirstToSetAPromiseWins} @check{Compose.BadArgumentsAreRefusedAtOnce}
  bool set_exception(std::exception_ptr error) {
    if (!error) detail::refuse_value("error", "null", "a future needs an exception to throw");
    return set([&](auto& outcome) { outcome.error = std::move(error); });
  }

  /// Whether the future was cancelled, so that there is no point in working on.
  /// @check{Compose.APromiseThatIsNotKeptAbandonsItsChain}
  [[nodiscard]] bool is_cancelled() const { return hold()->is_cancelled(); }

 private:
  /// A copy, because whoever sees the future ready may destroy this object.
  [[nodiscard]] detail::Shared<detail::Promise<R, T>> hold() const {
    if (!promise_) throw std::future_error(std::future_errc::no_state);
    return promise_;
  }

  template <class Write>
  bool set(Write write) {
    const auto promise = hold();
    if (!promise->begin()) return false;
    write(promise->outcome.write());
    detail::Agenda agenda;
    const bool first = promise->publish(agenda);
    agenda.run();
    return first;
  }

  detail::Shared<detail::Promise<R, T>> promise_;
};

}  // namespace poolproof
