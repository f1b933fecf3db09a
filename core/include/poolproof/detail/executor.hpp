// The pool's state, which its handle and its threads share. The functions are defined by subject:
//
//   algorithm.hpp   execute, add_worker, run_worker, get_task, process_worker_exit, try_terminate
//   submission.hpp  what surrounds execute: the rejection policies, and Tomcat's offer and force
//   lifecycle.hpp   shutting down, waiting, and taking tasks back
//   sizing.hpp      the setters, prestart and thread renewal
//   monitoring.hpp  stats and metrics
//
// What every task goes through is inlined by flat(), and `noinline` keeps the rest out of it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <limits>
#include <list>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <poolproof/detail/counters.hpp>
#include <poolproof/detail/ctl.hpp>
#include <poolproof/detail/flat.hpp>
#include <poolproof/detail/process.hpp>
#include <poolproof/detail/queue.hpp>
#include <poolproof/detail/replaceable.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/detail/shared.hpp>
#include <poolproof/detail/thread_group.hpp>
#include <poolproof/detail/unwinding.hpp>
#include <poolproof/detail/worker.hpp>
#include <poolproof/options.hpp>

namespace poolproof {
template <Runtime R>
class BasicThreadPool;
}  // namespace poolproof

namespace poolproof::detail {

template <Runtime R>
class PoolShare;

/// Which size a new worker must stay within.
enum class Limit : std::uint8_t { core, max };

enum class Answer : std::uint8_t {
  accepted,
  refused,    ///< By the run state or the limit.
  no_thread,  ///< The thread factory declined.
};

/// Whether a worker has already given up its count when it leaves its loop. A byte would share its
/// register with dead values, and those tell the checker's states apart.
// NOLINTNEXTLINE(performance-enum-size)
enum class Exit : std::uint32_t { counted_out, abrupt };

/// What follows if the pool does not take a task.
enum class Otherwise : std::uint8_t { apply_policy, give_back };

enum class Wake : std::uint8_t { one, all };

template <Runtime R>
class Executor {
 public:
  using Task = BasicTask<R>;
  using Options = BasicOptions<R>;
  template <class T>
  using Atomic = typename R::template Atomic<T>;

  [[gnu::cold]] explicit Executor(Options options)
      : core_(narrow(options.core)),
        max_(narrow(options.max)),
        keep_alive_(options.keep_alive.length().count()),
        core_timeout_(options.core_timeout),
        rejection_(options.rejection),
        renewal_delay_(options.renewal_delay.length().count()),
        thread_factory_(std::move(options.thread_factory)),
        options_(std::move(options)),
        queue_(options_.queue_capacity, options_.queue_order) {
    if (options_.on_rejected) on_rejected_.set(std::exchange(options_.on_rejected, {}));
  }

  // submission.hpp
  TaskId submit(Task& task, Wait<R> wait);
  bool try_submit(Task& task, TaskId& id, Wait<R> wait);

  // lifecycle.hpp
  void shutdown();
  std::vector<Task> shutdown_now();
  bool await_termination(Wait<R> wait);
  bool await_idle(Wait<R> wait);
  [[gnu::cold]] void close();
  bool remove(TaskId id);
  std::int64_t purge();

  // sizing.hpp
  void set_core_size(std::int64_t size);
  void set_max_size(std::int64_t size);
  void set_keep_alive(Timeout keep_alive);
  void allow_core_timeout(bool allow);
  bool prestart_core_thread();
  std::int64_t prestart_all_core_threads();
  void start_core_threads(std::int64_t& started);
  void renew_threads();

  // monitoring.hpp
  Stats stats() const;
  Metrics metrics() const
    requires Counting<R>;

  Count<R> owners;  ///< For Shared: the handle, each thread, and calls in progress.

 private:
  friend struct Inspector<R>;
  friend class PoolShare<R>;
  friend class BasicThreadPool<R>;  // For the plain getters and setters.

  using Worker = detail::Worker<R>;
  using MainLock = typename R::template Lock<typename R::RecursiveMutex>;
  using Gap = typename R::Gap;
  using Uncancellable = typename Process<R>::Uncancellable;
  class Tally;
  struct Body;

  /// What only the holder of the main lock may touch.
  struct Roster {
    std::list<Worker*> workers;  ///< Each is owned by its thread.
    std::int64_t largest = 0;
    std::int64_t completed = 0;  ///< By workers that have left.
  };

  // algorithm.hpp
  Answer execute(Task& task, TaskId& id);
  Answer recheck_queued(Task& task, TaskId id);
  [[gnu::noinline]] Answer add_worker(Task* first_task, Limit limit, std::int64_t started = 0);
  bool reserve_worker(const Task* first_task, Limit limit, std::int64_t started);
  Answer start_worker(std::unique_ptr<Worker>& worker, Task* first_task);
  void add_worker_failed(Worker* worker, Task* first_task);
  void run_worker(std::unique_ptr<Worker> worker);
  std::optional<Exit> run_task(Worker& worker, Task& task);
  std::optional<Exit> get_task(Worker& worker, Task& task);
  void process_worker_exit(std::unique_ptr<Worker> worker, Exit exit);
  bool needs_replacement(Ctl c);
  void try_terminate();
  void interrupt_idle_workers(Wake how_many);

