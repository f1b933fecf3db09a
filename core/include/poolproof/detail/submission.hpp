// What surrounds execute: Tomcat's submitted count, offer and force, and the rejection policies.
#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <utility>

#include <poolproof/detail/executor.hpp>

namespace poolproof::detail {

namespace refusal {
inline constexpr const char* shut_down = "poolproof: task refused: the pool is shut down";
inline constexpr const char* full =
    "poolproof: task refused: no room in the queue, and no new thread";
}  // namespace refusal

/// The longest that a hand-off waits for a free worker to come back.
inline constexpr std::chrono::seconds free_worker_wait{1};

/// One submission's share of Tomcat's submitted count.
template <Runtime R>
class Executor<R>::Tally {
 public:
  explicit Tally(Executor& pool) : pool_(pool), held_(pool.threads_first()) {
    if (held_) pool_.submitted_.fetch_add(1);
  }
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally() { settle(); }

  /// The task was accepted, and takes the share with it.
  void pass_on() { held_ = false; }

  void give_back() {
    if (std::exchange(held_, false)) pool_.submitted_.fetch_sub(1);
  }

  /// Repair [refused-after-shutdown]. Tomcat gives it back only when force finds the queue full.
  void settle() {
    if (pool_.has(Repair::exact_count)) give_back();
  }

