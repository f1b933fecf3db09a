// The scheduler on real threads and the real clock. stress/properties has it on a clock that is
// set.
#include <functional>
#include <memory>

#include <poolproof/scheduler.hpp>

#include "../child.hpp"
#include "../support.hpp"

namespace poolproof::test {
namespace {

using Steady = std::chrono::steady_clock;
using Once = std::function<void(const std::stop_token&)>;
using Series = std::function<Repeat()>;

const Once idle = [](const std::stop_token& /*stop*/) {};

TEST(Scheduling, NoTaskStartsBeforeItsTime) {
  using System = std::chrono::system_clock;
  ThreadPool pool;
  Scheduler scheduler(pool);
  const auto start = Steady::now();
  auto never = scheduler.schedule_at(Steady::time_point::max(), idle);
  auto after = scheduler.schedule_after(3ms, &Steady::now);
  auto at = scheduler.schedule_at(start + 2ms, &Steady::now);
  auto on_the_wall = scheduler.schedule_at(System::now() + 2ms, &Steady::now);
  EXPECT_GE(after.get(), start + 3ms);
  EXPECT_GE(at.get(), start + 2ms);
  EXPECT_GE(on_the_wall.get(), start + 1ms);
  scheduler.schedule_at(Steady::time_point::min(), idle).get();
  EXPECT_FALSE(never.is_ready());
}

TEST(Scheduling, CancellingFreesTheEntryAtOnce) {
  Gate gate;
  ThreadPool pool;
  Scheduler scheduler(pool);
  gate.occupy(pool);
  const auto capture = std::make_shared<int>();
  auto waiting = scheduler.schedule_after(1h, Once([capture](const auto&) {}));
  auto queued = scheduler.schedule_after(0s, Once([capture](const auto&) {}));
  EXPECT_TRUE(eventually([&] { return pool.queue_size() == 1; }));
  EXPECT_TRUE(waiting.cancel() && queued.cancel());
  EXPECT_EQ(scheduler.size(), 0);
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_EQ(pool.purge(), 1);
  gate.open();
}

TEST(Scheduling, ASeriesEndsByAnExceptionOrByItsOwnWish) {
  ThreadPool pool({.core = 4});
  Scheduler scheduler(pool);
  int runs = 0;  // Each run is overdue and on any worker, and ThreadSanitizer finds no race.
  const Series wishing = [&] { return ++runs < 100 ? Repeat::again : Repeat::stop; };
  scheduler.schedule_at_fixed_rate(0s, 1ns, wishing).get();
  EXPECT_EQ(runs, 100);
  const Series throwing = [&] { return ++runs < 103 ? Repeat::again : throw std::range_error(""); };
  EXPECT_THROW(scheduler.schedule_with_fixed_delay(0s, 1ns, throwing).get(), std::range_error);
  EXPECT_EQ(runs, 103);
  EXPECT_THROW(scheduler.schedule_at_fixed_rate(0s, 0s, wishing), std::invalid_argument);
  EXPECT_THROW(scheduler.schedule_at_fixed_rate(0s, 1s, Series()), std::invalid_argument);
}

TEST(Scheduling, ThePoolsMetricsCountARunThatFailsOrIsCancelled) {
  Gate gate;
  ThreadPool pool;
  Scheduler scheduler(pool);
  gate.occupy(pool);
  auto queued = scheduler.schedule_after(0s, idle);
  EXPECT_TRUE(eventually([&] { return pool.queue_size() == 1; }));
  queued.cancel();
  gate.open();
  scheduler.schedule_after(0s, Once([](const auto&) { fail(); })).wait();
  scheduler.schedule_at_fixed_rate(0s, 1h, Series([]() -> Repeat { throw 1; })).wait();
  pool.await_idle();
  EXPECT_EQ(pool.metrics(), (Metrics{.cancelled = 1, .failed = 2, .threads_started = 1}));
}

TEST(Scheduling, AHandOffTakesARunThatFollowsTheLast) {
  ThreadPool pool({.queue_capacity = 0});
  Scheduler scheduler(pool);
  for (int round = 0; round < 100; ++round) scheduler.schedule_after(0s, idle).wait();
  int runs = 0;
  const Series series = [&] { return ++runs < 100 ? Repeat::again : Repeat::stop; };
  scheduler.schedule_at_fixed_rate(0s, 1ns, series).get();
  EXPECT_EQ(pool.metrics().refused, 0);
}

TEST(Scheduling, ASeriesMayCancelItself) {
  Gate gate;
  ThreadPool pool;
  Scheduler scheduler(pool);
  Future<void> series;
  int runs = 0;
  series = scheduler.schedule_at_fixed_rate(0s, 1ns, Once([&](const std::stop_token& stop) {
                                              gate.pass();
                                              ++runs;
                                              EXPECT_TRUE(series.cancel() && stop.stop_requested());
                                            }));
  gate.open();
  EXPECT_TRUE(eventually([&] { return scheduler.size() == 0; }));
  EXPECT_EQ(runs, 1);
}

TEST(Scheduling, APeriodicTaskOutlivesARefusal) {
  Gate gate;
  std::atomic<int> refusals = 0;
  ThreadPool pool({.queue_capacity = 0, .on_rejected = [&](Task&) { ++refusals, fail(); }});
  Scheduler scheduler(pool);
  gate.occupy(pool);
  EXPECT_EQ(drop_reason(scheduler.schedule_after(0s, idle)), DropReason::discarded);
  auto series = scheduler.schedule_at_fixed_rate(0s, 1ms, Series([] { return Repeat::stop; }));
  EXPECT_TRUE(eventually([&] { return refusals >= 3; }));
  gate.open();
  EXPECT_EQ(drop_reason(series), std::nullopt);
}

TEST(Scheduling, ShutdownNowDropsWhatWaitsAndStopsWhatRuns) {
  Gate gate;
  ThreadPool pool;
  Scheduler scheduler(pool);
  auto running = scheduler.schedule_after(0s, Once(gate.task()));
  auto waiting = scheduler.schedule_after(1h, idle);
  gate.await_arrivals(1);
  scheduler.shutdown();
  EXPECT_THROW(scheduler.schedule_after(0s, idle), RejectedExecution);
  EXPECT_FALSE(scheduler.await_termination(1ms));
  scheduler.shutdown_now();
  EXPECT_TRUE(scheduler.await_termination());
  EXPECT_EQ(drop_reason(running), std::nullopt);
  EXPECT_EQ(drop_reason(waiting), DropReason::shut_down);
}

TEST(Scheduling, ThePoolsShutdownNowStopsARunToo) {
  Gate gate;
  ThreadPool pool;
  Scheduler scheduler(pool);
  auto series = scheduler.schedule_with_fixed_delay(0s, 1ns, Once(gate.task()));
  gate.await_arrivals(1);
  pool.shutdown_now();
  EXPECT_EQ(drop_reason(series), DropReason::shut_down);
}

TEST(Scheduling, ATaskCannotAwaitItsScheduler) {
  ThreadPool pool;
  Scheduler scheduler(pool);
  const Once awaits = [&](const auto&) { scheduler.await_termination(); };
  EXPECT_THROW(scheduler.schedule_after(0s, awaits).get(), std::system_error);
}

TEST(Scheduling, ATaskThatTheTimerRunsMayDestroyIt) {
  Gate gate;
  ThreadPool full({.queue_capacity = 0, .rejection = Rejection::caller_runs});
  gate.occupy(full);
  auto scheduler = std::make_unique<Scheduler>(full);
  scheduler->schedule_after(0s, Once([&](const auto&) { scheduler.reset(); })).get();
  EXPECT_EQ(scheduler, nullptr);
  gate.open();
}

TEST(Scheduling, InAForkedChildTheSchedulerIsShutDown) {
  ThreadPool pool;
  auto scheduler = std::make_unique<Scheduler>(pool);
  auto waiting = scheduler->schedule_after(1h, idle);
  expect_in_child([&] {
    EXPECT_THROW(scheduler->schedule_after(0s, idle), RejectedExecution);
    EXPECT_TRUE(scheduler->is_shutdown() && scheduler->await_termination());
    scheduler.reset();
  });
  EXPECT_FALSE(waiting.is_ready());
}

}  // namespace
}  // namespace poolproof::test
