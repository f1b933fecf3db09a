// The scheduler under the checker, where a time-out may come at any step and takes one tick.
#include <memory>

#include <poolproof/basic_scheduler.hpp>

#include "checked_async.hpp"

namespace poolproof::async_checks {
namespace {

using Scheduler = BasicScheduler<R>;
using Clock = CheckedSync::clock;
constexpr auto tick = Clock::tick;

TEST(CheckedScheduler, AnEarlierTaskWakesTheTimer) {
  const auto body = [] {
    Pool pool;
    Scheduler scheduler(pool);
    scheduler.schedule_after(Timeout::forever(), [] { return 0; });
    const auto due = Clock::now() + 2 * tick;
    record(ending_of(scheduler.schedule_at(due, [due] { return Clock::now() >= due ? 1 : 0; })));
  };
  expect_outcomes({"1"}, body, 2);
}

TEST(CheckedScheduler, ACancelRacesWithTheRun) {
  const auto body = [] {
    Plain<bool> captured;
    Count runs;
    Pool pool;
    Scheduler scheduler(pool);
    auto future = scheduler.schedule_after({}, [&runs, alive = Alive(captured)] { return ++runs; });
    future.cancel();
    scheduler.shutdown();
    scheduler.await_termination();
    EXPECT_FALSE(captured.read());
    record(ending_of(future) + " after " + std::to_string(runs.load()));
  };
  expect_outcomes({"1 after 1", "cancelled after 0", "cancelled after 1"}, body, 3);
}

// It is always overdue, and has a second worker to overlap on.
TEST(CheckedScheduler, APeriodicTaskNeverOverlapsItself) {
  const auto body = [] {
    Plain<int> runs;
    Pool pool({.core = 2});
    Scheduler scheduler(pool);
    record(ending_of(scheduler.schedule_at_fixed_rate({}, std::chrono::seconds(1), [&] {
      CheckedSync::this_thread::sleep_for(tick);
      return ++runs.write() < 2 ? Repeat::again : Repeat::stop;
    })));
    EXPECT_EQ(runs.read(), 2);
  };
  expect_outcomes({"done"}, body, 2);
}

TEST(CheckedScheduler, ACancelledSeriesLeavesNoEntry) {
  const auto body = [] {
    Pool pool;
    Scheduler scheduler(pool);
    auto series = scheduler.schedule_with_fixed_delay({}, Timeout::forever(), [] {});
    series.cancel();
    pool.await_idle();
    EXPECT_EQ(scheduler.size(), 0);
    record(ending_of(series));
  };
  expect_outcomes({"cancelled"}, body, 3);
}

TEST(CheckedScheduler, ShutdownEndsASeriesAndKeepsADelayedTask) {
  const auto body = [] {
    Pool pool;
    Scheduler scheduler(pool);
    auto series = scheduler.schedule_with_fixed_delay({}, Timeout::forever(), [] {});
    auto delayed = scheduler.schedule_after(tick, [] { return 1; });
    scheduler.shutdown();
    scheduler.await_termination();
    EXPECT_TRUE(series.is_ready() && delayed.is_ready());
    record(ending_of(series) + ' ' + ending_of(delayed));
  };
  expect_outcomes({"shut down 1"}, body, 2);
}

TEST(CheckedScheduler, SchedulingRacesWithShutdownNow) {
  const auto body = [] {
    Pool pool;
    Scheduler scheduler(pool);
    Thread stopper([&] { scheduler.shutdown_now(); });
    try {
      record(ending_of(scheduler.schedule_after({}, [] { return 1; })));
    } catch (const RejectedExecution&) {
      record("refused");
    }
    stopper.join();
  };
  expect_outcomes({"1", "refused", "shut down"}, body, 2);
}

TEST(CheckedScheduler, ThePoolMayStopFirst) {
  const auto body = [] {
    std::optional<Pool> pool(std::in_place);
    pool->prestart_core_thread();
    Scheduler scheduler(*pool);
    auto series =
        scheduler.schedule_at_fixed_rate({}, Timeout::forever(), [] { return Repeat::stop; });
    pool->shutdown_now();
    pool.reset();
    record(ending_of(series));
  };
  expect_outcomes({"done", "abandoned", "shut down"}, body, 3);
}

TEST(CheckedScheduler, TheDestructorWaitsForARun) {
  const auto body = [] {
    Plain<int> runs;
    Pool pool;
    Future<int> future;
    {
      Scheduler scheduler(pool);
      future = scheduler.schedule_after({}, [&] { return ++runs.write(); });
    }
    EXPECT_TRUE(future.is_ready());
    record(ending_of(future) + " after " + std::to_string(runs.read()));
  };
  expect_outcomes({"1 after 1", "shut down after 0"}, body, 3);
}

TEST(CheckedScheduler, ATaskMayDestroyItsScheduler) {
  const auto body = [] {
    Pool pool;
    auto scheduler = std::make_unique<Scheduler>(pool);
    record(ending_of(scheduler->schedule_at_fixed_rate({}, tick, [&] { scheduler.reset(); })));
  };
  expect_outcomes({"shut down"}, body, 3);
}

}  // namespace
}  // namespace poolproof::async_checks
