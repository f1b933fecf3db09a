// The promise type of a coroutine that returns a future.
#pragma once

#include <concepts>
#include <coroutine>
#include <type_traits>
#include <utility>

#include <poolproof/detail/awaiters.hpp>
#include <poolproof/detail/pledge.hpp>

namespace poolproof::detail {

template <class Awaitable>
concept IsAwaiter = requires(Awaitable& awaitable) { awaitable.await_ready(); } &&
                    !requires { std::declval<Awaitable>().operator co_await(); };

/// Given a reference to an awaiter by await_transform, g++ 12 would await a copy.
template <class Awaiter>
struct Borrowed {
  bool await_ready() { return static_cast<bool>(awaiter.await_ready()); }
  template <class Frame>
  auto await_suspend(std::coroutine_handle<Frame> coroutine) {
    return awaiter.await_suspend(coroutine);
  }
  decltype(auto) await_resume() { return awaiter.await_resume(); }

  Awaiter& awaiter;
};

/// All but co_return, of which a promise type may have only one form.
template <Runtime R, class T>
class FrameBase : public FrameLink<R> {
 public:
  FrameBase() { this->result = &pledge_.state(); }

  BasicFuture<R, T> get_return_object() { return pledge_.future(); }
  static std::suspend_never initial_suspend() { return {}; }
  static auto final_suspend() noexcept { return Ending{}; }

  void unhandled_exception() {
    if (!thread_is_ending()) return pledge_.fill_with_caught();
    this->result->drop(DropReason::abandoned);
    throw;
  }

  /// Another library's awaiter resumes the coroutine outside any agenda.
  template <class Awaitable>
  decltype(auto) await_transform(Awaitable&& awaitable) {
    using Type = std::remove_cvref_t<Awaitable>;
    if constexpr (!is_future<Type> && !std::same_as<Type, PoolAwaiter<R>>) this->agenda = nullptr;
    if constexpr (IsAwaiter<Awaitable>) {
      return Borrowed<std::remove_reference_t<Awaitable>>{awaitable};
    } else {
      return std::forward<Awaitable>(awaitable);
    }
  }

 protected:
  Pledge<R, T> pledge_;

 private:
  /// Destroys the frame, with its parameters, and then makes the future ready.
  struct Ending : std::suspend_always {
    template <class Frame>
    static void await_suspend(std::coroutine_handle<Frame> coroutine) noexcept {
      FrameBase& frame = coroutine.promise();
      Agenda own;
      Agenda& agenda = frame.agenda != nullptr ? *frame.agenda : own;
      Pledge<R, T> pledge = std::move(frame.pledge_);
      coroutine.destroy();
      pledge.keep(agenda);
      own.run();
    }
  };
};

template <Runtime R, class T>
struct Frame : FrameBase<R, T> {
  Frame() = default;  // Or it would be an aggregate, made from the coroutine's arguments.

  template <std::convertible_to<T> Value = T>
  void return_value(Value&& value) {
    this->pledge_.fill([&]() -> T { return std::forward<Value>(value); });
  }
};

template <Runtime R>
struct Frame<R, void> : FrameBase<R, void> {
  Frame() = default;

  static void return_void() {}
};

}  // namespace poolproof::detail