 private:
  Executor& pool_;
  bool held_;
};

/// Tomcat's execute, and the JDK's call of the rejection policy. It waits up to `wait` for room.
template <Runtime R>
TaskId Executor<R>::submit(Task& task, Wait<R> wait) {
  wrap(task);
  // Departure: discard-oldest goes round this loop, where upstream calls execute recursively.
  for (int idle_rounds = 0;; wait = {}) {
    Tally tally(*this);
    if (TaskId id = TaskId::none; admit(task, id, wait, Otherwise::apply_policy)) {
      tally.pass_on();
      return id;
    }
    if (!threads_first() || has(Repair::queue_before_reject)) {
      tally.settle();
      if (reject(task, idle_rounds)) return TaskId::none;
      continue;
    }
    // Tomcat. Its offer may have declined a task that there is room for, but it finds out only if
    // the policy throws. It cannot tell that from a task, run by its caller, that throws.
    try {
      if (reject(task, idle_rounds)) return TaskId::none;
      continue;
    } catch (const RejectedExecution&) {
      if (!task) throw;  // A handler has moved it away.
    }
    return force(task, wait, tally);
  }
}

/// The same with no policy. Unless it says true, the caller still has the task.
template <Runtime R>
bool Executor<R>::try_submit(Task& task, TaskId& id, Wait<R> wait) {
  wrap(task);
  Tally tally(*this);
  if (admit(task, id, wait, Otherwise::give_back)) {
    tally.pass_on();
    return true;
  }
  tally.give_back();
  counters_.refused.add();
  return false;
}

template <Runtime R>
void Executor<R>::wrap(Task& task) {
  if (!options_.wrap_task) return;
  options_.wrap_task(task);
  if (!task) refuse_value("task", "empty", "wrap_task must leave one");
}

/// Says whether the pool took the task.
template <Runtime R>
bool Executor<R>::admit(Task& task, TaskId& id, Wait<R> wait, Otherwise otherwise) {
  for (;; wait = {}) {
    const Answer answer = execute(task, id);
    if (answer == Answer::accepted) return true;
    if (offer_again(task, id, wait, otherwise)) return recheck_queued(task, id) == Answer::accepted;
    if (has_missed_a_free_worker(wait)) continue;
    // Repair [shrink-vs-submit]. The count that was refused may be older than the max it met.
    if (answer == Answer::no_thread || !has(Repair::confirm_full) || is_at_max()) return false;
  }
}

/// The queue's second chance, for a task that got no new thread. Says whether the task went in.
template <Runtime R>
bool Executor<R>::offer_again(Task& task, TaskId& id, Wait<R> wait, Otherwise otherwise) {
  // Repair: a future is ready before its worker waits again, so upstream's hand-off can refuse a
  // lone caller that submits after get(). This waits for a free worker to come back or to leave.
  // The after-hook may hold it up for good, and one of the pool's own threads may be that worker.
  const bool for_worker = !wait.time.is_positive() && counts_free_workers() &&
                          free_workers_.load() > 0 && !threads_.has_this_thread();
  if (for_worker) wait.time = free_worker_wait;

  // Repair [false-rejection]. A timed submission to a queue-first pool waits here too.
  const bool is_last_chance = has(Repair::queue_before_reject) || otherwise == Otherwise::give_back;
  const bool try_queue = threads_first() ? is_last_chance : wait.time.is_positive();
  return try_queue && is_running(ctl_.load()) && queue_.offer(task, id, wait.time, [&] {
    if (!is_running(ctl_.load()) || wait.is_stopped()) return true;
    return for_worker && free_workers_.load() == 0;
  });
}

/// A short wait must not refuse a task that a submission with no wait would have handed off.
template <Runtime R>
bool Executor<R>::has_missed_a_free_worker(Wait<R> wait) {
  const bool was_short = wait.time.is_positive() && wait.time < free_worker_wait;
  return was_short && counts_free_workers() && !wait.is_stopped() && free_workers_.load() > 0;
}

template <Runtime R>
bool Executor<R>::is_at_max() {
  const MainLock lock(main_lock_);  // The setters hold it.
  const Ctl c = ctl_.load();
  return !is_running(c) || count_of(c) >= max_.load();
}

/// Tomcat's TaskQueue.offer calls the queue full while a thread could be started instead.
template <Runtime R>
bool Executor<R>::offer(Task& task, TaskId& id) {
  // Each value is read in a statement of its own, because C++ does not order operands.
  const auto prefers_a_thread = [this] {
    if (const std::int32_t size = pool_size_unlocked(); size == max_.load()) return false;
    if (const std::int64_t submitted = submitted_.load(); submitted <= pool_size_unlocked()) {
      return false;  // Some worker seems to be idle.
    }
    const std::int32_t size = pool_size_unlocked();
    return size < max_.load();
  };
  if (threads_first() && prefers_a_thread()) {
    R::note(Note{Did::decline, task.tag()});
    return false;
  }
  return queue_.offer(task, id);
}

template <Runtime R>
std::int32_t Executor<R>::pool_size_unlocked() {
  return at_least(ctl_.load(), RunState::tidying) ? 0 : roster_size_.load();
}

/// Tomcat's TaskQueue.force, and the rest of the catch block that calls it.
template <Runtime R>
TaskId Executor<R>::force(Task& task, Wait<R> wait, Tally& tally) {
  R::note(Note{Did::force, task.tag()});
  if (!is_running(ctl_.load())) throw RejectedExecution(refusal::shut_down);
  TaskId id = TaskId::none;
  if (!queue_.offer(task, id, wait.time, [&] { return wait.is_stopped(); })) {
    tally.give_back();
    throw RejectedExecution(refusal::full);
  }
  // Repair [force-no-worker]. Only a variant without queue_before_reject comes here.
  if (has(Repair::recheck) && recheck_queued(task, id) != Answer::accepted) {
    throw RejectedExecution(refusal::shut_down);
  }
  tally.pass_on();
  return id;
}

/// Applies the rejection policy. Returns false if the task is to be submitted again.
template <Runtime R>
bool Executor<R>::reject(Task& task, int& idle_rounds) {
  R::note(Note{Did::reject, task.tag()});
  const auto handler = on_rejected_.lease();
  const Rejection policy = handler.value != nullptr ? Rejection::discard : rejection_.load();
  const bool running = is_running(ctl_.load());
  if (policy == Rejection::caller_runs && running) {
    counters_.run_by_caller.add();
    task();
    return true;
  }
  if (policy == Rejection::discard_oldest && running && evict_head(idle_rounds)) return false;

  counters_.refused.add();  // Even if Tomcat goes on to force it in, as a handler would count.
  if (handler.value != nullptr) (*handler.value)(task);
  if (policy == Rejection::abort) {
    throw RejectedExecution(running ? refusal::full : refusal::shut_down);
  }
  drop(task, running ? DropReason::discarded : DropReason::shut_down);
  return true;
}

/// Discard-oldest. Says whether another attempt is worth making.
template <Runtime R>
bool Executor<R>::evict_head(int& idle_rounds) {
  Task oldest = queue_.extract_head();
  if (!oldest) {
    // Departure: with nothing to evict, upstream tries again until its stack overflows.
    constexpr int most_idle_rounds = 16;
    return !queue_.is_hand_off() && ++idle_rounds < most_idle_rounds;
  }
  count_out(1);
  counters_.evicted.add();
  drop(oldest, DropReason::evicted);
  // Repair [evict-after-shutdown]. A worker may be waiting for that very task.
  if (has(Repair::tidy_after_evict)) try_terminate();
  return true;
}

/// Runnable.run(), on a worker.
template <Runtime R>
void Executor<R>::call(Worker& worker, Task& task) {
  struct Caller final : Attendant {  // NOLINT(*-virtual-class-destructor): it is final
    Caller(Executor& its_pool, Worker& its_worker) : pool(its_pool), worker(its_worker) {}
    void mark_free() override { pool.mark_free(worker); }
    void unmark_free() override { pool.unmark_free(worker); }

    Executor& pool;
    Worker& worker;
  } caller(*this, worker);
  Agenda agenda(caller);

  Ending ending = Ending::failed;
  const Finally count([&] {
    if (ending == Ending::failed) counters_.failed.add();
    if (ending == Ending::cancelled) counters_.cancelled.add();
  });
  ending = task.run(stop_token_, agenda);
}

/// A worker is free from just before it makes a future ready until it starts other work or leaves.
template <Runtime R>
void Executor<R>::mark_free(Worker& worker) {
  if (worker.is_free || !counts_free_workers()) return;
  worker.is_free = true;
  free_workers_.fetch_add(1);
}

template <Runtime R>
void Executor<R>::unmark_free(Worker& worker) {
  if (!worker.is_free) return;
  worker.is_free = false;
  free_workers_.fetch_sub(1);
  queue_.announce();
}

/// Tomcat's afterExecute, and then the user's hook, as if it were an override that calls super.
template <Runtime R>
void Executor<R>::after_task(Task& task, const std::exception_ptr& error) {
  if (threads_first() && !has(Repair::exact_count)) submitted_.fetch_sub(1);
  if (options_.after_task) options_.after_task(task, error);
}

/// For a catch (...). A thread that is ending runs no hook, which might throw or end it again.
template <Runtime R>
void Executor<R>::after_failure(Task& task) {
  if (!thread_is_ending()) return after_task(task, std::current_exception());
  if (threads_first() && !has(Repair::exact_count)) submitted_.fetch_sub(1);
}

/// Repair [submitted-drift]. Called once for each accepted task, after it has left the pool.
template <Runtime R>
void Executor<R>::count_out(std::size_t tasks) {
  if (has(Repair::exact_count) && tasks > 0) submitted_.fetch_sub(static_cast<std::int64_t>(tasks));
}

}  // namespace poolproof::detail
