// The writing end of a future that no task stands behind, and the way into a future's state.
#pragma once

#include <optional>
#include <utility>

#include <poolproof/future.hpp>

namespace poolproof::detail {

/// The friend of both kinds of future.
struct Futures {
  /// Throws std::future_error if the future is not valid.
  template <class Future>
  static auto& state_of(const Future& future) {
    return future.promise();
  }
};

template <class T>
inline constexpr bool is_future = false;
template <Runtime R, class T>
inline constexpr bool is_future<BasicFuture<R, T>> = true;
template <Runtime R, class T>
inline constexpr bool is_future<BasicSharedFuture<R, T>> = true;

/// For one thread at a time. If it is destroyed unkept, its future is abandoned.
template <Runtime R, class T>
class Pledge {
 public:
  Pledge() : promise_(new Promise<R, T>) {}
  Pledge(Pledge&&) noexcept = default;
  Pledge& operator=(Pledge&&) = delete;
  ~Pledge() {
    if (promise_) promise_->drop(DropReason::abandoned);
  }

  [[nodiscard]] BasicFuture<R, T> future() const { return BasicFuture<R, T>(promise_); }
  [[nodiscard]] Completion<R>& state() const { return *promise_; }

  /// Notes what `compute` returns or throws. A TaskDropped stays a drop, so that the end of a
  /// cancelled chain is cancelled too.
  template <class Compute>
  void fill(Compute compute) {
    promise_->outcome.write().fill([&]() -> T {
      try {
        return compute();
      } catch (const TaskDropped& dropped) {
        fill_with_drop(dropped.reason());
        throw;
      }
    });
  }

  /// In a catch (...).
  void fill_with_caught() {
    fill([]() -> T { throw; });
  }

  void fill_with_drop(DropReason reason) { dropped_ = reason; }

  /// Makes the future ready with what was noted.
  void keep(Agenda& agenda) {
    const Shared<Promise<R, T>> promise = std::move(promise_);
    agenda.before_result();
    dropped_ ? promise->drop(*dropped_, agenda) : promise->publish(agenda);
  }

 private:
  Shared<Promise<R, T>> promise_;
  std::optional<DropReason> dropped_;
};

/// Destroys a continuation that owns itself, and then keeps its pledge. So whoever sees the future
/// ready knows that the user's captures are gone, as after a task.
template <class Node, class Kept>
void conclude(Node node, Kept& pledge, Agenda& agenda) {
  Kept kept = std::move(pledge);
  node.reset();
  kept.keep(agenda);
}

/// Fires a new continuation on this thread, with all that follows from it.
inline void fire_now(Continuation& continuation) {
  Agenda agenda;
  agenda.adopt(&continuation);
  agenda.run();
}

}  // namespace poolproof::detail
