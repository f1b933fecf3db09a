// Everything that can be chosen when a pool is made.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>

#include <poolproof/errors.hpp>
#include <poolproof/policies.hpp>
#include <poolproof/task.hpp>
#include <poolproof/timeout.hpp>
#include <poolproof/variant.hpp>

namespace poolproof {

/// The most threads that a pool can count. A larger size means this one.
inline constexpr std::int64_t max_pool_size = (std::int64_t{1} << 29) - 1;

/// A thread factory's answer: how to start one thread.
/// @check{Threads.HaveNamesThatKeepTheirNumberAndWholeCharacters}
/// @check{Hardened.AFactoryThatStartsNoThreadIsAFailedStart}
/// @check{ThreadEnds.AThreadThatNeverCallsItsBodyGivesUpItsTask}
template <Runtime R>
struct BasicThreadPlan {
  /// Shown by top and gdb, up to 15 bytes. If empty, it is Options::thread_name and a number.
  std::string name;

  /// Starts a thread that calls `body`, and returns it; or throws, having started none. Set this to
  /// do something around `body`, such as pin the thread. It must not call into the pool.
  /// To return an empty thread and keep no copy of `body` is a failed start. The pool's destructor
  /// waits for a `body` that is kept to be called or destroyed.
  std::function<typename R::Thread(std::function<void()> body)> start;
};

/// Hooks and handlers may be called from several threads at once, and may call into the pool.
/// @check{CheckedPool.HooksMayCallThePoolWhileItIsBeingDestroyed} @check{before-hook-throws}
/// @check{after-hook-throws} @check{StateMachine.QueueFirstPoolFollowsTheModel}
/// @check{StateMachine.ThreadsFirstPoolFollowsTheModel}
template <Runtime R>
struct BasicOptions {
  using Task = BasicTask<R>;
  using ThreadFactory = std::function<std::optional<BasicThreadPlan<R>>()>;
  using RejectionHandler = std::function<void(Task&)>;

  /// Threads to keep even when they are idle.
  std::int64_t core = 1;

  /// The most threads. A queue-first variant passes `core` only when the queue is full.
  std::int64_t max = std::max<std::int64_t>(core, 1);

  /// How long a thread beyond `core` stays idle before it ends.
  Timeout keep_alive = std::chrono::seconds(60);

  /// None is unbounded. 0 is a direct hand-off to an idle thread, for queue-first variants.
  std::optional<std::int64_t> queue_capacity{};

  /// Whether `keep_alive` ends core threads too.
  bool core_timeout = false;

  Rejection rejection = Rejection::abort;
  Variant variant = Variant::jdk_hardened;
  QueueOrder queue_order = QueueOrder::fifo;

  /// Asked before each thread starts. It may throw, or decline by returning nothing; a task can
  /// then wait in the queue with no thread to run it, until a later submission starts one.
  ThreadFactory thread_factory{};

  /// Threads are called "pool-1", "pool-2" and so on.
  std::string thread_name = "pool";

  /// After renew_threads(), the least time between one old thread's end and the next one's.
  Timeout renewal_delay = std::chrono::seconds(1);

  /// If set, it is called in place of the `rejection` policy, on the submitter's thread. It may run
  /// the task, move it away, throw, or leave it to be discarded.
  RejectionHandler on_rejected{};

  /// Called on the worker. If it throws, the task does not run and the worker is replaced.
  std::function<void(const Task&)> before_task{};

  /// Called on the worker with the task's exception, or null. A submit()ted task's goes to its
  /// future instead. If the hook throws, it is called again with that exception, as in JDK 17.
  std::function<void(const Task&, std::exception_ptr)> after_task{};

  /// Called once, when the pool has shut down and its last task has ended.
  std::function<void()> on_terminated{};

  /// Receives an exception that has no caller to go to: from an execute()d task, from a hook, or
  /// from starting a thread as a replacement or for a setter. By default it is reported on stderr.
  std::function<void(std::exception_ptr)> on_error{};

  /// Called on the submitter's thread before the pool sees a task, which it may replace with one
  /// that wraps it, as surround.hpp and timings.hpp do. A task that was given back comes here
  /// again.
  std::function<void(Task&)> wrap_task{};

  /// Java's newFixedThreadPool.
  /// @check{Options.ThePresetsAreJavas}
  static BasicOptions fixed(std::int64_t threads) { return {.core = threads, .max = threads}; }

  /// Java's newSingleThreadExecutor: tasks run one at a time, in order.
  /// @check{Options.ThePresetsAreJavas} @check{Hardened.OneWorkerRunsAStreamInOrder}
  static BasicOptions single() { return fixed(1); }

  /// Java's newCachedThreadPool: a new thread whenever none is idle.
  /// @check{Options.ThePresetsAreJavas} @check{Queues.AHandOffNeedsAnIdleWorkerOrANewOne}
  static BasicOptions cached() { return {.core = 0, .max = max_pool_size, .queue_capacity = 0}; }
};

namespace detail {

inline void check_not_negative(const char* field, std::int64_t value) {
  if (value < 0) refuse_value(field, std::to_string(value), "it must not be negative");
}

inline void check_not_negative(const char* field, Timeout value) {
  if (value < Timeout()) {
    refuse_value(field, std::to_string(value.length().count()) + " ns", "it must not be negative");
  }
}

inline void check_max(std::int64_t max) {
  if (max <= 0) refuse_value("max", std::to_string(max), "it must be at least 1");
}

inline void check_core_within_max(std::int64_t core, std::int64_t max) {
  if ((std::min)(core, max_pool_size) > max) {
    refuse_value("core", std::to_string(core),
                 "it must not pass max, which is " + std::to_string(max));
  }
}

inline void check_max_covers_core(std::int64_t max, std::int64_t core) {
  if (max < core) {
    refuse_value("max", std::to_string(max),
                 "it must be at least core, which is " + std::to_string(core));
  }
}

inline void check_core_timeout(bool core_timeout, Timeout keep_alive) {
  if (core_timeout && !keep_alive.is_positive()) {
    refuse_value("keep_alive", "0", "core_timeout needs it to be positive");
  }
}

template <Runtime R>
[[gnu::cold]] BasicOptions<R> checked(BasicOptions<R> options) {
  check_not_negative("core", options.core);
  check_max(options.max);
  check_core_within_max(options.core, options.max);
  check_not_negative("keep_alive", options.keep_alive);
  check_core_timeout(options.core_timeout, options.keep_alive);
  check_not_negative("queue_capacity", options.queue_capacity.value_or(0));
  check_not_negative("renewal_delay", options.renewal_delay);
  if (options.queue_capacity == 0 && options.variant.threads_first()) {
    refuse_value("queue_capacity", "0", "a threads-first variant has no direct hand-off");
  }
  if (options.queue_capacity == 0 && options.queue_order == QueueOrder::priority) {
    refuse_value("queue_capacity", "0", "a direct hand-off has no queue_order to keep");
  }
  return options;
}

}  // namespace detail
}  // namespace poolproof
