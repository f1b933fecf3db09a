#include <functional>
#include <memory>

#include "support.hpp"

namespace poolproof::test {
namespace {

using Calls = std::vector<std::function<int(const std::stop_token&)>>;

int one(const std::stop_token& /*stop*/) { return 1; }
int no_answer(const std::stop_token& /*stop*/) { throw std::range_error("no answer"); }

auto held_at(Gate& gate) {
  return [&gate](const std::stop_token& stop) {
    gate.pass(stop);
    return stop.stop_requested() ? -1 : 2;
  };
}

TEST(Futures, CarryAValueAReferenceOrAnException) {
  ThreadPool pool;
  int target = 0;
  auto owner = pool.submit([] { return std::make_unique<int>(7); });
  EXPECT_EQ(*owner.get(), 7);
  EXPECT_THROW(owner.get(), std::future_error);
  EXPECT_EQ(&pool.submit([&]() -> int& { return target; }).get(), &target);
  EXPECT_THROW(pool.submit(no_answer).get(), std::range_error);
  EXPECT_THROW(Future<int>().get(), std::future_error);
}

TEST(Futures, WaitForALimitedTimeOrForEver) {
  Gate gate;
  ThreadPool pool;
  auto future = pool.submit(held_at(gate));
  EXPECT_FALSE(future.is_ready());
  EXPECT_FALSE(future.wait_for(1ms));
  gate.open();
  EXPECT_TRUE(future.wait_for(std::chrono::hours::max()));
  EXPECT_FALSE(future.cancel());
  EXPECT_EQ(future.get(), 2);
}

TEST(Futures, ATaskCancelledInTheQueueNeverStarts) {
  Gate gate;
  ThreadPool pool;
  gate.occupy(pool);
  auto future = pool.submit([] { ADD_FAILURE(); });
  EXPECT_TRUE(future.cancel());
  EXPECT_TRUE(future.is_cancelled());
  EXPECT_EQ(drop_reason(future), DropReason::cancelled);
  gate.open();
}

TEST(Futures, CancelAsksOnlyThatTaskToStopAndOnlyIfTold) {
  for (const Cancel how : {Cancel::request_stop, Cancel::let_finish}) {
    Gate gate;
    int seen = 0;
    ThreadPool pool;
    auto future = pool.submit([&](const std::stop_token& stop) { seen = held_at(gate)(stop); });
    auto next = pool.submit(held_at(gate));
    gate.await_arrivals(1);
    EXPECT_TRUE(future.cancel(how));
    gate.open();
    EXPECT_EQ(next.get(), 2);
    EXPECT_EQ(seen, how == Cancel::request_stop ? -1 : 2);
  }
}

// TileDB 1191.
TEST_P(Hardened, ShutdownNowStopsWhatRunsAndWakesWhoWaitsForTheRest) {
  Gate gate;
  ThreadPool pool(with(Options::single()));
  auto running = pool.submit(held_at(gate));
  auto kept = pool.submit(one);
  auto dropped = pool.submit(one);
  gate.await_arrivals(1);
  std::thread waiter([&] { EXPECT_EQ(drop_reason(dropped), DropReason::abandoned); });
  pool.shutdown_now().front()();
  waiter.join();
  EXPECT_EQ(running.get(), -1);
  EXPECT_EQ(kept.get(), 1);
}

// JDK-8358601.
TEST_P(Hardened, ASubmissionThatRacesShutdownIsRefusedOrCompletes) {
  for (int round = 0; round < 30; ++round) {
    ThreadPool pool(with(Options::single()));
    std::thread owner([&] { pool.shutdown(); });
    try {
      EXPECT_EQ(pool.submit(one).get(), 1);
    } catch (const RejectedExecution&) {
      EXPECT_TRUE(pool.is_shutdown());
    }
    owner.join();
    pool.await_termination();
  }
}

TEST(Futures, InvokeAllReturnsEveryOutcomeInOrder) {
  ThreadPool pool(Options::fixed(2));
  auto futures = pool.invoke_all(Calls{no_answer, one});
  EXPECT_THROW(futures.at(0).get(), std::range_error);
  EXPECT_EQ(futures.at(1).get(), 1);
  EXPECT_TRUE(pool.invoke_all(Calls{}).empty());
}

TEST(Futures, InvokeAllCancelsWhatIsLateAtItsLimit) {
  Gate gate;
  ThreadPool pool;
  const auto futures = pool.invoke_all(Calls{held_at(gate), one}, 1ms);
  EXPECT_TRUE(futures.at(0).is_cancelled());
  EXPECT_TRUE(futures.at(1).is_cancelled());
}

/// A pool whose one worker is held, so that the caller runs each task of a batch.
struct CallerRunsAll {
  CallerRunsAll() { gate.occupy(pool); }
  ~CallerRunsAll() { gate.open(); }

  /// Counts its start, and takes at least `time`.
  auto task(std::chrono::milliseconds time, int (*answer)(const std::stop_token&)) {
    return [this, time, answer](const std::stop_token& stop) {
      ++started;
      const auto end = std::chrono::steady_clock::now() + time;
      eventually([&] { return std::chrono::steady_clock::now() > end; });
      return answer(stop);
    };
  }

  Gate gate;
  ThreadPool pool{{.queue_capacity = 0, .rejection = Rejection::caller_runs}};
  int started = 0;
};

TEST(Futures, InvokeAllSubmitsNothingAfterItsLimit) {
  CallerRunsAll caller;
  const auto futures = caller.pool.invoke_all(Calls(10, caller.task(5ms, one)), 5ms);
  EXPECT_LE(caller.started, 1);
  ASSERT_EQ(futures.size(), 10U);
  for (std::size_t i = 1; i < futures.size(); ++i) EXPECT_TRUE(futures[i].is_cancelled());
}

TEST(Futures, InvokeAnySubmitsNothingAfterASuccess) {
  CallerRunsAll caller;
  Calls calls(10, caller.task(0ms, one));
  calls[0] = caller.task(0ms, no_answer);
  EXPECT_EQ(caller.pool.invoke_any(calls), 1);
  EXPECT_EQ(caller.started, 2);
}

TEST(Futures, InvokeAnySubmitsNothingAfterItsLimit) {
  CallerRunsAll caller;
  EXPECT_THROW(caller.pool.invoke_any(Calls(10, caller.task(5ms, no_answer)), 5ms), TimedOut);
  EXPECT_EQ(caller.started, 1);
}

TEST(Futures, InvokeAnyGivesTheFirstSuccessAndStopsTheRest) {
  Gate gate;
  ThreadPool pool(Options::fixed(3));
  EXPECT_EQ(pool.invoke_any(Calls{held_at(gate), no_answer, one}), 1);
  EXPECT_THROW(pool.invoke_any(Calls{no_answer, no_answer}), std::range_error);
  EXPECT_THROW(pool.invoke_any(Calls{held_at(gate)}, 1ms), TimedOut);
  EXPECT_THROW(pool.invoke_any(Calls{}), std::invalid_argument);
  EXPECT_TRUE(pool.await_idle(120s));
}

}  // namespace
}  // namespace poolproof::test