  // submission.hpp
  void wrap(Task& task);
  bool admit(Task& task, TaskId& id, Wait<R> wait, Otherwise otherwise);
  [[gnu::noinline]] bool offer_again(Task& task, TaskId& id, Wait<R> wait, Otherwise otherwise);
  [[gnu::noinline]] bool has_missed_a_free_worker(Wait<R> wait);
  [[gnu::noinline]] bool is_at_max();
  bool offer(Task& task, TaskId& id);
  std::int32_t pool_size_unlocked();
  [[gnu::noinline]] TaskId force(Task& task, Wait<R> wait, Tally& tally);
  [[gnu::noinline]] bool reject(Task& task, int& idle_rounds);
  bool evict_head(int& idle_rounds);
  void call(Worker& worker, Task& task);
  void mark_free(Worker& worker);
  void unmark_free(Worker& worker);
  void after_task(Task& task, const std::exception_ptr& error);
  [[gnu::noinline]] void after_failure(Task& task);
  void count_out(std::size_t tasks);

  // lifecycle.hpp
  void launch(std::unique_ptr<Worker>& worker, BasicThreadPlan<R>& plan);
  [[gnu::noinline]] void end_worker(std::unique_ptr<Worker> worker, Exit exit) noexcept;
  [[gnu::cold]] void abandon_worker(std::unique_ptr<Worker> worker);
  void enrol(Worker& worker);
  void strike_off(Worker& worker);
  void annul_record(const Worker& worker);
  void advance_run_state(RunState target);
  [[gnu::cold]] std::vector<Task> stop();
  [[gnu::noinline]] void ask_tasks_to_stop();
  [[gnu::noinline]] bool take_back(TaskId id, Task& task);
  void drop(Task& task, DropReason reason);
  [[gnu::noinline]] void report(const std::exception_ptr& error) noexcept;
  [[gnu::noinline]] void report_caught();

  // sizing.hpp
  std::optional<MainLock> lock_sizes();
  bool add_worker_after_change(Limit limit);
  Timeout idle_timeout(const Worker& worker, bool timed);
  bool is_stale(const Worker& worker);
  [[gnu::noinline]] bool should_renew(const Worker& worker);

  static std::int32_t narrow(std::int64_t size) {
    return static_cast<std::int32_t>(std::min<std::int64_t>(size, count_mask));
  }
  static Timeout read(const Atomic<std::int64_t>& nanoseconds) {
    return std::chrono::nanoseconds(nanoseconds.load());
  }
  [[nodiscard]] bool has(Repair repair) const { return options_.variant.has(repair); }
  [[nodiscard]] bool threads_first() const { return options_.variant.threads_first(); }

  [[nodiscard]] bool counts_free_workers() const {
    return queue_.is_hand_off() && has(Repair::confirm_full);
  }

  static constexpr std::int64_t never = (std::numeric_limits<std::int64_t>::min)();

  // The gaps keep what each task writes away from what each task only reads.
  Gap after_owners_{};
  Atomic<Ctl> ctl_{ctl_of(RunState::running, 0)};
  typename Process<R>::Origin origin_;  ///< The process that has its threads.

  // Java's volatile settings. Times are in nanoseconds.
  Atomic<std::int32_t> core_;
  Atomic<std::int32_t> max_;
  Atomic<std::int64_t> keep_alive_;
  Atomic<bool> core_timeout_;
  Atomic<Rejection> rejection_;
  Atomic<std::int64_t> renewal_delay_;
  Replaceable<R, typename Options::ThreadFactory> thread_factory_;
  Replaceable<R, typename Options::RejectionHandler> on_rejected_;
  Options options_;  ///< For the settings that never change.

  // Tomcat's additions.
  Atomic<std::int32_t> roster_size_{0};       ///< Tomcat reads the worker set's size unlocked.
  Atomic<std::uint64_t> generation_{0};       ///< How often threads have been renewed.
  Atomic<std::int64_t> last_renewal_{never};  ///< When an old thread last ended itself.
  Gap before_submitted_{};
  Atomic<std::int64_t> submitted_{0};  ///< Tasks submitted and not yet ended.

  Atomic<std::int32_t> free_workers_{0};  ///< See mark_free().
  Counters<R> counters_;

  Gap before_queue_{};
  Queue<R> queue_;
  mutable typename R::RecursiveMutex main_lock_;
  typename R::template Guarded<Roster> roster_{main_lock_};

  /// The half of Java's interrupt that asks running tasks to stop.
  typename R::StopSource stop_source_;
  const typename R::StopToken stop_token_ = stop_source_.get_token();
  typename R::RecursiveMutex stop_lock_;

  ThreadGroup<R> threads_;
};

}  // namespace poolproof::detail
