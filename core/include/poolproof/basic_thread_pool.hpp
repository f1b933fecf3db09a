// The pool, over any runtime. Programs use ThreadPool, from thread_pool.hpp.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include <poolproof/attempt.hpp>
#include <poolproof/detail/algorithm.hpp>
#include <poolproof/detail/batch.hpp>
#include <poolproof/detail/bound.hpp>
#include <poolproof/detail/lifecycle.hpp>
#include <poolproof/detail/monitoring.hpp>
#include <poolproof/detail/sizing.hpp>
#include <poolproof/detail/submission.hpp>
#include <poolproof/future.hpp>
#include <poolproof/wait_limit.hpp>

namespace poolproof {

namespace detail {
template <Runtime R>
class PoolAwaiter;
}  // namespace detail

/// Every function may be called from any thread, the pool's own included. What a thread did before
/// it submitted a task happens before the task starts. The pool may be destroyed once no call is in
/// progress, or only submissions whose tasks have started.
///
/// A child of fork has none of a pool's threads. There, a pool that had started any is terminated
/// and empty: a submission throws RejectedExecution, and a setter std::logic_error.
/// @check{CheckedPool.HooksMayCallThePoolWhileItIsBeingDestroyed} @check{task-submits-task}
/// @check{destroy-inside-execute} @check{Hardened.InAForkedChildThePoolIsTerminatedAndSaysWhy}
template <Runtime R>
class BasicThreadPool {
 public:
  using Options = BasicOptions<R>;
  using Task = BasicTask<R>;
  template <class T>
  using Future = BasicFuture<R, T>;
  template <class F>
  using Result = detail::ResultOf<R, std::decay_t<F>>;
  using WaitLimit = BasicWaitLimit<R>;
  using Attempt = BasicAttempt<R>;

  /// Throws std::invalid_argument for a bad option. A threads-first pool starts its core threads.
  /// @check{Options.ABadOneIsNamedWithItsValue} @check{Reference.GrowsInItsOwnOrder}
  explicit BasicThreadPool(Options options = {}) : BasicThreadPool(Idle{}, std::move(options)) {
    // The delegation above means that the destructor runs if this throws.
    std::int64_t started = 0;
    if (variant().threads_first()) executor_->start_core_threads(started);
  }

  /// A pool with Options::fixed(threads).
  /// @check{FirstCalls.ANumberIsAFixedSizeAndBracesAreStillOptions}
  template <std::integral Number>
  explicit BasicThreadPool(Number threads)
      : BasicThreadPool(Options::fixed(static_cast<std::int64_t>(threads))) {}

  /// Volatile, so that it takes no temporary: `pool({3})` could otherwise mean a copy of `pool(3)`.
  /// @check{FirstCalls.ANumberIsAFixedSizeAndBracesAreStillOptions}
  BasicThreadPool(const volatile BasicThreadPool&) = delete;
  BasicThreadPool& operator=(const BasicThreadPool&) = delete;

  /// Shuts down, lets accepted tasks finish and joins every thread. On one of the pool's own
  /// threads it only shuts down, and the last worker frees the state.
  /// @check{destroy-after-submit} @check{destroy-from-task} @check{destroy-vs-retirement}
  ~BasicThreadPool() {
    if (is_inherited()) {
      executor_->owners.up();  // The state is never freed: the parent's threads may hold its locks.
    } else {
      executor_->close();
    }
  }

  // Submitting. In a hardened variant, a call that throws has not accepted the task.

  /// Throws RejectedExecution if the policy is to abort, or what starting a thread throws. The
  /// task's own exception goes to Options::on_error, and its worker is replaced.
  /// @check{full-abort} @check{throws-yet-runs} @check{thrower-is-replaced}
  /// @check{Hardened.SurvivesATaskOrABeforeHookThatThrows}
  TaskId execute(Task task) { return hand_in(task); }

  template <class F>
  TaskId execute(F&& callable, TaskOptions options) {
    return execute(Task(std::forward<F>(callable), options));
  }

