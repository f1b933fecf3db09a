#include <malloc.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "support.hpp"

namespace poolproof::test {
namespace {

TEST_P(Hardened, OneWorkerRunsAStreamInOrder) {
  for (const std::optional<std::int64_t> capacity : {std::optional<std::int64_t>(), {7}}) {
    Log log;
    ThreadPool pool(with({.queue_capacity = capacity}));
    for (int task = 0; task < 2000; ++task) pool.execute_for(Timeout::forever(), log.task(task));
    pool.await_idle();
    EXPECT_EQ(log.ran.size(), 2000U);
    EXPECT_TRUE(std::ranges::is_sorted(log.ran));
  }
}

TEST_P(Hardened, ManySubmittersHaveEachTaskRunOnce) {
  std::vector<int> runs(8000);
  ThreadPool pool(with({.core = 3, .max = 5}));
  std::vector<std::jthread> submitters;
  for (std::size_t first = 0; first < 4; ++first) {
    submitters.emplace_back([&, first] {
      for (std::size_t i = first; i < runs.size(); i += 4) pool.execute([&, i] { ++runs[i]; });
    });
  }
  submitters.clear();
  pool.await_idle();
  EXPECT_EQ(std::ranges::count(runs, 1), 8000);
}

TEST_P(Hardened, PriorityComesFirstAndArrivalSecond) {
  Gate gate;
  Log log;
  ThreadPool pool(with({.queue_order = QueueOrder::priority}));
  gate.occupy(pool);
  const TaskId removed = pool.execute(log.task(-1, {.priority = 9}));
  int number = 0;
  for (const int priority : {0, 5, -3, 5, 0, 7, 5}) pool.execute(log.task(number++, {priority}));
  EXPECT_TRUE(pool.remove(removed));
  gate.open();
  pool.await_idle();
  EXPECT_EQ(log.ran, (std::vector{5, 1, 3, 6, 0, 4, 2}));
}

// Tasks 1 to 3 are on the queue's shelf, and 4 to 6 behind it.
TEST_P(Hardened, RemovePurgeAndShutdownNowSeeTheWholeBacklog) {
  Gate first;
  Gate second;
  Log log;
  ThreadPool pool(with(Options::single()));
  std::vector<Future<void>> futures(1);
  const auto add_three = [&] {
    for (int each = 0; each < 3; ++each) {
      futures.push_back(
          pool.submit([&log, n = static_cast<int>(futures.size())] { log.ran.push_back(n); }));
    }
  };
  first.occupy(pool);
  pool.execute(second.task());
  add_three();
  first.open();
  second.await_arrivals(1);
  add_three();
  EXPECT_EQ(pool.queue_size(), 6);
  for (const std::size_t n : {1U, 4U}) {
    EXPECT_TRUE(pool.remove(futures[n].id()));
    EXPECT_FALSE(pool.remove(futures[n].id()));
    EXPECT_EQ(drop_reason(futures[n]), DropReason::removed);
    futures[n + 1].cancel();
  }
  EXPECT_EQ(pool.purge(), 2);
  for (Task& task : pool.shutdown_now()) task();
  EXPECT_EQ(log.ran, (std::vector{3, 6}));
}

TEST(Queues, AnotherPoolsIdRemovesNothing) {
  std::vector<TaskId> ids;
  for (int round = 0; round < 3; ++round) {  // Each pool may well have its forerunner's address.
    Gate gate;
    ThreadPool pool;
    gate.occupy(pool);
    const TaskId own = pool.execute(nothing);
    for (const TaskId id : ids) EXPECT_FALSE(pool.remove(id));
    ids.push_back(own);
    gate.open();
  }
}

struct CountsMoves {
  explicit CountsMoves(std::int64_t& count) : moves(count) {}
  CountsMoves(CountsMoves&& other) noexcept : moves(++other.moves) {}
  void operator()() const {}
  std::int64_t& moves;
};

TEST(Queues, RemovingATaskMovesOnlyAFewOthers) {
  constexpr int tasks = 2000;
  for (const auto order : {QueueOrder::fifo, QueueOrder::priority}) {
    Gate gate;
    std::int64_t moves = 0;
    ThreadPool pool({.queue_order = order});
    gate.occupy(pool);
    std::vector<TaskId> ids(tasks);
    for (int i = 0; i < tasks; ++i) ids[i] = pool.execute(CountsMoves(moves), {.priority = i % 5});
    moves = 0;
    for (int i = 0; i < tasks; ++i) EXPECT_TRUE(pool.remove(ids[i * 7 % tasks]));
    EXPECT_LT(moves, 12 * tasks);
    gate.open();
  }
}

TEST(Queues, AFifoQueueIgnoresPriorities) {
  Gate gate;
  Log log;
  ThreadPool pool;
  gate.occupy(pool);
  for (const int number : {1, 2, 3}) pool.execute(log.task(number, {.priority = number}));
  gate.open();
  pool.await_idle();
  EXPECT_EQ(log.ran, (std::vector{1, 2, 3}));
}

// So under a trickle the other threads of a burst time out, as in Java's cached pool.
TEST(Queues, AHandOffGoesToTheWorkerThatWaitedLast) {
  for (const Variant variant : {Variant::jdk, Variant::jdk_hardened}) {
    std::array<Gate, 3> gates;
    std::array<pid_t, 3> workers{};
    ThreadPool pool({.core = 0, .max = 3, .queue_capacity = 0, .variant = variant});
    for (std::size_t i = 0; i < gates.size(); ++i) {
      pool.execute([&, i] {
        workers[i] = gettid();
        gates[i].pass();
      });
      gates[i].await_arrivals(1);
    }
    for (Gate& gate : gates) gate.open();
    pool.await_idle();
    ASSERT_TRUE(eventually([&] { return std::ranges::all_of(workers, is_asleep); }));
    std::set<pid_t> used;
    for (int task = 0; task < 10; ++task) {
      used.insert(pool.submit(gettid).get());
      pool.await_idle();
    }
    EXPECT_EQ(used.size(), 1U);
  }
}

TEST(Queues, AHandOffNeedsAnIdleWorkerOrANewOne) {
  Gate gate;
  ThreadPool pool({.core = 0, .max = 2, .queue_capacity = 0});
  gate.occupy(pool, 2);
  EXPECT_THROW(pool.execute(nothing), RejectedExecution);
  gate.open();
  pool.await_idle();
  pool.submit(nothing).get();
  EXPECT_EQ(pool.largest_pool_size(), 2);
}

// Dubbo 10569.
TEST(Queues, AQueueOfOneMayRefuseASecondTaskBeforeAnIdleWorkerWakes) {
  ThreadPool pool({.core = 2, .max = 2, .queue_capacity = 1});
  pool.prestart_all_core_threads();
  pool.await_idle();
  pool.execute(nothing);
  int accepted = 1;
  try {
    pool.execute(nothing);
    ++accepted;
  } catch (const RejectedExecution&) {  // As upstream. The timed submission is the remedy.
  }
  pool.execute_for(Timeout::forever(), nothing);
  pool.await_idle();
  EXPECT_EQ(pool.completed_task_count(), accepted + 1);
}

TEST(Queue, GivesBackALargeBurstsMemoryOnceItIsIdle) {
  const auto allocated = [] { return mallinfo2().hblkhd + mallinfo2().uordblks; };
  if (allocated() == 0) GTEST_SKIP() << "A sanitizer has replaced the allocator.";
  constexpr std::size_t burst = 70'000;
  for (const Options& options : {Options{}, Options{.queue_capacity = burst}}) {
    Gate gate;
    ThreadPool pool(options);
    gate.occupy(pool);
    const std::size_t limit = allocated() + burst * sizeof(Task);
    for (std::size_t task = 0; task < burst; ++task) pool.execute(nothing);
    EXPECT_GT(allocated(), limit);
    gate.open();
    EXPECT_TRUE(eventually([&] { return allocated() < limit; }));
  }
}

}  // namespace
}  // namespace poolproof::test
