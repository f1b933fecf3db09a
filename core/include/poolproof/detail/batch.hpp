// What invoke_all and invoke_any keep while their tasks run.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include <poolproof/wait_limit.hpp>

namespace poolproof::detail {

/// An element of `Range`, moved if the range is a temporary that owns it, and otherwise as it
/// comes.
template <class Range, class Element>
decltype(auto) element_of(Element&& element) {
  if constexpr (std::is_lvalue_reference_v<Range> ||
                std::ranges::view<std::remove_cvref_t<Range>>) {
    return std::forward<Element>(element);
  } else {
    return static_cast<std::remove_reference_t<Element>&&>(element);
  }
}

/// One time-out for a whole batch. Submitting spends it too, since a caller may run a task itself.
template <Runtime R>
class TimeLimit {
 public:
  explicit TimeLimit(const BasicWaitLimit<R>& limit) : patience(limit.time), limit_(limit) {
    if (limit.time.is_positive() && !limit.time.is_forever()) began_ = R::Clock::now();
    patience.start();
  }

  [[nodiscard]] bool has_passed() const {
    if (limit_.stop && limit_.stop->stop_requested()) return true;
    if (!began_) return !limit_.time.is_positive();
    return R::Clock::now() - *began_ >= limit_.time.length();
  }

  Patience<R> patience;

 private:
  const BasicWaitLimit<R>& limit_;
  std::optional<decltype(R::Clock::now())> began_;
};

/// Cancels the futures that it still holds when it goes, however the call ends.
template <Runtime R, class T>
struct Batch {
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { cancel_unfinished(); }

  /// Makes room first, so that no task is accepted and then forgotten.
  template <class Submit>
  void add(Submit submit) {
    auto& future = futures.emplace_back();
    future = submit();
  }

  /// For a callable that was never submitted.
  void add_cancelled() { futures.emplace_back(Shared(new Promise<R, T>)).cancel(); }

  /// The last first, or stopping an early task would let a later one start.
  void cancel_unfinished() {
    for (auto future = futures.rbegin(); future != futures.rend(); ++future) {
      if (future->valid()) future->cancel();
    }
  }

  std::vector<BasicFuture<R, T>> futures;
};

[[noreturn]] inline void time_out_any() {
  throw TimedOut("poolproof: invoke_any: no task succeeded in time");
}

/// Tells invoke_any which of its tasks to look at next.
template <Runtime R>
class Arrivals {
 public:
  /// Makes room for one more, so that arrive() cannot throw.
  void expect() {
    const Lock lock(mutex_);
    state_->order.push_back(0);
  }

  void arrive(std::size_t index) {
    const Lock lock(mutex_);
    state_->order[state_->arrived++] = index;
    changed_.notify_one();
  }

  std::size_t count() {
    const Lock lock(mutex_);
    return state_->arrived;
  }

  /// Ends every wait, as a time-out would.
  void give_up() {
    const Lock lock(mutex_);
    state_->given_up = true;
    changed_.notify_one();
  }

  /// The index of the nth to arrive.
  std::size_t wait_for(std::size_t nth, Patience<R>& patience) {
    Lock lock(mutex_);
    patience.wait(changed_, lock, [&] { return state_->arrived > nth || state_->given_up; });
    if (state_->arrived <= nth) time_out_any();
    return state_->order[nth];
  }

  Count<R> owners;

 private:
  using Lock = typename R::template Lock<typename R::Mutex>;

  struct State {
    std::vector<std::size_t> order;
    std::size_t arrived = 0;
    bool given_up = false;
  };

  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
  typename R::Condition changed_;
};

/// A callable that arrives when it is destroyed, which is just before its future becomes ready,
/// whether it ran or was dropped.
template <Runtime R, class F>
class Entrant {
 public:
  template <class Callable>
  Entrant(Callable&& callable, Shared<Arrivals<R>> arrivals, std::size_t index)
      : callable_(std::forward<Callable>(callable)), index_(index) {
    require_target(callable_);
    arrivals->expect();
    arrivals_ = std::move(arrivals);
  }
  Entrant(Entrant&&) = default;  // NOLINT(*-noexcept-move-*): as F's is
  Entrant(const Entrant&) = delete;
  Entrant& operator=(const Entrant&) = delete;
  Entrant& operator=(Entrant&&) = delete;
  ~Entrant() {
    if (arrivals_) arrivals_->arrive(index_);
  }

  ResultOf<R, F> operator()(const typename R::StopToken& token) {
    return invoke_task<R>(callable_, token);
  }

 private:
  F callable_;
  Shared<Arrivals<R>> arrivals_;
  std::size_t index_;
};

}  // namespace poolproof::detail
