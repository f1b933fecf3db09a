// The pool, over any runtime. Programs use ThreadPool, from thread_pool.hpp.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include <poolproof/detail/algorithm.hpp>
#include <poolproof/detail/batch.hpp>
#include <poolproof/detail/lifecycle.hpp>
#include <poolproof/detail/monitoring.hpp>
#include <poolproof/detail/sizing.hpp>
#include <poolproof/detail/submission.hpp>
#include <poolproof/future.hpp>

namespace poolproof {

/// Every function may be called from any thread, the pool's own included. What a thread did before
/// it submitted a task happens before the task starts. The pool may be destroyed once no call is in
/// progress, or only submissions whose tasks have started.
template <Runtime R>
class BasicThreadPool {
 public:
  using Options = BasicOptions<R>;
  using Task = BasicTask<R>;
  template <class T>
  using Future = BasicFuture<R, T>;
  template <class F>
  using Result = detail::ResultOf<R, std::decay_t<F>>;

  /// Throws std::invalid_argument for a bad option. A threads-first pool starts its core threads.
  explicit BasicThreadPool(Options options = {}) : BasicThreadPool(Idle{}, std::move(options)) {
    // The delegation above means that the destructor runs if this throws.
    if (variant().threads_first()) prestart_all_core_threads();
  }

  BasicThreadPool(const BasicThreadPool&) = delete;
  BasicThreadPool& operator=(const BasicThreadPool&) = delete;

  /// Shuts down, lets accepted tasks finish and joins every thread. On one of the pool's own
  /// threads it only shuts down, and the last worker frees the state.
  ~BasicThreadPool() { executor_->close(); }

  // Submitting. In a hardened variant, a call that throws has not accepted the task.

  /// Throws RejectedExecution if the policy is to abort, or what starting a thread throws. The
  /// task's own exception goes to Options::on_error, and its worker is replaced.
  TaskId execute(Task task) { return hand_in(task, {}); }

  template <class F>
  TaskId execute(F&& callable, TaskOptions options) {
    return execute(Task(std::forward<F>(callable), options));
  }

  /// The same, but if the pool is full it waits up to `wait` for room before it gives up.
  TaskId execute_for(Timeout wait, Task task) { return hand_in(task, wait); }

  /// Like execute, but the result or the exception goes to the future.
  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<Result<F>> submit(F&& callable, TaskOptions options = {}) {
    return submit_for({}, std::forward<F>(callable), options);
  }

  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<Result<F>> submit_for(Timeout wait, F&& callable, TaskOptions options = {}) {
    detail::Shared promise(new detail::Promise<R, Result<F>>);
    Task task(detail::Packaged<R, std::decay_t<F>>(std::forward<F>(callable), promise), options);
    const TaskId id = hand_in(task, wait);
    return Future<Result<F>>(std::move(promise), id);
  }

  /// Submits each callable and returns their futures, all ready. Those unfinished at the time
  /// limit, or when a submission throws, are cancelled.
  template <std::ranges::input_range Range>
  auto invoke_all(Range&& callables, Timeout timeout = Timeout::forever()) {
    detail::Patience<R> patience(timeout);
    patience.start();
    detail::Batch<R, Result<std::ranges::range_value_t<Range>>> batch;
    for (auto&& callable : callables) {
      batch.add([&] {
        return submit(detail::element_of<Range>(std::forward<decltype(callable)>(callable)));
      });
    }
    for (const auto& future : batch.futures) future.wait_within(patience);
    batch.cancel_unfinished();
    return std::exchange(batch.futures, {});
  }

  /// Returns the result of the first callable to succeed, and cancels the others. If all fail, it
  /// throws the last one's exception; at the time limit, TimedOut.
  template <std::ranges::input_range Range, class F = std::ranges::range_value_t<Range>>
  Result<F> invoke_any(Range&& callables, Timeout timeout = Timeout::forever()) {
    detail::Patience<R> patience(timeout);
    patience.start();
    const detail::Shared arrivals(new detail::Arrivals<R>);
    detail::Batch<R, Result<F>> batch;
    for (auto&& callable : callables) {
      batch.add([&, index = batch.futures.size()] {
        return submit(detail::Entrant<R, F>(
            detail::element_of<Range>(std::forward<decltype(callable)>(callable)), arrivals,
            index));
      });
    }
    if (batch.futures.empty()) detail::refuse_value("callables", "empty", "invoke_any needs one");
    for (std::size_t nth = 0;; ++nth) {
      auto& future = batch.futures[arrivals->wait_for(nth, patience)];
      try {
        return future.get();
      } catch (...) {
        if (nth + 1 == batch.futures.size()) throw;
      }
    }
  }

  /// Drops a task that is still in the queue, and says whether it was.
  bool remove(TaskId id) { return hold()->remove(id); }

  /// Drops the queued tasks whose futures were cancelled, and returns how many.
  std::int64_t purge() { return hold()->purge(); }

  // Shutting down and waiting. A task that waits for its own pool waits for itself.

