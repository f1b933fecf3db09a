// The algorithm, to be read beside java.util.concurrent.ThreadPoolExecutor.
//
// With no repair switched on, it makes upstream's shared reads and writes in upstream's order.
// Every other change is marked "Tomcat", "Repair" or "Departure"; docs/fidelity.md lists the
// departures. A name in brackets is the scenario in models/catalog that fails without the code
// below it.
#pragma once

#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include <poolproof/detail/executor.hpp>

namespace poolproof::detail {

/// Starts a core worker for the task, or else queues it, or else starts a worker up to max.
/// Unless the answer is `accepted`, the caller still has the task, and rejects it.
template <Runtime R>
Answer Executor<R>::execute(Task& task, TaskId& id) {
  Ctl c = ctl_.load();
  Answer for_core = Answer::refused;
  if (count_of(c) < core_.load()) {
    for_core = add_worker(&task, Limit::core);
    if (for_core == Answer::accepted) return for_core;
    c = ctl_.load();
  }
  if (is_running(c) && offer(task, id)) return recheck_queued(task, id);
  const Answer for_max = add_worker(&task, Limit::max);
  // Only `refused` is tried again. If a declined thread counted as that, two submitters could go on
  // for ever, each refused by the count that the other holds for a thread that it will not get.
  return for_max == Answer::refused ? for_core : for_max;
}

/// What was read before the enqueue may be stale: the pool may have shut down, or its workers left.
/// A leaving worker writes the count and then reads the queue; this has written the queue and now
/// reads the count. So at least one of the two sees the other.
template <Runtime R>
Answer Executor<R>::recheck_queued(Task& task, TaskId id) {
  const Ctl recheck = ctl_.load();
  // [submit-vs-shutdown]
  if (!is_running(recheck) && take_back(id, task)) return Answer::refused;
  try {
    if (count_of(recheck) == 0) {
      // [last-worker-retires]
      add_worker(nullptr, Limit::max);
    } else if (has(Repair::recheck) && threads_first()) {
      // Repair [stranded-after-fix]. The count must have been read before the submitted count.
      if (submitted_.load() > count_of(recheck)) add_worker(nullptr, Limit::max);
    } else if (has(Repair::recheck)) {
      // Repair [below-core-stall]
      if (count_of(recheck) < core_.load()) add_worker(nullptr, Limit::core);
    }
  } catch (...) {
    // Repair [throws-yet-runs]. If the task has left the queue, it was accepted after all.
    if (!has(Repair::withdraw) || take_back(id, task)) throw;
    report_caught();
  }
  return Answer::accepted;
}

/// Takes `first_task`, if there is one, only if the answer is `accepted`. It throws what the thread
/// factory or the start of the thread throws.
template <Runtime R>
Answer Executor<R>::add_worker(Task* first_task, Limit limit, std::int64_t started) {
  if (!reserve_worker(first_task, limit, started)) return Answer::refused;
  std::unique_ptr<Worker> worker;
  Answer answer = Answer::refused;
  try {
    answer = start_worker(worker, first_task);
  } catch (...) {
    R::note(Note{Did::fail_thread});
    add_worker_failed(worker.get(), first_task);
    throw;
  }
  if (answer != Answer::accepted) add_worker_failed(worker.get(), first_task);
  return answer;
}

/// The first half of addWorker: raises the count, if the run state and the limit allow.
/// A caller that starts workers in a loop says how many it has `started`.
template <Runtime R>
bool Executor<R>::reserve_worker(const Task* first_task, Limit limit, std::int64_t started) {
  for (Ctl c = ctl_.load();;) {
    // After shutdown, a worker may start only to help empty the queue.
    if (at_least(c, RunState::shutdown) &&
        (at_least(c, RunState::stop) || first_task != nullptr || queue_.empty())) {
      return false;
    }
    do {
      const std::int32_t size = limit == Limit::core ? core_.load() : max_.load();
      if (count_of(c) >= size) return false;
      // Departure: upstream's prestart goes on for as long as its workers keep timing out.
      if (started >= size) return false;
      if (ctl_.compare_exchange_strong(c, c + 1)) {
        R::note(Note{Did::reserve, 0, size});
        return true;
      }
      c = ctl_.load();
    } while (is_running(c));
  }
}

/// The second half of addWorker. Once the thread has started, it owns the worker.
template <Runtime R>
Answer Executor<R>::start_worker(std::unique_ptr<Worker>& worker, Task* first_task) {
  const auto factory = thread_factory_.lease();
  std::optional<BasicThreadPlan<R>> plan = BasicThreadPlan<R>{};
  if (factory.value != nullptr) plan = (*factory.value)();
  if (!plan) {
    R::note(Note{Did::fail_thread});
    return Answer::no_thread;
  }
  worker = std::make_unique<Worker>();
  if (threads_first()) worker->generation = generation_.load();  // Tomcat
  {
    const MainLock lock(main_lock_);
    const Ctl c = ctl_.load();
    // Repair [shutdown-backout]. Another submitter may be relying on this worker's count.
    const bool may_drain = first_task == nullptr || has(Repair::admit);
    if (!is_running(c) && (at_least(c, RunState::stop) || !may_drain)) return Answer::refused;
    enrol(*worker);
  }
  if (first_task != nullptr) worker->first_task.emplace().write() = std::move(*first_task);
  launch(worker, *plan);
  return Answer::accepted;
}

template <Runtime R>
void Executor<R>::add_worker_failed(Worker* worker, Task* first_task) {
  if (worker != nullptr && worker->first_task) *first_task = worker->take_first_task();
  const MainLock lock(main_lock_);
  if (worker != nullptr) strike_off(*worker);
  if (worker != nullptr) annul_record(*worker);  // Repair: a failed submission changes no count.
  ctl_.fetch_sub(1);
  R::note(Note{Did::release});
  queue_.announce();
  // This count may have been all that held off termination. [shutdown-now-vs-new-worker]
  try_terminate();
}

/// A worker's whole life.
template <Runtime R>
void Executor<R>::run_worker(std::unique_ptr<Worker> worker) {
  R::note(Note{Did::begin});
  worker->record = 0;
  Task task = worker->take_first_task();
  worker->lock.unlock();  // From here on it can be interrupted.
  std::optional<Exit> exit;
  const Finally leave([&] { end_worker(std::move(worker), exit.value_or(Exit::abrupt)); });
  try {
    while (!exit && !origin_.is_inherited()) {
      exit = task ? run_task(*worker, task) : get_task(*worker, task);
    }
  } catch (...) {
    // Departure: Java's handler for an uncaught exception runs after the worker has left.
    report_caught();
  }
}

/// The body of runWorker's loop. It leaves `task` empty, and may say that the worker must leave.
template <Runtime R>
std::optional<Exit> Executor<R>::run_task(Worker& worker, Task& task) {
  // Only the holder of the main lock ever takes another thread's lock, so wait for it there.
  while (!worker.lock.try_lock()) {
    const MainLock wait(main_lock_);
  }

  unmark_free(worker);
  const auto finish = [&] {
    task.reset();
    count_out(1);
    worker.completed.store(worker.completed.load() + (keeps_statistics<R>() ? 1 : 0));
    worker.lock.unlock();
  };
  try {
    // An interrupt meant for an idle worker is stale now, unless it came from shutdown_now.
    if (at_least(ctl_.load(), RunState::stop) ||
        (worker.interrupt.clear() && at_least(ctl_.load(), RunState::stop))) {
      ask_tasks_to_stop();  // Departure: a stop token, where Java interrupts the thread.
    }
    if (options_.before_task) options_.before_task(task);
    try {
      call(worker, task);
      after_task(task, nullptr);
    } catch (...) {
      after_failure(task);
      throw;
    }
  } catch (...) {
    finish();
    throw;
  }
  const bool renew = threads_first() && should_renew(worker);  // Tomcat
  finish();
  return renew ? std::optional(Exit::abrupt) : std::nullopt;
}

/// Waits for a task and returns nothing, or says how the worker must leave.
template <Runtime R>
std::optional<Exit> Executor<R>::get_task(Worker& worker, Task& task) {
  for (bool timed_out = false;;) {
    Ctl c = ctl_.load();
    if (at_least(c, RunState::shutdown) && (at_least(c, RunState::stop) || queue_.empty())) {
      ctl_.fetch_sub(1);
      R::note(Note{Did::release});
      return Exit::counted_out;
    }

    const std::int32_t count = count_of(c);
    const bool timed = core_timeout_.load() || count > core_.load();
    if ((count > max_.load() || (timed && timed_out)) && (count > 1 || queue_.empty())) {
      // Of several workers that time out together, only the surplus may go. [two-workers-time-out]
      if (!ctl_.compare_exchange_strong(c, c - 1)) continue;
      R::note(Note{Did::retire});
      return Exit::counted_out;
    }

    const Taken taken = queue_.take(task, worker, idle_timeout(worker, timed));
    if (taken == Taken::task) return std::nullopt;
    timed_out = taken == Taken::timed_out;
    if (timed_out && threads_first() && should_renew(worker)) return Exit::abrupt;  // Tomcat
  }
}

template <Runtime R>
void Executor<R>::process_worker_exit(std::unique_ptr<Worker> worker, Exit exit) {
  if (exit == Exit::abrupt) {
    ctl_.fetch_sub(1);
    R::note(Note{Did::release});
  }
  {
    const MainLock lock(main_lock_);
    roster_->completed += worker->completed.load();
    strike_off(*worker);
    worker.reset();
  }
  queue_.announce();
  try_terminate();

  const Ctl c = ctl_.load();
  if (at_least(c, RunState::stop)) return;
  // A worker that ends abruptly is always replaced. [thrower-is-replaced]
  if (exit == Exit::abrupt || needs_replacement(c)) add_worker(nullptr, Limit::max);
}

/// The test in processWorkerExit, for a worker that gave up its count before `c` was read.
template <Runtime R>
bool Executor<R>::needs_replacement(Ctl c) {
  std::int32_t min = core_timeout_.load() ? 0 : core_.load();
  if (has(Repair::replacement) && !threads_first()) {
    // Repair [below-core-stall]. Queued tasks are owed the core threads, even if those may time
    // out.
    return count_of(c) < min || (!queue_.empty() && count_of(c) < (std::max)(core_.load(), 1));
  }
  if (min == 0 && !queue_.empty()) min = 1;  // [last-worker-retires]
  // Tomcat's fix [bug-65454]. A submitter may have counted on this worker after it timed out.
  return count_of(c) < min || (has(Repair::replacement) && !queue_.empty());
}

/// Must follow whatever may make termination possible: a change of run state, a fall in the count,
/// or a task's removal from the queue.
template <Runtime R>
void Executor<R>::try_terminate() {
  for (;;) {
    Ctl c = ctl_.load();
    if (is_running(c) || at_least(c, RunState::tidying) ||
        (!at_least(c, RunState::stop) && !queue_.empty())) {
      return;
    }
    if (count_of(c) != 0) {
      // That worker comes here as it leaves, and wakes the next. [shutdown-drains-queue]
      interrupt_idle_workers(Wake::one);
      return;
    }

    const MainLock lock(main_lock_);
    if (ctl_.compare_exchange_strong(c, ctl_of(RunState::tidying, 0))) {
      try {
        [[maybe_unused]] const Uncancellable uncancellable;
        if (options_.on_terminated) options_.on_terminated();
      } catch (...) {
        report(caught());  // Departure: the caller may be a destructor.
      }
      ctl_.store(ctl_of(RunState::terminated, 0));
      queue_.announce();
      return;
    }
  }
}

/// Has workers that may be waiting for a task look at the run state and the sizes again.
template <Runtime R>
void Executor<R>::interrupt_idle_workers(Wake how_many) {
  const MainLock lock(main_lock_);
  bool raised = false;
  for (Worker* worker : roster_->workers) {
    if (!worker->interrupt.is_raised() && worker->lock.try_lock()) {
      worker->interrupt.raise();
      worker->lock.unlock();
      raised = true;
    }
    if (how_many == Wake::one) break;
  }
  if (raised) queue_.wake_workers();  // Departure: Java's interrupt wakes its thread by itself.
}

}  // namespace poolproof::detail
