// How workers and the pool come and go: the roster, shutting down, waiting, and taking tasks back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <vector>

#include <poolproof/detail/executor.hpp>

namespace poolproof::detail {

/// What a worker's thread runs.
template <Runtime R>
struct Executor<R>::Body {
  Shared<Executor> pool;
  Worker* worker;

  void operator()() const {
    pool->origin_.settle();  // Its first task may fork before launch() has returned.
    flat<R>([this] { pool->run_worker(std::unique_ptr<Worker>(worker)); });
  }
  void abandon() const { pool->abandon_worker(std::unique_ptr<Worker>(worker)); }
};

/// Thread.start(). If it returns, the thread owns the worker.
template <Runtime R>
void Executor<R>::launch(std::unique_ptr<Worker>& worker, BasicThreadPlan<R>& plan) {
  threads_.start(plan, options_.thread_name, Body{Shared(this), worker.get()});
  static_cast<void>(worker.release());
  origin_.settle();
  counters_.threads_started.add();
}

/// The last that a worker's thread does, however it left its loop.
template <Runtime R>
void Executor<R>::end_worker(std::unique_ptr<Worker> worker, Exit exit) noexcept {
  if (origin_.is_inherited()) return;  // Its task forked, and this is the child.
  [[maybe_unused]] const Uncancellable uncancellable;
  unmark_free(*worker);
  counters_.threads_retired.add();
  try {
    process_worker_exit(std::move(worker), exit);
  } catch (...) {
    report(caught());  // Its replacement failed to start.
  }
  threads_.leave();
}

/// A thread seemed to start, and ended without running its worker. No caller is left to tell.
template <Runtime R>
void Executor<R>::abandon_worker(std::unique_ptr<Worker> worker) {
  if (origin_.is_inherited()) return;
  report(error_of("poolproof: a thread from ThreadPlan::start never called its body"));
  counters_.threads_retired.add();
  Task task = worker->take_first_task();
  count_out(task ? 1 : 0);
  drop(task, DropReason::abandoned);
  R::note(Note{Did::fail_thread});
  add_worker_failed(worker.get(), &task);
}

/// The caller holds the main lock.
template <Runtime R>
void Executor<R>::enrol(Worker& worker) {
  roster_->workers.push_back(&worker);
  const auto size = static_cast<std::int32_t>(roster_->workers.size());
  if (threads_first()) roster_size_.store(size);
  if (size > roster_->largest && keeps_statistics<R>()) roster_->largest = worker.record = size;
}

/// A worker that never started sets no record, though upstream's does. The caller holds the main
/// lock.
template <Runtime R>
void Executor<R>::annul_record(const Worker& worker) {
  if (has(Repair::withdraw) && worker.record > 0 && worker.record == roster_->largest) {
    --roster_->largest;
  }
}

/// The caller holds the main lock.
template <Runtime R>
void Executor<R>::strike_off(Worker& worker) {
  if (std::erase(roster_->workers, &worker) > 0 && threads_first()) {
    roster_size_.store(static_cast<std::int32_t>(roster_->workers.size()));
  }
}

template <Runtime R>
void Executor<R>::advance_run_state(RunState target) {
  for (;;) {
    Ctl c = ctl_.load();
    if (at_least(c, target) || ctl_.compare_exchange_strong(c, ctl_of(target, count_of(c)))) break;
  }
  queue_.announce();  // To submitters that wait for room.
}

template <Runtime R>
void Executor<R>::shutdown() {
  {
    const MainLock lock(main_lock_);
    advance_run_state(RunState::shutdown);
    interrupt_idle_workers(Wake::all);
  }
  try_terminate();
}

template <Runtime R>
auto Executor<R>::shutdown_now() -> std::vector<Task> {
  std::vector<Task> unrun = stop();
  ask_tasks_to_stop();  // Departure: outside the main lock, because it runs stop callbacks.
  try_terminate();
  return unrun;
}

/// The part of shutdownNow that holds the main lock.
template <Runtime R>
auto Executor<R>::stop() -> std::vector<Task> {
  const MainLock lock(main_lock_);
  advance_run_state(RunState::stop);
  for (Worker* worker : roster_->workers) {
    if (worker->lock.has_started() && !worker->interrupt.is_raised()) worker->interrupt.raise();
  }
  queue_.wake_workers();
  std::vector<Task> unrun = queue_.extract_all();
  count_out(unrun.size());
  return unrun;
}

/// A future's task hears of the request through a callback. The lock keeps a second caller from
/// returning while the first is still running those. [two-shutdown-nows]
template <Runtime R>
void Executor<R>::ask_tasks_to_stop() {
  const typename R::template Lock<typename R::RecursiveMutex> lock(stop_lock_);
  stop_source_.request_stop();
}

template <Runtime R>
bool Executor<R>::await_termination(Wait<R> wait) {
  return queue_.watch(wait, [this](std::size_t, std::size_t) {
    return at_least(ctl_.load(), RunState::terminated);
  });
}

template <Runtime R>
bool Executor<R>::await_idle(Wait<R> wait) {
  return queue_.watch(wait, [this](std::size_t tasks, std::size_t waiting) {
    return tasks == 0 && waiting == static_cast<std::size_t>(count_of(ctl_.load()));
  });
}

/// The pool's destructor.
template <Runtime R>
void Executor<R>::close() {
  [[maybe_unused]] const Uncancellable uncancellable;
  shutdown();
  if (threads_.has_this_thread()) return;
  if (const MainLock lock(main_lock_); state_of(ctl_.load()) == RunState::tidying) {
    return;  // This thread is inside the terminated hook.
  }
  // Termination itself may never come: a task can be queued with no worker left to run it. And a
  // count of 0 is final only once every thread is joined, since each may start a replacement.
  do {
    queue_.watch(Timeout::forever(),
                 [this](std::size_t, std::size_t) { return count_of(ctl_.load()) == 0; });
  } while (threads_.join_all());

  for (Task& task : stop()) drop(task, DropReason::abandoned);
  try_terminate();
  await_termination(Timeout::forever());
  threads_.join_all();
}

/// Upstream's remove, for a submitter that goes on to reject the task.
template <Runtime R>
bool Executor<R>::take_back(TaskId id, Task& task) {
  task = queue_.extract(id);
  try_terminate();  // The queue may be empty now. [remove-after-shutdown]
  return static_cast<bool>(task);
}

template <Runtime R>
bool Executor<R>::remove(TaskId id) {
  Task task;
  if (!take_back(id, task)) return false;
  count_out(1);
  drop(task, DropReason::removed);
  return true;
}

template <Runtime R>
std::int64_t Executor<R>::purge() {
  std::vector<Task> cancelled = queue_.extract_cancelled();
  count_out(cancelled.size());
  counters_.cancelled.add(static_cast<std::int64_t>(cancelled.size()));
  for (Task& task : cancelled) drop(task, DropReason::cancelled);
  try_terminate();  // [purge-after-shutdown]
  return static_cast<std::int64_t>(cancelled.size());
}

/// Departure: upstream leaves a dropped task's future waiting for ever.
template <Runtime R>
void Executor<R>::drop(Task& task, DropReason reason) {
  if (task) R::note(Note{Did::drop, task.tag(), static_cast<std::int64_t>(reason)});
  task.reset(reason);
}

template <Runtime R>
void Executor<R>::report(const std::exception_ptr& error) noexcept {
  [[maybe_unused]] const Uncancellable uncancellable;
  if (!options_.on_error) return report_on_stderr(error);
  try {
    options_.on_error(error);
  } catch (...) {
    report_on_stderr(error);
    if (std::current_exception() != error) report_on_stderr(caught());
  }
}

/// For a catch (...) that goes on afterwards, unless it is the thread that is ending.
template <Runtime R>
void Executor<R>::report_caught() {
  report(caught());
  if (thread_is_ending()) throw;
}

}  // namespace poolproof::detail
