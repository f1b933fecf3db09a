// The order of queued tasks. It has no lock of its own, and never destroys a task.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <poolproof/policies.hpp>
#include <poolproof/task.hpp>

namespace poolproof::detail {

/// In FIFO order the tasks are those from `head_` on. In priority order they are a heap.
template <Runtime R>
class TaskStore {
 public:
  using Task = BasicTask<R>;

  [[nodiscard]] std::size_t size() const { return tasks_.size() - head_; }
  [[nodiscard]] bool empty() const { return tasks_.empty(); }

  auto begin() const { return tasks_.begin() + static_cast<std::ptrdiff_t>(head_); }
  auto end() const { return tasks_.end(); }

  /// If this throws, `task` is as it was.
  TaskId push(Task& task, QueueOrder order) {
    if (tasks_.size() == tasks_.capacity() && head_ >= size()) compact();
    tasks_.push_back(std::move(task));
    const TaskId id = tasks_.back().id_ = TaskId{++pushed_};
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
    task = std::move(tasks_[head_++]);
    if (head_ == tasks_.size()) compact();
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

  // For these two, `out` has room for every task, so that nothing throws once one has moved.

  void extract_cancelled(std::vector<Task>& out, QueueOrder order) {
    for (Task& task : tasks_) {
      if (task.is_cancelled()) out.push_back(std::move(task));
    }
    close_gaps(order);
  }

  void extract_all(std::vector<Task>& out, QueueOrder order) {
    while (!empty()) pop(out.emplace_back(), order);
  }

  /// Takes all of `other`'s tasks, and gives it this one's spare memory. This one is empty.
  void refill_from(TaskStore& other) {
    tasks_.swap(other.tasks_);
    std::swap(head_, other.head_);
  }

  /// Gives back the memory of a large burst that has drained.
  void trim() {
    if (empty() && tasks_.capacity() > kept_capacity) tasks_ = std::vector<Task>();
  }

 private:
  static constexpr std::size_t kept_capacity = 65536;

  static bool runs_later(const Task& a, const Task& b) {
    return a.priority() != b.priority() ? a.priority() < b.priority() : a.id_ > b.id_;
  }

  void compact() {
    tasks_.erase(tasks_.begin(), begin());
    head_ = 0;
  }

  void close_gaps(QueueOrder order) {
    std::erase_if(tasks_, [](const Task& task) { return !task; });
    head_ = 0;
    if (order == QueueOrder::priority) std::make_heap(tasks_.begin(), tasks_.end(), runs_later);
  }

  std::vector<Task> tasks_;
  std::size_t head_ = 0;
  std::uint64_t pushed_ = 0;
};

}  // namespace poolproof::detail
