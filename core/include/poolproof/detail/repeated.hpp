// The task behind a periodic future, which is ready only when the series has ended.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <poolproof/detail/promise.hpp>

namespace poolproof {

/// A periodic task may return this, to say whether its series goes on.
enum class Repeat : std::uint8_t { again, stop };

namespace detail {

/// As Packaged, but it may be called many times.
template <Runtime R, class F>
class Repeated : public HasHalves {
 public:
  template <class Callable>
  Repeated(Callable&& callable, Shared<Promise<R, void>> promise)
      : callable_(std::in_place, std::forward<Callable>(callable)), promise_(std::move(promise)) {
    require_target(*callable_);
    if constexpr (TakesToken<F, R>) promise_->stop.emplace();
  }

  Ending compute(const typename R::StopToken& token, Agenda& /*agenda*/) {
    if (promise_->is_cancelled()) return Ending::cancelled;
    Repeat answer = Repeat::stop;
    promise_->outcome.write().fill([&] { answer = call(token); });
    if (answer == Repeat::again) return Ending::returned;
    callable_.reset();
    return Ending::unpublished;
  }

  Ending publish(Agenda& agenda) { return promise_->end_task(agenda); }

  void drop(DropReason reason) noexcept {
    if (!callable_) return;
    callable_.reset();
    promise_->drop(reason);
  }

  bool is_cancelled() { return promise_->is_cancelled(); }

 private:
  Repeat call(const typename R::StopToken& token) {
    if constexpr (std::same_as<ResultOf<R, F>, Repeat>) {
      return invoke_for<R>(*promise_, *callable_, token);
    } else {
      static_cast<void>(invoke_for<R>(*promise_, *callable_, token));
      return Repeat::again;
    }
  }

  std::optional<F> callable_;
  Shared<Promise<R, void>> promise_;
};

}  // namespace detail
}  // namespace poolproof