  /// Like submit with arguments.
  /// @check{FirstCalls.SubmitPassesArgumentsAndStillTakesOptions}
  template <class F, class... Arguments>
    requires detail::Bindable<R, F, Arguments...>
  TaskId execute(F&& callable, Arguments&&... arguments) {
    return execute(
        detail::bind<R>(std::forward<F>(callable), std::forward<Arguments>(arguments)...));
  }

  /// If the pool is full, it waits for room until the limit, and only then applies the policy.
  /// @check{room-ends-timed-wait} @check{shutdown-ends-timed-wait}
  /// @check{CheckedWaits.AStopRequestEndsEach}
  TaskId execute_for(const WaitLimit& limit, Task task) {
    const auto executor = hold_for(task);
    return within(limit, [&](Wait wait) { return executor->submit(task, wait); });
  }

  /// Like execute, but the result or the exception goes to the future.
  /// @check{get-vs-submit} @check{future-of-a-thrower}
  template <class F, std::convertible_to<TaskOptions> Settings = TaskOptions>
    requires detail::Runnable<std::decay_t<F>, R>
  auto submit(F&& callable, Settings&& options = {}) {
    auto [task, promise] = package(std::forward<F>(callable), std::forward<Settings>(options));
    const TaskId id = hand_in(task);
    return Future<Result<F>>(std::move(promise), id);
  }

  /// Calls `callable(arguments...)`, or `callable(token, arguments...)`, as std::jthread does: the
  /// arguments are copied or moved into the task, and std::ref passes a reference.
  /// @check{FirstCalls.SubmitPassesArgumentsAndStillTakesOptions}
  template <class F, class... Arguments>
    requires detail::Bindable<R, F, Arguments...>
  auto submit(F&& callable, Arguments&&... arguments) {
    return submit(
        detail::bind<R>(std::forward<F>(callable), std::forward<Arguments>(arguments)...));
  }

  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  Future<Result<F>> submit_for(const WaitLimit& limit, F&& callable, TaskOptions options = {}) {
    auto [task, promise] = package(std::forward<F>(callable), options);
    const TaskId id = execute_for(limit, std::move(task));
    return Future<Result<F>>(std::move(promise), id);
  }

  /// Gives the task back if the pool is full or shut down, and uses neither the rejection policy
  /// nor the handler. It still throws what starting a thread throws.
  /// @check{CheckedAttempt.ATaskIsEitherRunOrGivenBack}
  /// @check{Hardened.TryExecuteGivesTheTaskBackAndBypassesThePolicy}
  [[nodiscard]] Attempt try_execute(Task task) { return try_execute_for({}, std::move(task)); }

  [[nodiscard]] Attempt try_execute_for(const WaitLimit& limit, Task task) {
    if (task && is_inherited()) return {Refusal::shut_down, std::move(task)};
    const auto executor = hold_for(task);
    TaskId id = TaskId::none;
    if (within(limit, [&](Wait wait) { return executor->try_submit(task, id, wait); })) {
      return {Refusal::none, {}, id};
    }
    const bool is_running = detail::is_running(executor->ctl_.load());
    return {is_running ? Refusal::full : Refusal::shut_down, std::move(task)};
  }

  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  [[nodiscard]] BasicSubmission<R, Result<F>> try_submit(F&& callable, TaskOptions options = {}) {
    return try_submit_for({}, std::forward<F>(callable), options);
  }

  template <class F>
    requires detail::Runnable<std::decay_t<F>, R>
  [[nodiscard]] BasicSubmission<R, Result<F>> try_submit_for(const WaitLimit& limit, F&& callable,
                                                             TaskOptions options = {}) {
    auto [task, promise] = package(std::forward<F>(callable), options);
    Attempt attempt = try_execute_for(limit, std::move(task));
    Future<Result<F>> future(std::move(promise), attempt.id);
    return {std::move(attempt), std::move(future)};
  }

