// The blocking queue: unbounded, bounded or a direct hand-off. Each call is atomic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <poolproof/detail/idle_stack.hpp>
#include <poolproof/detail/patience.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/detail/task_store.hpp>
#include <poolproof/detail/unwinding.hpp>
#include <poolproof/detail/worker.hpp>

namespace poolproof::detail {

enum class Taken : std::uint8_t { task, timed_out, interrupted };

/// With capacity 0 an offer succeeds only if a worker is waiting. The task is that worker's from
/// then on, so the queue calls itself empty, as Java's SynchronousQueue does. The worker that is
/// woken is the one that began to wait last.
///
/// When tasks pile up in an unbounded FIFO queue, a worker moves the pile to a shelf that has a
/// mutex of its own. Workers empty the shelf while submitters fill the queue behind it, and neither
/// waits for the other. Whoever needs both mutexes takes the queue's first.
///
/// Calls that take a task out hand it to the caller, so no task is destroyed under a mutex.
template <Runtime R>
class Queue {
 public:
  using Task = BasicTask<R>;

  Queue(std::optional<std::int64_t> capacity, QueueOrder order)
      : capacity_(capacity ? static_cast<std::size_t>(*capacity) : unbounded), order_(order) {}

  /// Moves `task` in and sets `id`, if there is room. Otherwise, or if it throws, neither changes.
  bool offer(Task& task, TaskId& id) {
    Lock lock(mutex_);
    return push(lock, task, id);
  }

  /// The same, but waits for room until `timeout` or `give_up()`. See announce().
  template <class Predicate>
  bool offer(Task& task, TaskId& id, Timeout timeout, Predicate give_up) {
    if (!timeout.is_positive()) return offer(task, id);
    const Watcher watcher(*this);
    Lock lock(mutex_);
    Patience<R>(timeout).wait(changed_, lock, [&] { return has_room() || give_up(); });
    return push(lock, task, id);
  }

  /// For a worker. As in Java, an interrupt that is already raised wins over a task.
  Taken take(Task& task, Worker<R>& worker, Timeout timeout) {
    if (worker.tries_shelf) {
      const Lock lock(shelf_mutex_);
      if (!shelf_->empty()) {
        if (worker.interrupt.clear()) return Taken::interrupted;
        pop(*shelf_, task);
        return Taken::task;
      }
      worker.tries_shelf = false;
    }
    Lock lock(mutex_);
    if (worker.interrupt.clear()) return Taken::interrupted;
    const Taken taken = try_pop(task) ? Taken::task : await_task(lock, task, worker, timeout);
    if (taken != Taken::task) return taken;
    worker.tries_shelf = state_->shelved;
    if (capacity_ != unbounded) tell_watchers();
    if (state_->shelved || !state_->tasks.empty()) wake_one(lock);
    return Taken::task;
  }

  /// Has waiting workers look at their interrupts.
  void wake_workers() {
    const Lock lock(mutex_);
    if (is_hand_off()) return state_->idle.wake_all();
    if (state_->waiting > 0) not_empty_.notify_all();
  }

  [[gnu::noinline]] [[nodiscard]] std::size_t size() const {
    const Lock lock(mutex_);
    const auto shelf_lock = lock_shelf();
    const std::size_t size = is_hand_off() ? 0 : held();
    R::note(Note{Did::find_size, 0, static_cast<std::int64_t>(size)});
    return size;
  }

  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] bool is_hand_off() const { return capacity_ == 0; }

  /// The task that would run next, or an empty one.
  Task extract_head() {
    return extract_one([&](Store& store, Task& task) {
      if (!store.empty()) store.pop(task, order_);
    });
  }
  Task extract(TaskId id) {
    return extract_one([&](Store& store, Task& task) { task = store.extract(id, order_); });
  }

  /// If this throws, it has taken no task.
  std::vector<Task> extract_cancelled() {
    return extract_many([&](std::vector<Task>& tasks) {
      tasks.reserve(held());
      if (state_->shelved) shelf_->extract_cancelled(tasks, order_);
      state_->tasks.extract_cancelled(tasks, order_);
    });
  }

  /// It needs no memory, because shutdown_now comes here when it can no longer turn back.
  std::vector<Task> extract_all() {
    return extract_many([&](std::vector<Task>& tasks) {
      if (state_->shelved) state_->tasks.take_back_from(*shelf_);
      tasks = state_->tasks.extract_all(order_);
    });
  }

  /// Waits until `ready(tasks held, workers waiting)`, and returns false if the wait ends first.
  /// Whoever changes anything else that it reads calls announce() afterwards.
  template <class Predicate>
  bool watch(Wait<R> wait, Predicate ready) {
    const Watcher watcher(*this);
    Lock lock(mutex_);
    for (Patience<R> patience(wait.time);; patience.wait(changed_, lock)) {
      if (const auto shelf_lock = lock_shelf(); ready(held(), state_->waiting)) return true;
      if (patience.is_spent() || wait.is_stopped()) return false;
    }
  }

  /// A watcher counts itself before it reads, and this reads the count after the caller's write, so
  /// one of the two sees the other.
  void announce() {
    if (watchers_.load() > 0) wake_watchers();
  }

  /// For a write that may not be sequentially consistent, as a request to stop is not.
  [[gnu::noinline]] void wake_watchers() {
    const Lock lock(mutex_);
    changed_.notify_all();
  }

 private:
  friend struct Inspector<R>;
  using Lock = typename R::template Lock<typename R::Mutex>;
  using Store = TaskStore<R>;

