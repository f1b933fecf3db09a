// The state that a future shares with its task, and the callable that fills it.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <future>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include <poolproof/detail/agenda.hpp>
#include <poolproof/detail/patience.hpp>
#include <poolproof/detail/process.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/detail/shared.hpp>
#include <poolproof/detail/unwinding.hpp>
#include <poolproof/task.hpp>

namespace poolproof::detail {

/// What a future keeps of a callable's result. An rvalue reference is kept as a value.
template <class R, class F>
using Returned =
    decltype(invoke_task<R>(std::declval<F&>(), std::declval<const typename R::StopToken&>()));

template <class R, class F>
using ResultOf = std::conditional_t<std::is_lvalue_reference_v<Returned<R, F>>, Returned<R, F>,
                                    std::remove_cvref_t<Returned<R, F>>>;

/// A value or an exception.
template <class T>
struct Outcome {
  using Value =
      std::conditional_t<std::is_void_v<T>, std::monostate,
                         std::conditional_t<std::is_reference_v<T>,
                                            std::reference_wrapper<std::remove_reference_t<T>>, T>>;

  template <class Compute>
  void fill(Compute compute) {
    try {
      if constexpr (std::is_void_v<T>) {
        compute();
      } else {
        value.emplace(compute());
      }
    } catch (...) {
      if (thread_is_ending()) throw;  // The task is then dropped.
      error = std::current_exception();
    }
  }

  T take() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
    if constexpr (!std::is_void_v<T>) return std::move(*value);
  }

  std::optional<Value> value;
  std::exception_ptr error;
};

/// The part of a future's state that does not depend on its type. The first way to end it wins.
template <Runtime R>
class Completion {
 public:
  Completion() { origin_.settle(); }

  /// A child of fork has none of the threads that would have ended it.
  void abandon_if_inherited() {
    if (origin_.is_inherited()) drop(DropReason::abandoned);
  }

  /// Says whether the task should run.
  bool begin() {
    const Lock lock(mutex_);
    if (state_->stage != Stage::pending) return false;
    state_->stage = Stage::running;
    return true;
  }

  /// The outcome has been written.
  bool succeed(Agenda& agenda) { return end(Stage::done, {}, agenda); }
  bool fail(Agenda& agenda) { return end(Stage::failed, {}, agenda); }

  bool drop(DropReason reason, Agenda& agenda) { return end(Stage::dropped, reason, agenda); }
  void drop(DropReason reason) {
    Agenda agenda;
    drop(reason, agenda);
    agenda.run();
  }

  /// Has the continuation fired when this ends. If it has ended already, says false instead.
  bool attach(Continuation& continuation) {
    const Lock lock(mutex_);
    if (has_ended()) return false;
    continuation.next = std::exchange(state_->continuations, &continuation);
    continuation.place = &state_->continuations;
    if (continuation.next != nullptr) continuation.next->place = &continuation.next;
    return true;
  }

  /// Says whether the continuation was still attached, and so will never fire.
  bool detach(Continuation& continuation) {
    const Lock lock(mutex_);
    if (has_ended() || continuation.place == nullptr) return false;
    Continuation** const place = std::exchange(continuation.place, nullptr);
    *place = std::exchange(continuation.next, nullptr);
    if (*place != nullptr) (*place)->place = place;
    return true;
  }

  bool wait(Patience<R>& patience) {
    Lock lock(mutex_);
    return patience.wait(ready_, lock, [this] { return has_ended(); });
  }

  bool wait(Patience<R>& patience, const typename R::StopToken& token) {
    // The lock keeps the notification from falling between a look at the token and the sleep.
    auto wake = [this] {
      const Lock held(mutex_);
      ready_.notify_all();
    };
    const typename R::template StopCallback<decltype(wake)> alarm(token, wake);
    Lock lock(mutex_);
    patience.wait(ready_, lock, [&] { return has_ended() || token.stop_requested(); });
    return has_ended();
  }

  bool has_succeeded() {
    const Lock lock(mutex_);
    return state_->stage == Stage::done;
  }

  bool is_cancelled() { return why_dropped() == DropReason::cancelled; }

