// The order of queued tasks. It has no lock of its own, never destroys a task, and allocates only
// in push().
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <poolproof/detail/process.hpp>
#include <poolproof/policies.hpp>
#include <poolproof/task.hpp>

namespace poolproof::detail {

/// The slots from `head_` on are in order of arrival, and so of id. A task that leaves out of turn
/// leaves a gap, which keeps its id, so any task is found by bisection. In priority order a heap of
/// ranks says which is next; the rank of a removed task stays in it, and is passed over.
template <Runtime R>
class TaskStore {
 public:
  using Task = BasicTask<R>;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// The slots, gaps included.
  auto begin() const { return slots_.begin() + static_cast<std::ptrdiff_t>(head_); }
  auto end() const { return slots_.end(); }

  /// If this throws, `task` is as it was.
  TaskId push(Task& task, QueueOrder order) {
    make_room(order);
    Task& slot = slots_.emplace_back(std::move(task));
    slot.id_ = TaskId{++last_id_};
    ++size_;
    if (order == QueueOrder::priority) {
      ranks_.push_back(rank_of(slot));
      std::push_heap(ranks_.begin(), ranks_.end(), runs_later);
    }
    return slot.id_;
  }

  /// Moves the next task into `task`, which is empty.
  void pop(Task& task, QueueOrder order) {
    if (order == QueueOrder::priority) {
      while (!task) task = extract(pop_rank().id, order);
      return;
    }
    while (!slots_[head_]) ++head_;
    task = std::move(slots_[head_++]);
    if (--size_ == 0) close_gaps(order);
  }

  /// Returns an empty task if `id` is not here.
  Task extract(TaskId id, QueueOrder order) {
    const auto slot = std::lower_bound(slots_.begin(), slots_.end(), id, arrived_before);
    if (slot == slots_.end() || slot->id_ != id || !*slot) return {};
    Task task = std::move(*slot);
    slot->id_ = id;
    --size_;
    const std::size_t gaps = slots_.size() - head_ - size_;
    if (gaps * tasks_per_gap > size_) close_gaps(order);
    return task;
  }

  /// `out` has room for every task, so that nothing throws once one has moved.
  void extract_cancelled(std::vector<Task>& out, QueueOrder order) {
    for (Task& task : slots_) {
      if (task.is_cancelled()) out.push_back(std::move(task));
    }
    close_gaps(order);
  }

  /// In the order in which they would have run.
  std::vector<Task> extract_all(QueueOrder order) {
    if (empty()) return {};
    close_gaps(order);
    if (order == QueueOrder::priority) std::sort(slots_.begin(), slots_.end(), runs_sooner);
    ranks_.clear();
    size_ = 0;
    return std::exchange(slots_, {});
  }

  // These two are for FIFO order.

  /// Takes all of `other`'s tasks, and gives it this one's spare memory. This one is empty.
  void refill_from(TaskStore& other) {
    trade_slots(other);
    other.lent_ = size_;
  }

  /// Undoes other.refill_from(*this): what is left of those tasks goes in front of these.
  void take_back_from(TaskStore& other) {
    if (empty()) return trade_slots(other);
    close_gaps(QueueOrder::fifo);
    other.close_gaps(QueueOrder::fifo);
    slots_.insert(slots_.begin(), std::make_move_iterator(other.slots_.begin()),
                  std::make_move_iterator(other.slots_.end()));
    size_ = slots_.size();
    other.close_gaps(QueueOrder::fifo);
  }

  /// Gives back the memory of a large burst that has drained. No task is on loan.
  void trim() {
    lent_ = 0;
    if (!empty() || slots_.capacity() <= kept_capacity) return;
    slots_ = std::vector<Task>();
    ranks_ = std::vector<Rank>();
  }

 private:
  static constexpr std::size_t kept_capacity = 65536;
  static constexpr std::size_t tasks_per_gap = 4;  ///< So a removal costs about so many moves.

  struct Rank {
    std::int64_t priority;
    TaskId id;
  };

  static Rank rank_of(const Task& task) { return {task.priority(), task.id_}; }
  static bool runs_later(const Rank& a, const Rank& b) {
    return a.priority != b.priority ? a.priority < b.priority : a.id > b.id;
  }
  static bool runs_sooner(const Task& a, const Task& b) {
    return runs_later(rank_of(b), rank_of(a));
  }
  static bool arrived_before(const Task& task, TaskId id) { return task.id_ < id; }

  /// Each store numbers its tasks from a place of its own among 2^62, by multiplicative hashing of
  /// where and when it was made. So one pool's id names nothing in another.
  [[nodiscard]] std::uint64_t first_id() const {
    const std::uint64_t where = reinterpret_cast<std::uintptr_t>(this);  // NOLINT(*-reinterpret-*)
    return (where * 0x9E3779B97F4A7C15U + Process<R>::moment() * 0x6A09E667F3BCC909U) >> 2U;
  }

  Rank pop_rank() {
    std::pop_heap(ranks_.begin(), ranks_.end(), runs_later);
    const Rank rank = ranks_.back();
    ranks_.pop_back();
    return rank;
  }

  /// Half of the slots are kept spare, so closing the gaps always frees many, and a push that
  /// follows an eviction needs no memory. Room is also kept for take_back_from().
  void make_room(QueueOrder order) {
    const std::size_t needed = 2 * (size_ + 1) + lent_;
    if (slots_.capacity() < needed) {
      const std::size_t capacity = (std::max)(needed, 2 * slots_.capacity());
      if (order == QueueOrder::priority) ranks_.reserve(capacity);
      slots_.reserve(capacity);
    }
    if (slots_.size() == slots_.capacity()) close_gaps(order);
  }

  void close_gaps(QueueOrder order) {
    std::erase_if(slots_, [](const Task& task) { return !task; });
    head_ = 0;
    size_ = slots_.size();
    if (order != QueueOrder::priority) return;
    ranks_.clear();
    for (const Task& task : slots_) ranks_.push_back(rank_of(task));
    std::make_heap(ranks_.begin(), ranks_.end(), runs_later);
  }

  void trade_slots(TaskStore& other) {
    slots_.swap(other.slots_);
    std::swap(head_, other.head_);
    std::swap(size_, other.size_);
  }

  std::vector<Task> slots_;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
  std::size_t lent_ = 0;  ///< At least as many tasks as take_back_from() can bring.
  std::uint64_t last_id_ = first_id();
  std::vector<Rank> ranks_;  ///< Never more than the slots.
};

}  // namespace poolproof::detail
