// The order of queued tasks. It has no lock of its own, never destroys a task, and allocates only
// in push().
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <poolproof/detail/process.hpp>
#include <poolproof/policies.hpp>
#include <poolproof/task.hpp>
#include <poolproof/timeout.hpp>

namespace poolproof::detail {

/// The slots from `head_` on are in order of arrival, and so of id. A task that leaves out of turn
/// leaves a gap. Ids count up, so a slot's place gives its id; only those that were there when gaps
/// were closed have theirs written down, and are found by bisection. In priority order a heap of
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
    const Task& slot = slots_.emplace_back(std::move(task));
    const TaskId id{++last_id_};
    ++size_;
    if (order == QueueOrder::priority) push_rank({slot.priority(), id});
    return id;
  }

  /// Moves the next task into `task`, which is empty.
  void pop(Task& task, QueueOrder order) {
    if (order == QueueOrder::priority) return pop_most_urgent(task);
    while (!slots_[head_]) ++head_;
    task = std::move(slots_[head_++]);
    if (--size_ == 0) clear();
  }

  /// Returns an empty task if `id` is not here.
  [[gnu::noinline]] Task extract(TaskId id, QueueOrder order) {
    const std::size_t place = place_of(id);
    if (place == slots_.size() || !slots_[place]) return {};
    Task task = std::move(slots_[place]);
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
    if (order == QueueOrder::priority) sort_by_rank();
    std::vector<Task> tasks = std::exchange(slots_, {});
    clear();
    return tasks;
  }

  // These two are for FIFO order.

  /// Takes all of `other`'s tasks, and gives it this one's spare memory. This one is empty.
  void refill_from(TaskStore& other) {
    trade_slots(other);
    last_id_ = other.last_id_;
    other.lent_ = size_;
  }

  /// Undoes other.refill_from(*this): what is left of those tasks goes in front of these. Their
  /// ids are lost, so only extract_all() may follow.
  void take_back_from(TaskStore& other) {
    if (empty()) return trade_slots(other);
    close_gaps(QueueOrder::fifo);
    other.close_gaps(QueueOrder::fifo);
    const auto own = static_cast<std::ptrdiff_t>(size_);
    while (slots_.size() < size_ + other.size_) slots_.emplace_back(Task());
    std::move_backward(slots_.begin(), slots_.begin() + own, slots_.end());
    std::move(other.slots_.begin(), other.slots_.end(), slots_.begin());
    size_ = slots_.size();
    other.clear();
  }

  /// Gives back the memory of a large burst that has drained, unless the next may be about to come:
  /// a submitter that shares a processor with the workers fills the queue once in each time slice.
  /// Says how soon to call it again. No task is on loan.
  [[gnu::noinline]] Timeout trim() {
    lent_ = 0;
    if (!has_spare_memory()) return Timeout::forever();
    if (R::Clock::now() - last_burst_ < burst_gap) return burst_gap;
    free_memory();
    return Timeout::forever();
  }

  /// `other` has run out of the tasks that it took from this one. A large burst's memory comes back
  /// if this one is empty, and is otherwise freed.
  [[gnu::noinline]] void take_memory_from(TaskStore& other) {
    if (!other.has_spare_memory()) return;
    if (empty()) trade_slots(other);
    other.free_memory();
  }

 private:
  static constexpr std::size_t kept_capacity = 65536;
  static constexpr std::size_t large_burst = kept_capacity / 8;  ///< The least that can need more.
  static constexpr std::chrono::milliseconds burst_gap{50};
  static constexpr std::size_t tasks_per_gap = 4;  ///< So a removal costs about so many moves.

  struct Rank {
    std::int64_t priority;
    TaskId id;
  };

  static bool runs_later(const Rank& a, const Rank& b) {
    return a.priority != b.priority ? a.priority < b.priority : a.id > b.id;
  }

  [[nodiscard]] TaskId id_at(std::size_t place) const {
    return place < ids_.size() ? ids_[place] : TaskId{last_id_ - (slots_.size() - 1 - place)};
  }

  /// The number of slots, if none has this id.
  [[nodiscard]] std::size_t place_of(TaskId id) const {
    const std::uint64_t newer = last_id_ - static_cast<std::uint64_t>(id);
    if (newer < slots_.size() - ids_.size()) return slots_.size() - 1 - newer;
    const auto found = std::lower_bound(ids_.begin(), ids_.end(), id);
    if (found == ids_.end() || *found != id) return slots_.size();
    return static_cast<std::size_t>(found - ids_.begin());
  }

  /// Each store numbers its tasks from a place of its own among 2^62, by multiplicative hashing of
  /// where and when it was made. So one pool's id names nothing in another.
  [[nodiscard]] std::uint64_t first_id() const {
    const std::uint64_t where = reinterpret_cast<std::uintptr_t>(this);  // NOLINT(*-reinterpret-*)
    return (where * 0x9E3779B97F4A7C15U + Process<R>::moment() * 0x6A09E667F3BCC909U) >> 2U;
  }

  [[gnu::noinline]] void push_rank(Rank rank) {
    ranks_.push_back(rank);
    std::push_heap(ranks_.begin(), ranks_.end(), runs_later);
  }

  [[gnu::noinline]] void pop_most_urgent(Task& task) {
    while (!task) {
      std::pop_heap(ranks_.begin(), ranks_.end(), runs_later);
      const TaskId id = ranks_.back().id;
      ranks_.pop_back();
      task = extract(id, QueueOrder::priority);
    }
  }

  /// Half of the slots are kept spare, so closing the gaps always frees many, and a push that
  /// follows an eviction needs no memory. Room is also kept for take_back_from(). Spare slots are
  /// untouched pages, so growing fourfold costs only addresses, and saves most of the copying.
  void make_room(QueueOrder order) {
    const std::size_t needed = 2 * (size_ + 1) + lent_;
    if (slots_.capacity() < needed) reserve((std::max)(needed, 4 * slots_.capacity()), order);
    if (slots_.size() == slots_.capacity()) close_gaps(order);
  }

  [[gnu::noinline]] void reserve(std::size_t capacity, QueueOrder order) {
    if (order == QueueOrder::priority) ranks_.reserve(capacity);
    ids_.reserve(capacity);
    slots_.reserve(capacity);
  }

  [[nodiscard]] bool has_spare_memory() const {
    return empty() && slots_.capacity() > kept_capacity;
  }

  void free_memory() {
    slots_ = std::vector<Task>();
    ids_ = std::vector<TaskId>();
    ranks_ = std::vector<Rank>();
  }

  /// Every slot is a gap.
  [[gnu::noinline]] void clear() {
    if (slots_.size() >= large_burst) last_burst_ = R::Clock::now();
    slots_.clear();
    ids_.clear();
    ranks_.clear();
    head_ = 0;
    size_ = 0;
  }

  [[gnu::noinline]] void close_gaps(QueueOrder order) {
    size_ = 0;
    while (ids_.size() < slots_.size()) ids_.push_back(id_at(ids_.size()));
    for (std::size_t place = std::exchange(head_, 0); place < slots_.size(); ++place) {
      if (!slots_[place]) continue;
      ids_[size_] = ids_[place];
      slots_[size_++] = std::move(slots_[place]);
    }
    while (slots_.size() > size_) slots_.pop_back();
    while (ids_.size() > size_) ids_.pop_back();
    if (order != QueueOrder::priority) return;
    ranks_.clear();
    for (std::size_t place = 0; place < size_; ++place) {
      ranks_.push_back({slots_[place].priority(), ids_[place]});
    }
    std::make_heap(ranks_.begin(), ranks_.end(), runs_later);
  }

  /// There are no gaps. It moves the tasks round each cycle of the permutation, so needs no memory.
  void sort_by_rank() {
    std::sort_heap(ranks_.begin(), ranks_.end(), runs_later);
    const auto owed_at = [&](std::size_t place) -> TaskId& { return ranks_[size_ - 1 - place].id; };
    for (std::size_t first = 0; first < size_; ++first) {
      for (std::size_t place = first; owed_at(place) != TaskId::none;) {
        const std::size_t source = place_of(std::exchange(owed_at(place), TaskId::none));
        if (source != first) std::swap(slots_[place], slots_[source]);
        place = source;
      }
    }
  }

  void trade_slots(TaskStore& other) {
    slots_.swap(other.slots_);
    ids_.swap(other.ids_);
    std::swap(last_burst_, other.last_burst_);
    std::swap(head_, other.head_);
    std::swap(size_, other.size_);
  }

  std::vector<Task> slots_;
  std::vector<TaskId> ids_;  ///< Of the first slots. It has room for all, and seldom uses it.
  std::size_t head_ = 0;
  std::size_t size_ = 0;
  std::size_t lent_ = 0;                ///< At least as many tasks as take_back_from() can bring.
  std::uint64_t last_id_ = first_id();  ///< That of the last slot, unless it is in `ids_`.
  decltype(R::Clock::now()) last_burst_{};  ///< When a large one last drained from these slots.
  std::vector<Rank> ranks_;                 ///< Never more than the slots.
};

}  // namespace poolproof::detail