  /// Submits each callable and returns their futures, all ready. Those unfinished at the time
  /// limit, or when a submission throws, are cancelled. None is submitted after the time limit.
  /// @check{CheckedPool.InvokeAllReturnsEveryFutureReady}
  /// @check{Futures.InvokeAllSubmitsNothingAfterItsLimit}
  template <std::ranges::input_range Range>
  auto invoke_all(Range&& callables, const WaitLimit& until = Timeout::forever()) {
    detail::TimeLimit<R> limit(until);
    detail::Batch<R, Result<std::ranges::range_value_t<Range>>> batch;
    for (auto&& callable : callables) {
      if (limit.has_passed()) {
        batch.add_cancelled();
        continue;
      }
      batch.add([&] {
        return submit(detail::element_of<Range>(std::forward<decltype(callable)>(callable)));
      });
    }
    {
      const detail::Alarm alarm(until, [&batch] { batch.cancel_unfinished(); });
      for (const auto& future : batch.futures) future.wait_within(limit.patience);
    }
    batch.cancel_unfinished();
    return std::exchange(batch.futures, {});
  }

  /// Returns the result of the first callable to succeed, and cancels the others. If all fail, it
  /// throws the last one's exception; at the time limit, TimedOut. None but the first is submitted
  /// after a success or the time limit.
  /// @check{CheckedPool.InvokeAnyPassesOverAFailure} @check{CheckedPool.InvokeAnyStopsTheLoser}
  /// @check{Futures.InvokeAnySubmitsNothingAfterASuccess}
  template <std::ranges::input_range Range, class F = std::ranges::range_value_t<Range>>
  Result<F> invoke_any(Range&& callables, const WaitLimit& until = Timeout::forever()) {
    detail::TimeLimit<R> limit(until);
    const detail::Shared arrivals(new detail::Arrivals<R>);
    const detail::Alarm alarm(until, [&arrivals] { arrivals->give_up(); });
    detail::Batch<R, Result<F>> batch;
    std::size_t failures = 0;
    const auto next_arrival = [&]() -> auto& {
      return batch.futures[arrivals->wait_for(failures, limit.patience)];
    };
    for (auto&& callable : callables) {
      for (; failures < arrivals->count(); ++failures) {
        if (auto& future = next_arrival(); future.succeeds()) return future.get();
      }
      if (!batch.futures.empty() && limit.has_passed()) detail::time_out_any();
      batch.add([&, index = batch.futures.size()] {
        return submit(detail::Entrant<R, F>(
            detail::element_of<Range>(std::forward<decltype(callable)>(callable)), arrivals,
            index));
      });
    }
    if (batch.futures.empty()) detail::refuse_value("callables", "empty", "invoke_any needs one");
    for (;; ++failures) {
      auto& future = next_arrival();
      if (failures + 1 == batch.futures.size() || future.succeeds()) return future.get();
    }
  }

  /// `co_await pool.schedule()` goes on as a task of the pool, and throws if the pool refuses or
  /// drops that task. It needs <poolproof/coroutine.hpp>.
  /// @check{CheckedCoroutine.ScheduleRacesWithShutdownNow}
  /// @check{CheckedCoroutine.AnEvictedOneIsResumedWithAnError}
  template <class Awaiter = detail::PoolAwaiter<R>>
  [[nodiscard]] Awaiter schedule(TaskOptions options = {}) {
    return Awaiter(*this, options);
  }

  /// Drops a task that is still in the queue, and says whether it was.
  /// @check{backlog-vs-remove} @check{remove-after-shutdown}
  bool remove(TaskId id) { return !is_inherited() && hold()->remove(id); }

  /// Drops the queued tasks whose futures were cancelled, and returns how many.
  /// @check{purge-spares-live-tasks} @check{purge-after-shutdown}
  std::int64_t purge() { return is_inherited() ? 0 : hold()->purge(); }

  // Shutting down and waiting. One of the pool's own threads would wait for itself, so there a wait
  // with no time limit throws std::system_error, as std::thread::join does. In a faithful variant
  // it hangs, as upstream's does.

  /// Refuses new tasks from now on. Those accepted still run. It does not wait.
  /// @check{submit-vs-shutdown} @check{shutdown-drains-queue}
  void shutdown() {
    if (!is_inherited()) hold()->shutdown();
  }

