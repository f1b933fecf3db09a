// The order of queued tasks. It has no lock of its own, and never destroys a task.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <utility>
#include <vector>

#include <poolproof/policies.hpp>
#include <poolproof/task.hpp>

namespace poolproof::detail {

/// In priority order the tasks are a heap. A deque grows without moving them, so no call holds the
/// queue's mutex for long, and it gives the memory of a burst back as that drains.
template <Runtime R>
class TaskStore {
 public:
  using Task = BasicTask<R>;

  [[nodiscard]] std::size_t size() const { return tasks_.size(); }
  [[nodiscard]] bool empty() const { return tasks_.empty(); }

  auto begin() const { return tasks_.begin(); }
  auto end() const { return tasks_.end(); }

  /// If this throws, `task` is as it was.
  TaskId push(Task& task, QueueOrder order) {
    Task& queued = tasks_.emplace_back(std::move(task));
    const TaskId id = queued.id_ = TaskId{++pushed_};
    if (order == QueueOrder::priority) std::push_heap(tasks_.begin(), tasks_.end(), runs_later);
    return id;
  }

  /// Moves the next task into `task`, which is empty.
  void pop(Task& task, QueueOrder order) {
    if (order == QueueOrder::priority) {
      std::pop_heap(tasks_.begin(), tasks_.end(), runs_later);
      task = std::move(tasks_.back());
      tasks_.pop_back();
      return;
    }
    task = std::move(tasks_.front());
    tasks_.pop_front();
  }

  /// Returns an empty task if `id` is not here.
  Task extract(TaskId id, QueueOrder order) {
    // From the back, where a submitter finds the task that it has just queued.
    const auto found = std::find_if(tasks_.rbegin(), tasks_.rend(),
                                    [id](const Task& task) { return task && task.id_ == id; });
    if (found == tasks_.rend()) return {};
    Task task = std::move(*found);
    close_gaps(order);
    return task;
  }

  std::vector<Task> extract_cancelled(QueueOrder order) {
    std::vector<Task> cancelled;
    cancelled.reserve(size());  // So that nothing throws once a task has moved.
    for (Task& task : tasks_) {
      if (task.is_cancelled()) cancelled.push_back(std::move(task));
    }
    close_gaps(order);
    return cancelled;
  }

  /// In the order in which they would have run. If this throws, they are all still here.
  std::vector<Task> extract_all(QueueOrder order) {
    std::vector<Task> all(std::move_iterator(tasks_.begin()), std::move_iterator(tasks_.end()));
    tasks_.clear();
    if (order == QueueOrder::priority) std::sort(all.rbegin(), all.rend(), runs_later);
    return all;
  }

 private:
  static bool runs_later(const Task& a, const Task& b) {
    return a.priority() != b.priority() ? a.priority() < b.priority() : a.id_ > b.id_;
  }

  void close_gaps(QueueOrder order) {
    std::erase_if(tasks_, [](const Task& task) { return !task; });
    if (order == QueueOrder::priority) std::make_heap(tasks_.begin(), tasks_.end(), runs_later);
  }

  std::deque<Task> tasks_;
  std::uint64_t pushed_ = 0;
};

}  // namespace poolproof::detail