  /// Refuses new tasks from now on. Those accepted still run. It does not wait.
  void shutdown() { hold()->shutdown(); }

  /// Also asks running tasks to stop, and returns the queued ones, which can still be run.
  std::vector<Task> shutdown_now() { return hold()->shutdown_now(); }

  /// Says whether the pool terminated in time.
  bool await_termination(Timeout timeout = Timeout::forever()) {
    return executor_->await_termination(timeout);
  }

  /// Says whether, in time, there was a moment with no task queued or running on a worker.
  bool await_idle(Timeout timeout = Timeout::forever()) { return executor_->await_idle(timeout); }

  [[nodiscard]] RunState run_state() const { return detail::state_of(executor_->ctl_.load()); }
  [[nodiscard]] bool is_shutdown() const { return run_state() != RunState::running; }
  [[nodiscard]] bool is_terminated() const { return run_state() == RunState::terminated; }
  [[nodiscard]] bool is_terminating() const {
    const RunState state = run_state();
    return state != RunState::running && state != RunState::terminated;
  }

  // Settings. A bad value throws std::invalid_argument and changes nothing.

  void set_core_size(std::int64_t size) { executor_->set_core_size(size); }
  void set_max_size(std::int64_t size) { executor_->set_max_size(size); }
  void set_keep_alive(Timeout keep_alive) { executor_->set_keep_alive(keep_alive); }
  void allow_core_timeout(bool allow) { executor_->allow_core_timeout(allow); }
  void set_rejection(Rejection policy) { executor_->rejection_.store(policy); }
  void set_renewal_delay(Timeout delay) {
    detail::check_not_negative("renewal_delay", delay);
    executor_->renewal_delay_.store(delay.length().count());
  }

  /// The callable that these replace is kept until the pool is destroyed.
  void set_rejection_handler(typename Options::RejectionHandler handler) {
    executor_->on_rejected_.set(std::move(handler));
  }
  void set_thread_factory(typename Options::ThreadFactory factory) {
    executor_->thread_factory_.set(std::move(factory));
  }

  [[nodiscard]] std::int64_t core_size() const { return executor_->core_.load(); }
  [[nodiscard]] std::int64_t max_size() const { return executor_->max_.load(); }
  [[nodiscard]] bool allows_core_timeout() const { return executor_->core_timeout_.load(); }
  [[nodiscard]] Rejection rejection() const { return executor_->rejection_.load(); }
  [[nodiscard]] Variant variant() const { return executor_->options_.variant; }
  [[nodiscard]] std::optional<std::int64_t> queue_capacity() const {
    return executor_->options_.queue_capacity;
  }
  [[nodiscard]] std::chrono::nanoseconds keep_alive() const {
    return std::chrono::nanoseconds(executor_->keep_alive_.load());
  }
  [[nodiscard]] std::chrono::nanoseconds renewal_delay() const {
    return std::chrono::nanoseconds(executor_->renewal_delay_.load());
  }
  [[nodiscard]] const typename Options::RejectionHandler& rejection_handler() const {
    return executor_->on_rejected_.get();
  }
  [[nodiscard]] const typename Options::ThreadFactory& thread_factory() const {
    return executor_->thread_factory_.get();
  }

  // Threads.

  /// Says whether a core thread was missing, and is now started.
  bool prestart_core_thread() { return executor_->prestart_core_thread(); }
  std::int64_t prestart_all_core_threads() { return executor_->prestart_all_core_threads(); }

  /// Has every present thread replaced, after its task or its keep-alive, one per renewal delay.
  /// That frees their thread-local data. A queue-first pool throws std::logic_error.
  void renew_threads() { executor_->renew_threads(); }

  // Monitoring. Each getter is one field of stats().

  [[nodiscard]] Stats stats() const { return executor_->stats(); }
  [[nodiscard]] std::int64_t pool_size() const { return stats().pool_size; }
  [[nodiscard]] std::int64_t active_count() const { return stats().active; }
  [[nodiscard]] std::int64_t queue_size() const { return stats().queued; }
  [[nodiscard]] std::int64_t completed_task_count() const { return stats().completed; }
  [[nodiscard]] std::int64_t largest_pool_size() const { return stats().largest; }
  [[nodiscard]] std::int64_t task_count() const { return stats().task_count; }
  [[nodiscard]] std::int64_t submitted_count() const { return stats().submitted; }

 private:
  friend struct detail::Inspector<R>;
  using Executor = detail::Executor<R>;

  struct Idle {};
  BasicThreadPool(Idle /*unused*/, Options options)
      : executor_(new Executor(detail::checked(std::move(options)))) {}

  /// For a call in which a task or a hook may destroy this object. [destroy-inside-execute]
  [[nodiscard]] detail::Shared<Executor> hold() const { return executor_; }

  TaskId hand_in(Task& task, Timeout wait) {
    if (!task) detail::refuse_value("task", "empty", "it must be callable");
    return hold()->submit(task, wait);
  }

  detail::Shared<Executor> executor_;
};

}  // namespace poolproof
