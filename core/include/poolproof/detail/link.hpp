// One link of a chain: what then() and handle() leave on a future.
//
// A link owns itself, from when it is made until it has fired for the last time. That time always
// comes, because a future always becomes ready. Nothing owns the link before it, so a chain is
// never destroyed recursively.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include <poolproof/detail/pledge.hpp>
#include <poolproof/detail/trip.hpp>

namespace poolproof::detail {

/// What a link passes to the user's callable.
enum class Takes : std::uint8_t { value, future };

template <Takes takes, class F, class Source>
struct LinkResult : std::invoke_result<F, Source> {};

template <class F, class Source>
struct LinkResult<Takes::value, F, Source>
    : std::conditional_t<std::is_void_v<decltype(std::declval<Source&>().get())>,
                         std::invoke_result<F>,
                         std::invoke_result<F, decltype(std::declval<Source&>().get())>> {};

/// The value that a chain carries on with, when a callable returns a T.
template <class T>
struct Carried : std::conditional<std::is_lvalue_reference_v<T>, T, std::remove_cvref_t<T>> {};
template <Runtime R, class T>
struct Carried<BasicFuture<R, T>> : std::type_identity<T> {};
template <Runtime R, class T>
struct Carried<BasicSharedFuture<R, T>> : std::type_identity<T> {};

template <Runtime R, Takes takes, class Source, class F>
class Link final : public Continuation {
  static_assert(
      requires { typename LinkResult<takes, F, Source>::type; },
      "poolproof: then's callable must take the future's value, and handle's the future");
  using Given = typename LinkResult<takes, F, Source>::type;
  using Value = typename Carried<Given>::type;
  static constexpr bool follows = is_future<Given>;

 public:
  template <class Callable>
  static BasicFuture<R, Value> make(Source source, Callable&& callable,
                                    std::optional<Trip<R>> trip = {}) {
    Completion<R>& awaited = Futures::state_of(source);
    if constexpr (!std::is_function_v<std::remove_reference_t<Callable>>) require_target(callable);
    auto* const link = new Link(std::move(source), std::forward<Callable>(callable), trip);
    BasicFuture<R, Value> result = link->pledge_.future();
    if (!awaited.attach(*link)) fire_now(*link);
    return result;
  }

  void fire(Agenda& agenda) override {
    std::unique_ptr<Link> self(this);
    agenda.before_user_code();
    if (advance()) return conclude(std::move(self), pledge_, agenda);
    static_cast<void>(self.release());
  }

 private:
  /// What the link is waiting for.
  enum class Stage : std::uint8_t { source, pool, inner };

  template <class Callable>
  Link(Source source, Callable&& callable, std::optional<Trip<R>>& trip)
      : source_(std::move(source)),
        callable_(std::forward<Callable>(callable)),
        trip_(std::move(trip)) {}

  /// True if the pledge is filled. Otherwise the link waits again, and may already be gone.
  bool advance() {
    if constexpr (follows) {
      if (stage_ == Stage::inner) return take_inner();
    }
    if (stage_ == Stage::source && takes == Takes::value) {
      if (passes_drop(source_)) return true;
      stage_ = Stage::pool;
      if (trip_ && !Futures::state_of(source_).has_succeeded()) trip_.reset();
      if (trip_ && trip_->depart(*this)) return false;
    }
    if (!pledge_.state().begin()) return true;  // It was cancelled.
    if constexpr (follows) {
      return follow();
    } else {
      pledge_.fill([this]() -> Value { return call(); });
      return true;
    }
  }

  /// get() would say the same, but a drop comes from a destructor, where memory may have run out.
  template <class Future>
  bool passes_drop(const Future& future) {
    const std::optional<DropReason> reason = Futures::state_of(future).why_dropped();
    if (reason) pledge_.fill_with_drop(*reason);
    return reason.has_value();
  }

  std::conditional_t<follows, Given, Value> call() {
    if (trip_) trip_->require_arrival();
    if constexpr (takes == Takes::future) {
      return std::invoke(std::move(callable_), std::move(source_));
    } else if constexpr (std::is_void_v<decltype(source_.get())>) {
      source_.get();
      return std::invoke(std::move(callable_));
    } else {
      return std::invoke(std::move(callable_), source_.get());
    }
  }

  /// The callable stays until the inner future is ready: a coroutine lambda's captures are in it.
  bool follow() {
    Completion<R>* awaited = nullptr;
    try {
      inner_ = call();
      awaited = &Futures::state_of(inner_);
    } catch (...) {
      if (thread_is_ending()) throw;
      pledge_.fill_with_caught();
      return true;
    }
    stage_ = Stage::inner;
    return !awaited->attach(*this) && take_inner();
  }

  bool take_inner() {
    if (!passes_drop(inner_)) pledge_.fill([this]() -> Value { return inner_.get(); });
    return true;
  }

  Pledge<R, Value> pledge_;
  Source source_;
  F callable_;
  std::optional<Trip<R>> trip_;
  std::conditional_t<follows, Given, std::monostate> inner_;
  Stage stage_ = Stage::source;
};

template <Runtime R, Takes takes, class Source, class F>
auto link(Source source, F&& callable, std::optional<Trip<R>> trip = {}) {
  return Link<R, takes, Source, std::decay_t<F>>::make(std::move(source), std::forward<F>(callable),
                                                       std::move(trip));
}

}  // namespace poolproof::detail