  static constexpr std::size_t unbounded = (std::numeric_limits<std::size_t>::max)();
  static constexpr std::size_t smallest_pile = 3;

  struct State {
    Store tasks;
    std::size_t waiting = 0;  ///< Workers inside take().
    bool waking = false;      ///< One of them is sure to look at the tasks again.
    bool shelved = false;     ///< The shelf may have tasks, which come before these.
    IdleStack<R> idle;        ///< In a hand-off, the workers that wait.
  };

  class Watcher {
   public:
    explicit Watcher(Queue& queue) : queue_(queue) { queue_.watchers_.fetch_add(1); }
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher() { queue_.watchers_.fetch_sub(1); }

   private:
    Queue& queue_;
  };

  [[nodiscard]] bool has_room() const {
    if (capacity_ == unbounded) return true;
    return state_->tasks.size() < (is_hand_off() ? state_->waiting : capacity_);
  }

  bool push(Lock& lock, Task& task, TaskId& id) {
    const std::uint32_t tag = task.tag();
    if (!has_room()) {
      R::note(Note{Did::find_full, tag});
      return false;
    }
    id = state_->tasks.push(task, order_);
    R::note(Note{Did::enqueue, tag});
    wake_one(lock);
    return true;
  }

  /// One worker is woken at a time, and it wakes the next if it leaves a task behind. So whenever a
  /// task is held and a worker waits, `waking` is true. This may release `lock`.
  void wake_one(Lock& lock) {
    if (state_->waiting == 0 || state_->waking) return;
    state_->waking = true;
    if (is_hand_off()) return state_->idle.wake_top();
    lock.unlock();  // Or the worker would wake only to wait for the mutex.
    not_empty_.notify_one();
  }

  [[gnu::noinline]] Taken await_task(Lock& lock, Task& task, Worker<R>& worker, Timeout timeout) {
    if (is_hand_off()) state_->idle.push(worker.place);
    const Finally leave_stack([&] {
      if (is_hand_off()) state_->idle.erase(worker.place);
    });
    for (Patience<R> patience(timeout); !patience.is_spent();) {
      wait_once(is_hand_off() ? *worker.place.turn : not_empty_, lock, patience);
      // A task comes first here, or this worker might carry off the notification meant for it.
      if (try_pop(task)) return Taken::task;
      if (worker.interrupt.clear()) return Taken::interrupted;
    }
    return Taken::timed_out;
  }

  /// A thread that is cancelled here holds the mutex again as it unwinds.
  void wait_once(typename R::Condition& condition, Lock& lock, Patience<R>& patience) {
    const Timeout until_trim = state_->tasks.trim();
    ++state_->waiting;
    const Finally stop_waiting([this] {
      --state_->waiting;
      state_->waking = false;
    });
    tell_watchers();
    patience.wait_at_most(until_trim, condition, lock);
  }

  bool try_pop(Task& task) {
    const bool piled_up = capacity_ == unbounded && order_ == QueueOrder::fifo &&
                          state_->tasks.size() >= smallest_pile;
    if (state_->shelved || piled_up) {
      const Lock lock(shelf_mutex_);
      if (shelf_->empty() && piled_up) shelf_->refill_from(state_->tasks);
      state_->shelved = !shelf_->empty();
      if (state_->shelved) return pop(*shelf_, task);
      state_->tasks.take_memory_from(*shelf_);
    }
    return !state_->tasks.empty() && pop(state_->tasks, task);
  }

  bool pop(Store& store, Task& task) {
    store.pop(task, order_);
    R::note(Note{Did::dequeue, task.tag()});
    return true;
  }

  std::optional<Lock> lock_shelf() const {
    if (!state_->shelved) return std::nullopt;
    return std::optional<Lock>(std::in_place, shelf_mutex_);
  }

  /// The caller holds the mutex, and lock_shelf().
  [[nodiscard]] std::size_t held() const {
    return state_->tasks.size() + (state_->shelved ? shelf_->size() : 0);
  }

  template <class Choose>
  Task extract_one(Choose choose) {
    Task task;
    if (is_hand_off()) return task;
    const Lock lock(mutex_);
    const auto shelf_lock = lock_shelf();
    if (shelf_lock) choose(*shelf_, task);
    if (!task) choose(state_->tasks, task);
    if (task) R::note(Note{Did::extract, task.tag()});
    tell_watchers();
    return task;
  }

  template <class Choose>
  std::vector<Task> extract_many(Choose choose) {
    std::vector<Task> tasks;
    if (is_hand_off()) return tasks;
    const Lock lock(mutex_);
    const auto shelf_lock = lock_shelf();
    choose(tasks);
    for (const Task& task : tasks) R::note(Note{Did::extract, task.tag()});
    tell_watchers();
    return tasks;
  }

  void tell_watchers() {
    if (watchers_.load() > 0) changed_.notify_all();
  }

  const std::size_t capacity_;
  const QueueOrder order_;
  typename R::Gap before_mutex_{};
  mutable typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
  typename R::Condition not_empty_;  ///< Workers wait here, except in a hand-off.
  typename R::Condition changed_;    ///< Watchers wait here.
  typename R::template Atomic<std::int32_t> watchers_{0};

  typename R::Gap before_shelf_{};
  mutable typename R::Mutex shelf_mutex_;
  typename R::template Guarded<Store> shelf_{shelf_mutex_};
};

}  // namespace poolproof::detail
