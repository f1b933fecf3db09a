// What co_await does with a future, and with pool.schedule(), in a coroutine of any type.
#pragma once

#include <concepts>
#include <coroutine>
#include <utility>

#include <poolproof/detail/pledge.hpp>
#include <poolproof/detail/trip.hpp>

namespace poolproof::detail {

/// What the awaiters know of a coroutine that returns a future.
template <Runtime R>
struct FrameLink {
  Completion<R>* result = nullptr;

  /// The loop that resumed the coroutine, for as long as the coroutine runs inside it. Its future's
  /// continuations go there, so a chain of coroutines does not nest.
  Agenda* agenda = nullptr;
};

template <Runtime R>
class Resumer : public Continuation {
 public:
  static bool await_ready() { return false; }

  void fire(Agenda& agenda) final {
    if (own_ != nullptr) own_->agenda = &agenda;
    agenda.before_user_code();
    coroutine_.resume();
  }

 protected:
  Resumer() = default;
  Resumer(Resumer&& /*unused*/) noexcept {}  // Only before it is awaited, when it has no state.
  ~Resumer() = default;

  template <class Frame>
  void remember(std::coroutine_handle<Frame> coroutine) {
    coroutine_ = coroutine;
    if constexpr (std::derived_from<Frame, FrameLink<R>>) own_ = &coroutine.promise();
  }

  void throw_if_cancelled() const {
    if (own_ != nullptr && own_->result->is_cancelled()) throw TaskDropped(DropReason::cancelled);
  }

 private:
  std::coroutine_handle<> coroutine_;
  FrameLink<R>* own_ = nullptr;
};

template <Runtime R, class Source>
class FutureAwaiter final : public Resumer<R> {
 public:
  explicit FutureAwaiter(Source source) : source_(std::move(source)) {}
  FutureAwaiter(FutureAwaiter&&) noexcept = default;

  /// A coroutine of another library's may be destroyed while it is suspended.
  ~FutureAwaiter() {
    if (awaited_ != nullptr) awaited_->detach(*this);
  }

  template <class Frame>
  bool await_suspend(std::coroutine_handle<Frame> coroutine) {
    this->remember(coroutine);
    awaited_ = &Futures::state_of(source_);
    return awaited_->attach(*this);
  }

  decltype(auto) await_resume() {
    awaited_ = nullptr;
    this->throw_if_cancelled();
    return source_.get();
  }

 private:
  Source source_;
  Completion<R>* awaited_ = nullptr;
};

template <Runtime R>
class PoolAwaiter final : public Resumer<R> {
 public:
  PoolAwaiter(BasicThreadPool<R>& pool, TaskOptions options) : trip_(pool, options) {}

  template <class Frame>
  bool await_suspend(std::coroutine_handle<Frame> coroutine) {
    this->remember(coroutine);
    return trip_.depart(*this);
  }

  void await_resume() const {
    this->throw_if_cancelled();
    trip_.require_arrival();
  }

 private:
  Trip<R> trip_;
};

}  // namespace poolproof::detail
