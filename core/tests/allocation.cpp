// What a call allocates, and what it leaves behind when that fails.
#include <algorithm>
#include <array>
#include <new>
#include <tuple>

#include "support.hpp"

namespace {
/// How many more allocations this thread may make. Below 0, any number.
thread_local int allocations_left = -1;
}  // namespace

// The linker sends this program's calls of operator new here.
extern "C" void* __real__Znwm(std::size_t size);
extern "C" void* __wrap__Znwm(std::size_t size) {
  if (allocations_left == 0) throw std::bad_alloc();
  if (allocations_left > 0) --allocations_left;
  return __real__Znwm(size);
}

namespace poolproof::test {
namespace {

template <class Call>
bool succeeds_within(int allocations, Call call) {
  bool succeeded = true;
  allocations_left = allocations;
  try {
    call();
  } catch (const std::bad_alloc&) {
    succeeded = false;
  }
  allocations_left = -1;
  return succeeded;
}

/// Fails the first allocation of a submission, then the second, and so on until it goes through.
void fail_each_allocation(const Options& options, int busy_workers, int queued, int least) {
  for (int allowed = 0;; ++allowed) {
    SCOPED_TRACE(allowed);
    Gate gate;
    std::atomic<int> runs = 0;
    ThreadPool pool(options);
    gate.occupy(pool, busy_workers);
    for (int task = 0; task < queued; ++task) pool.execute(nothing);
    const Stats before = pool.stats();
    const bool accepted = succeeds_within(allowed, [&] {
      pool.submit(
          [&runs, large = std::array<int, 64>{1}](const std::stop_token&) { runs += large[0]; });
    });
    const Stats after = pool.stats();
    gate.open();
    pool.shutdown();
    pool.await_termination();
    EXPECT_EQ(runs, accepted ? 1 : 0);
    if (accepted) {
      EXPECT_GE(allowed, least);
      return;
    }
    EXPECT_EQ(after, before);
  }
}

// The promise, its stop state and the large callable make three; the rest are the pool's.

TEST(Allocation, FailsCleanlyWhileStartingACoreWorker) {
  fail_each_allocation(Options::fixed(2), 1, 0, 6);
}

TEST_P(Hardened, AllocationFailsCleanlyWhileStartingTheOnlyWorker) {
  fail_each_allocation(with({.core = 0, .max = 1}), 0, 0, 6);
}

TEST_P(Hardened, AllocationFailsCleanlyWhileTheQueueGrows) {
  fail_each_allocation(with(Options::single()), 1, 4, 4);
  fail_each_allocation(with({.queue_order = QueueOrder::priority}), 1, 4, 4);
}

TEST(Allocation, FailsCleanlyWhileGrowingPastCore) {
  fail_each_allocation({.core = 1, .max = 2, .queue_capacity = 1}, 1, 1, 6);
  fail_each_allocation({.core = 1, .max = 2, .variant = Variant::tomcat_hardened}, 1, 0, 6);
  fail_each_allocation(Options::cached(), 1, 0, 6);
}

TEST_P(Hardened, ASmallTaskAllocatesNothing) {
  ThreadPool pool(with(Options::single()));
  for (int task = 0; task < 2; ++task) pool.execute(nothing);  // A worker, and a slot in the queue.
  pool.await_idle();
  const std::array<char, Task::inline_size> small{};
  const std::array<char, Task::inline_size + 1> large{};
  EXPECT_TRUE(succeeds_within(0, [&] { pool.execute([small] { return small[0]; }); }));
  pool.await_idle();
  EXPECT_FALSE(succeeds_within(0, [&] { pool.execute([large] { return large[0]; }); }));
  EXPECT_TRUE(succeeds_within(1, [&] { pool.submit(nothing); }));
}

// The backlog is on the queue's shelf, behind it, or both.
TEST_P(Hardened, ShutdownNowNeedsNoMemory) {
  for (const auto order : {QueueOrder::fifo, QueueOrder::priority}) {
    for (const auto& [shelved, behind] : {std::pair{0, 100}, {100, 0}, {100, 1}, {3, 100}}) {
      Gate first;
      Gate second;
      Log log;
      ThreadPool pool(with({.queue_order = order}));
      first.occupy(pool);
      pool.execute(second.task());
      for (int task = 0; task < shelved; ++task) pool.execute(log.task(task));
      first.open();
      second.await_arrivals(1);
      for (int task = 0; task < behind; ++task) pool.execute(log.task(shelved + task));
      std::vector<Task> unrun;
      EXPECT_TRUE(succeeds_within(0, [&] { unrun = pool.shutdown_now(); }));
      ASSERT_TRUE(pool.await_termination(120s));
      for (Task& task : unrun) task();
      EXPECT_EQ(std::ssize(log.ran), shelved + behind);
      EXPECT_TRUE(std::ranges::is_sorted(log.ran));
    }
  }
}

TEST_P(Hardened, RemoveAndEvictionNeedNoMemory) {
  for (const auto order : {QueueOrder::fifo, QueueOrder::priority}) {
    Gate gate;
    ThreadPool pool(
        with({.queue_capacity = 16, .rejection = Rejection::discard_oldest, .queue_order = order}));
    gate.occupy(pool);
    for (int task = 0; task < 16; ++task) pool.execute(nothing);
    EXPECT_TRUE(succeeds_within(0, [&] {
      for (int task = 0; task < 100; ++task) pool.execute(nothing);
      pool.remove(pool.execute(nothing));
    }));
    EXPECT_EQ(pool.queue_size(), 15);
    gate.open();
  }
}

// One worker is busy, and two tasks wait, of which one is cancelled.
TEST_P(Hardened, EveryOtherCallCompletesOrChangesNothing) {
  const std::vector<void (*)(ThreadPool&)> calls{
      [](ThreadPool& pool) { pool.set_max_size(4); },
      [](ThreadPool& pool) { pool.set_core_size(3); },
      [](ThreadPool& pool) { pool.purge(); },
      [](ThreadPool& pool) { pool.set_rejection_handler([](Task&) {}); },
      [](ThreadPool& pool) { pool.set_rejection(Rejection::discard); },
      [](ThreadPool& pool) { pool.shutdown(); }};
  const auto state_of = [](const ThreadPool& pool) {
    return std::tuple(pool.core_size(), pool.max_size(), pool.stats(), pool.run_state(),
                      pool.rejection(), static_cast<bool>(pool.rejection_handler()));
  };
  for (const auto call : calls) {
    for (int allowed = 0; allowed < 12; ++allowed) {
      Gate gate;
      const bool grows = GetParam() == Growth::threads_first;
      ThreadPool pool(with({.max = 3, .on_error = ignore_error}));
      gate.occupy(pool, grows ? 3 : 1);
      pool.execute(gate.task());
      pool.submit(nothing).cancel();
      const auto before = state_of(pool);
      const bool completed = succeeds_within(allowed, [&] { call(pool); });
      EXPECT_EQ(state_of(pool) != before, completed);
      gate.open();
    }
  }
}

TEST(Allocation, PrestartingThrowsOnlyIfItStartedNoThread) {
  for (int allowed = 0; allowed < 20; ++allowed) {
    ThreadPool pool({.core = 3, .on_error = ignore_error});
    std::int64_t started = 0;
    succeeds_within(allowed, [&] { started = pool.prestart_all_core_threads(); });
    EXPECT_EQ(pool.pool_size(), started);
  }
}

TEST_P(Hardened, TheDestructorNeedsNoMemory) {
  const auto decline = [] { return std::optional<ThreadPlan>(); };
  std::optional<ThreadPool> pool(with({.thread_factory = decline}));
  const auto future = pool->submit(nothing);
  succeeds_within(0, [&] { pool.reset(); });
  EXPECT_EQ(drop_reason(future), DropReason::abandoned);
}

struct ThrowsWhenMoved {
  ThrowsWhenMoved() = default;
  ThrowsWhenMoved(ThrowsWhenMoved&& /*other*/) { fail(); }  // NOLINT(*-noexcept-move-*)
  void operator()() const { ADD_FAILURE(); }
};

TEST_P(Hardened, ATaskWhoseMoveThrowsIsNotAccepted) {
  ThreadPool pool(with(Options::single()));
  pool.await_idle();
  const Stats before = pool.stats();
  EXPECT_THROW(pool.execute(ThrowsWhenMoved()), std::runtime_error);
  EXPECT_THROW(pool.submit(ThrowsWhenMoved()), std::runtime_error);
  EXPECT_EQ(pool.stats(), before);
}

}  // namespace
}  // namespace poolproof::test
