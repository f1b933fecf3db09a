// The control word and the queues, against what they are meant to be.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <poolproof/thread_pool.hpp>

#include "soak/rest.hpp"

namespace poolproof::properties {
namespace {

rc::Gen<RunState> run_states() {
  return rc::gen::element(RunState::running, RunState::shutdown, RunState::stop, RunState::tidying,
                          RunState::terminated);
}

/// From 0 to `most`, and often at either end.
rc::Gen<std::int32_t> counts(std::int32_t most) {
  return rc::gen::oneOf(rc::gen::element(0, most), rc::gen::inRange(0, most + 1));
}

RC_GTEST_PROP(Ctl, UnpacksToWhatWasPacked, ()) {
  const RunState state = *run_states();
  const RunState other = *run_states();
  const std::int32_t count = *counts(max_pool_size);
  const detail::Ctl ctl = detail::ctl_of(state, count);
  RC_ASSERT(detail::state_of(ctl) == state);
  RC_ASSERT(detail::count_of(ctl) == count);
  RC_ASSERT(detail::is_running(ctl) == (state == RunState::running));
  RC_ASSERT(detail::at_least(ctl, other) == (state >= other));
}

RC_GTEST_PROP(Ctl, AddingOneChangesOnlyTheCount, ()) {
  const RunState state = *run_states();
  const std::int32_t count = *counts(max_pool_size - 1);
  RC_ASSERT(detail::ctl_of(state, count) + 1 == detail::ctl_of(state, count + 1));
}

using Queue = detail::Queue<RealRuntime>;

/// A queue, and beside it a list of its tasks in the order in which they must leave.
class Twins {
 public:
  Twins(std::optional<int> capacity, QueueOrder order)
      : capacity_(capacity), order_(order), queue_(capacity, order) {}

  void offer(int priority) {
    Entry entry{++offers_, order_ == QueueOrder::priority ? priority : 0};
    Queue::Task task([] {}, {priority, entry.tag});
    const bool has_room = !capacity_ || std::ssize(list_) < *capacity_;
    RC_ASSERT(queue_.offer(task, entry.id) == has_room);
    RC_ASSERT(static_cast<bool>(task) != has_room);
    if (!has_room) return;
    list_.insert(std::ranges::upper_bound(list_, entry.rank, std::greater(), &Entry::rank), entry);
  }

  void take(std::size_t worker) {
    Queue::Task task;
    const bool taken = queue_.take(task, workers_.at(worker), {}) == detail::Taken::task;
    RC_ASSERT(taken != list_.empty());
    require_left(task, 0);
  }

  void evict() { require_left(queue_.extract_head(), 0); }

  void extract(std::size_t place) {
    const TaskId id = place < list_.size() ? list_[place].id : TaskId::none;
    require_left(queue_.extract(id), place);
    RC_ASSERT(!queue_.extract(id));
  }

  void drain() {
    for (const Queue::Task& task : queue_.extract_all()) require_left(task, 0);
    RC_ASSERT(list_.empty());
  }

  void require_same_size() const { RC_ASSERT(queue_.size() == list_.size()); }

 private:
  struct Entry {
    std::uint32_t tag;
    int rank;
    TaskId id = TaskId::none;
  };

  void require_left(const Queue::Task& task, std::size_t place) {
    RC_ASSERT(static_cast<bool>(task) == (place < list_.size()));
    if (!task) return;
    RC_ASSERT(task.tag() == list_[place].tag);
    list_.erase(list_.begin() + static_cast<std::ptrdiff_t>(place));
  }

  std::optional<int> capacity_;
  QueueOrder order_;
  Queue queue_;
  std::array<detail::Worker<RealRuntime>, 2> workers_;
  std::vector<Entry> list_;
  std::uint32_t offers_ = 0;
};

int below(int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); }

void require_like_list(std::optional<int> capacity, QueueOrder order) {
  Twins twins(capacity, order);
  for (int left = *rc::gen::inRange(0, 100); left > 0; --left) {
    const int call = below(10);
    if (call < 6) twins.offer(below(5) - 2);
    if (call == 6 || call == 7) twins.take(below(2));
    if (call == 8) twins.evict();
    if (call == 9) twins.extract(below(2) == 0 ? below(8) : below(40));
    twins.require_same_size();
  }
  twins.drain();
}

RC_GTEST_PROP(Queues, UnboundedIsFirstInFirstOut, ()) { require_like_list({}, QueueOrder::fifo); }

RC_GTEST_PROP(Queues, BoundedRefusesWhenFull, ()) {
  require_like_list(1 + below(5), QueueOrder::fifo);
}

RC_GTEST_PROP(Queues, PriorityKeepsTheOrderOfEquals, ()) {
  require_like_list(below(2) == 0 ? std::nullopt : std::optional(1 + below(8)),
                    QueueOrder::priority);
}

RC_GTEST_PROP(Queues, HandOffAcceptsOneTaskForEachWaitingWorker, ()) {
  Queue queue(0, QueueOrder::fifo);
  std::vector<Queue::Task> taken(below(4));
  std::vector<std::thread> workers;
  workers.reserve(taken.size());
  for (Queue::Task& task : taken) {
    workers.emplace_back([&] {
      detail::Worker<RealRuntime> worker;
      queue.take(task, worker, std::chrono::seconds(60));
    });
  }
  soak::at_rest([] { return true; });
  std::size_t accepted = 0;
  for (std::size_t offers = 0; offers < taken.size() + 2; ++offers) {
    Queue::Task task([] {});
    TaskId id = TaskId::none;
    accepted += queue.offer(task, id) && queue.empty() ? 1 : 0;
  }
  for (std::thread& worker : workers) worker.join();
  RC_ASSERT(accepted == taken.size());
  for (const Queue::Task& task : taken) RC_ASSERT(static_cast<bool>(task));
}

}  // namespace
}  // namespace poolproof::properties