  /// Also asks running tasks to stop, and returns the queued ones, which can still be run. It
  /// needs no memory.
  /// @check{submit-vs-shutdown-now} @check{two-shutdown-nows}
  /// @check{Hardened.ShutdownNowNeedsNoMemory}
  std::vector<Task> shutdown_now() {
    return is_inherited() ? std::vector<Task>() : hold()->shutdown_now();
  }

  /// Says whether the pool terminated in time.
  /// @check{CheckedPool.AwaitTerminationIsTrueOnlyAfterTheLastTaskAndTheHook}
  /// @check{CheckedWaits.ATaskThatAwaitsItsOwnPoolGetsAnError}
  bool await_termination(const WaitLimit& limit = Timeout::forever()) {
    return await(limit, &Executor::await_termination);
  }

  /// Says whether, in time, there was a moment with no task queued or running on a worker.
  /// @check{CheckedPool.AwaitIdleIsTrueOnlyAfterEveryTask} @check{await-idle-vs-submit}
  bool await_idle(const WaitLimit& limit = Timeout::forever()) {
    return await(limit, &Executor::await_idle);
  }

  [[nodiscard]] RunState run_state() const {
    return is_inherited() ? RunState::terminated : detail::state_of(executor_->ctl_.load());
  }
  [[nodiscard]] bool is_shutdown() const { return run_state() != RunState::running; }
  [[nodiscard]] bool is_terminated() const { return run_state() == RunState::terminated; }
  [[nodiscard]] bool is_terminating() const {
    const RunState state = run_state();
    return state != RunState::running && state != RunState::terminated;
  }

  // Settings. A bad value throws std::invalid_argument and changes nothing. In a hardened variant,
  // a thread that then fails to start goes to Options::on_error.

  void set_core_size(std::int64_t size) { own().set_core_size(size); }
  void set_max_size(std::int64_t size) { own().set_max_size(size); }
  void set_keep_alive(Timeout keep_alive) { own().set_keep_alive(keep_alive); }
  void allow_core_timeout(bool allow) { own().allow_core_timeout(allow); }
  void set_renewal_delay(Timeout delay) {
    detail::check_not_negative("renewal_delay", delay);
    own().renewal_delay_.store(delay.length().count());
  }

  /// Also removes the rejection handler, if there is one.
  /// @check{Hardened.TheLatestRejectionSettingWins}
  void set_rejection(Rejection policy) {
    own().rejection_.store(policy);
    set_rejection_handler({});
  }

