// What the pool keeps for each of its threads.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <poolproof/detail/idle_stack.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/runtime.hpp>
#include <poolproof/task.hpp>

namespace poolproof::detail {

/// The half of Java's interrupt that wakes an idle worker. Whoever raises it also wakes the queue.
template <Runtime R>
class Interrupt {
 public:
  void raise() { raised_.store(true); }
  [[nodiscard]] bool is_raised() const { return raised_.load(); }

  /// Thread.interrupted(): says whether it was raised, and clears it.
  bool clear() {
    if (!raised_.load()) return false;
    raised_.store(false);
    return true;
  }

 private:
  friend struct Inspector<R>;
  typename R::template Atomic<bool> raised_{false};
};

/// A worker holds its own lock while it runs a task, so a worker that can be locked is idle. The
/// lock is not re-entrant: a task that calls into the pool must not take its own worker for idle.
template <Runtime R>
class WorkerLock {
 public:
  enum class State : std::uint8_t { unstarted, idle, locked };

  bool try_lock() {
    State expected = State::idle;
    return state_.compare_exchange_strong(expected, State::locked);
  }
  void unlock() { state_.store(State::idle); }

  [[nodiscard]] bool is_locked() const { return state_.load() != State::idle; }
  [[nodiscard]] bool has_started() const { return state_.load() != State::unstarted; }

 private:
  friend struct Inspector<R>;
  typename R::template Atomic<State> state_{State::unstarted};
};

template <Runtime R>
struct Worker {
  WorkerLock<R> lock;
  Interrupt<R> interrupt;
  typename R::template Atomic<std::int64_t> completed{0};
  std::optional<typename R::template Plain<BasicTask<R>>> first_task;
  std::uint64_t generation = 0;  ///< How many thread renewals came before it.
  std::int64_t record = 0;       ///< Until it starts: the largest pool size, if it raised that.
  bool tries_shelf = false;      ///< Its last task came from the queue's shelf.
  bool is_free = false;          ///< See mark_free().
  typename IdleStack<R>::Place place;

  BasicTask<R> take_first_task() {
    if (!first_task) return {};
    BasicTask<R> task = std::move(first_task->write());
    first_task.reset();
    return task;
  }
};

}  // namespace poolproof::detail