  std::optional<DropReason> why_dropped() {
    const Lock lock(mutex_);
    if (state_->stage != Stage::dropped) return std::nullopt;
    return state_->reason;
  }

  /// Waits, and says whether there is an outcome for this caller alone to take.
  bool claim(bool has_value) {
    Lock lock(mutex_);
    Patience<R>(Timeout::forever()).wait(ready_, lock, [this] { return has_ended(); });
    if (state_->stage == Stage::dropped) throw TaskDropped(state_->reason);
    if (state_->stage == Stage::done && !has_value) return false;
    mark_claimed();
    return true;
  }

  /// Keeps the outcome, whenever it comes, from being taken.
  void reserve() {
    const Lock lock(mutex_);
    mark_claimed();
  }

  Count<R> owners;
  std::optional<typename R::StopSource> stop;  ///< Only for a callable that takes a token.

 private:
  friend struct Inspector<R>;
  using Lock = typename R::template Lock<typename R::Mutex>;

  enum class Stage : std::uint8_t { pending, running, done, failed, dropped };

  struct State {
    Stage stage = Stage::pending;
    DropReason reason = DropReason::cancelled;
    bool claimed = false;
    Continuation* continuations = nullptr;  ///< The newest first.
  };

  [[nodiscard]] bool has_ended() const { return state_->stage >= Stage::done; }

  void mark_claimed() {
    if (std::exchange(state_->claimed, true)) {
      throw std::future_error(std::future_errc::future_already_retrieved);
    }
  }

  /// The caller is an owner, so this outlives the notification.
  bool end(Stage stage, DropReason reason, Agenda& agenda) {
    Lock lock(mutex_);
    if (has_ended()) return false;
    state_->stage = stage;
    state_->reason = reason;
    agenda.adopt(std::exchange(state_->continuations, nullptr));
    lock.unlock();
    ready_.notify_all();
    return true;
  }

  typename Process<R>::Origin origin_;
  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
  typename R::Condition ready_;
};

template <Runtime R, class T>
struct Promise : Completion<R> {
  /// Written by whoever begin() let in, and read only after the promise has ended with it.
  typename R::template Plain<Outcome<T>> outcome;

  /// Says false if the future was dropped first.
  bool publish(Agenda& agenda) {
    return outcome.read().error ? this->fail(agenda) : this->succeed(agenda);
  }

  /// The same, for a task's worker.
  Ending end_task(Agenda& agenda) {
    const Ending ending = outcome.read().error ? Ending::failed : Ending::returned;
    return publish(agenda) ? ending : Ending::cancelled;
  }
};

/// The task's token is its own, so that cancel() stops no other. The pool's request is passed on.
template <Runtime R, class F>
ResultOf<R, F> invoke_for([[maybe_unused]] Completion<R>& future, F& callable,
                          [[maybe_unused]] const typename R::StopToken& pool_token) {
  if constexpr (TakesToken<F, R>) {
    auto& source = *future.stop;
    auto pass_on = [&source] { source.request_stop(); };
    const typename R::template StopCallback<decltype(pass_on)> link(pool_token, pass_on);
    const typename R::StopToken token = source.get_token();
    return std::invoke(callable, token);
  } else {
    return std::invoke(callable);
  }
}

/// The task behind submit(). However it goes, its future becomes ready, and by then the callable
/// has been destroyed, unless the future was cancelled.
template <Runtime R, class F>
class Packaged : public HasHalves {
 public:
  using Result = ResultOf<R, F>;

  template <class Callable>
  Packaged(Callable&& callable, Shared<Promise<R, Result>> promise)
      : callable_(std::in_place, std::forward<Callable>(callable)), promise_(std::move(promise)) {
    require_target(*callable_);
    if constexpr (TakesToken<F, R>) promise_->stop.emplace();
  }

  Ending compute(const typename R::StopToken& pool_token, Agenda& /*agenda*/) {
    if (!callable_ || !promise_->begin()) return Ending::cancelled;
    promise_->outcome.write().fill(
        [&]() -> Result { return invoke_for<R>(*promise_, *callable_, pool_token); });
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
  std::optional<F> callable_;
  Shared<Promise<R, Result>> promise_;
};

}  // namespace poolproof::detail