  /// The callable that these replace is destroyed once no call of it is in progress. Only the
  /// thread factory that came with the options stays as long as the pool.
  /// @check{CheckedPool.AHandlerOutlivesACallThatRacesItsRemoval}
  /// @check{Rejection.AReplacedHandlerOrFactoryIsDestroyed}
  void set_rejection_handler(typename Options::RejectionHandler handler) {
    own().on_rejected_.set(std::move(handler));
  }
  void set_thread_factory(typename Options::ThreadFactory factory) {
    own().thread_factory_.set(std::move(factory));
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

  [[nodiscard]] typename Options::RejectionHandler copy_rejection_handler() const {
    return own().on_rejected_.copy();
  }
  [[nodiscard]] typename Options::ThreadFactory copy_thread_factory() const {
    return own().thread_factory_.copy();
  }

  /// The reference is good for as long as the pool, so that callable is kept even once replaced.
  /// @check{Rejection.AReferenceToAHandlerLastsAsLongAsThePool}
  [[nodiscard]] const typename Options::RejectionHandler& rejection_handler() const {
    return own().on_rejected_.pin();
  }
  [[nodiscard]] const typename Options::ThreadFactory& thread_factory() const {
    return own().thread_factory_.pin();
  }

  // Threads.

  /// Says whether a core thread was missing, and is now started.
  /// @check{Growth.PrestartsOneOrAll}
  bool prestart_core_thread() { return own().prestart_core_thread(); }

  /// Starts at most `core` threads, and returns how many. A hardened variant throws only if it
  /// could start none; a later failure goes to Options::on_error.
  /// @check{Threads.PrestartingEndsThoughWorkersRetireAsFastAsTheyStart}
  /// @check{Allocation.PrestartingThrowsOnlyIfItStartedNoThread}
  std::int64_t prestart_all_core_threads() { return own().prestart_all_core_threads(); }

  /// Has every present thread replaced, after its task or its keep-alive, one per renewal delay.
  /// That frees their thread-local data. A queue-first pool throws std::logic_error.
  /// @check{renewal-after-task} @check{idle-thread-is-renewed}
  /// @check{Threads.OnlyOneIsRenewedInEachDelay}
  void renew_threads() { own().renew_threads(); }

  // Monitoring. Each getter after these two is one field of stats().

  [[nodiscard]] Metrics metrics() const
    requires detail::Counting<R>
  {
    return executor_->metrics();
  }
  [[nodiscard]] Stats stats() const { return is_inherited() ? Stats{} : executor_->stats(); }
  [[nodiscard]] std::int64_t pool_size() const { return stats().pool_size; }
  [[nodiscard]] std::int64_t active_count() const { return stats().active; }
  [[nodiscard]] std::int64_t queue_size() const { return stats().queued; }
  [[nodiscard]] std::int64_t completed_task_count() const { return stats().completed; }
  [[nodiscard]] std::int64_t largest_pool_size() const { return stats().largest; }
  [[nodiscard]] std::int64_t task_count() const { return stats().task_count; }
  [[nodiscard]] std::int64_t submitted_count() const { return stats().submitted; }

 private:
  friend struct detail::Inspector<R>;
  friend class detail::PoolShare<R>;
  using Executor = detail::Executor<R>;
  using Wait = detail::Wait<R>;

  static constexpr const char* inherited =
      "poolproof: this is a child of fork, and the pool's threads are in the parent";

  struct Idle {};
  BasicThreadPool(Idle /*unused*/, Options options)
      : executor_(new Executor(detail::checked(std::move(options)))) {}

  /// For a call in which a task or a hook may destroy this object. [destroy-inside-execute]
  [[nodiscard]] detail::Shared<Executor> hold() const { return executor_; }

  [[nodiscard]] bool is_inherited() const { return executor_->origin_.is_inherited(); }

  [[nodiscard]] Executor& own() const {
    if (is_inherited()) throw std::logic_error(inherited);
    return *executor_;
  }

  [[nodiscard]] detail::Shared<Executor> hold_for(const Task& task) const {
    if (!task) detail::refuse_value("task", "empty", "it must be callable");
    if (is_inherited()) throw RejectedExecution(inherited);
    return hold();
  }

  TaskId hand_in(Task& task) {
    return detail::flat<R>([&] { return hold_for(task)->submit(task, {}); });
  }

  /// The task that fills a new promise, and the promise.
  template <class F>
  static auto package(F&& callable, TaskOptions options) {
    detail::Shared promise(new detail::Promise<R, Result<F>>);
    Task task(detail::Packaged<R, std::decay_t<F>>(std::forward<F>(callable), promise), options);
    return std::pair(std::move(task), std::move(promise));
  }

  /// Makes a call that may wait in the queue, and has a request to stop wake it.
  template <class Call>
  auto within(const WaitLimit& limit, Call call) {
    const detail::Alarm alarm(limit, WakeWatchers{&*executor_});
    Wait wait = limit.time;
    if (limit.stop) wait.stop = &*limit.stop;
    return call(wait);
  }

  struct WakeWatchers {
    void operator()() const { executor->queue_.wake_watchers(); }
    Executor* executor;
  };

  bool await(const WaitLimit& limit, bool (Executor::*until)(Wait)) {
    if (is_inherited()) return true;
    Executor& executor = *executor_;
    if (!limit.time.is_forever() || variant().is_faithful() ||
        !executor.threads_.has_this_thread()) {
      return within(limit, [&](Wait wait) { return (executor.*until)(wait); });
    }
    if ((executor.*until)({})) return true;  // As the terminated hook finds the pool idle.
    throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                            "poolproof: one of the pool's own threads awaits the pool");
  }

  detail::Shared<Executor> executor_;
};

}  // namespace poolproof
