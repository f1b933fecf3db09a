// The totals, the histograms, and their text for Prometheus.
#include <poolproof/prometheus.hpp>
#include <poolproof/surround.hpp>

#include "support.hpp"

namespace poolproof::test {
namespace {

TEST_P(Hardened, MetricsCountEachWayThatATaskCanGo) {
  Gate gate;
  Options options = with({.queue_capacity = 4, .on_error = ignore_error});
  const Timings timings(options);
  ThreadPool pool(options);
  gate.occupy(pool);
  pool.submit(nothing).cancel();
  EXPECT_EQ(pool.purge(), 1);
  const auto oldest = pool.submit(nothing);
  pool.submit(nothing).cancel();
  pool.submit(fail);
  pool.execute(fail);

  EXPECT_THROW(pool.execute(nothing), RejectedExecution);
  for (const auto policy :
       {Rejection::discard, Rejection::caller_runs, Rejection::discard_oldest}) {
    pool.set_rejection(policy);
    pool.execute(nothing);
  }
  EXPECT_EQ(drop_reason(oldest), DropReason::evicted);
  gate.open();
  ASSERT_TRUE(eventually([&] { return pool.completed_task_count() == 5; }));
  ASSERT_TRUE(eventually([&] { return pool.metrics().threads_started == 2; }));
  Metrics expected{.refused = 2,
                   .run_by_caller = 1,
                   .evicted = 1,
                   .cancelled = 2,
                   .failed = 2,
                   .threads_started = 2,
                   .threads_retired = 1};
  EXPECT_EQ(pool.metrics(), expected);
  pool.shutdown();
  pool.await_termination();
  expected.threads_retired = 2;
  EXPECT_EQ(pool.metrics(), expected);
  EXPECT_EQ(timings.run_time().count(), 5);  // Less the cancelled task, with the caller's.
}

TEST(Timings, TellTheWaitFromTheRunAndCountATaskOnce) {
  Gate gate;
  int wrapped = 0;
  Options options{.queue_capacity = 1, .wrap_task = [&](Task&) { ++wrapped; }};
  const Timings timings(options);
  ThreadPool pool(options);
  gate.occupy(pool);
  pool.execute(nothing);
  Attempt attempt = pool.try_execute_for(2ms, {nothing, {.priority = 3, .tag = 4}});
  attempt = pool.try_execute(std::move(attempt.task));
  EXPECT_TRUE(attempt.task.priority() == 3 && attempt.task.tag() == 4);
  EXPECT_EQ(wrapped, 3);
  EXPECT_EQ(timings.queue_wait().count(), 0);
  gate.open();
  EXPECT_TRUE(pool.try_execute_for(120s, std::move(attempt.task)));
  pool.await_idle();
  for (const Histogram& histogram : {timings.queue_wait(), timings.run_time()}) {
    EXPECT_EQ(histogram.count(), 3);
    EXPECT_GE(histogram.sum, 2ms);
  }
}

TEST(Surround, HidesNothingFromThePool) {
  Gate gate;
  const auto scope = std::make_shared<int>();
  ThreadPool pool({.queue_capacity = 3,
                   .rejection = Rejection::discard_oldest,
                   .queue_order = QueueOrder::priority,
                   .wrap_task = [&](Task& task) { surround(task, [&] { return scope; }); }});
  gate.occupy(pool);
  EXPECT_EQ(scope.use_count(), 2);
  pool.submit(nothing).cancel();
  EXPECT_EQ(pool.purge(), 1);
  pool.submit(nothing).cancel();
  const auto urgent = pool.submit(nothing, {.priority = 1});
  const auto failing = pool.submit(fail);
  pool.execute(nothing);
  EXPECT_TRUE(urgent.is_ready());
  pool.shutdown();
  gate.open();
  pool.await_termination();
  EXPECT_EQ(drop_reason(urgent), DropReason::evicted);
  EXPECT_EQ(scope.use_count(), 1);
  EXPECT_EQ(pool.metrics().cancelled, 2);
  EXPECT_EQ(pool.metrics().failed, 1);
}

TEST(Surround, ATaskWhoseScopeFailsDoesNotRun) {
  const auto wrap = [](Task& task) { surround(task, []() -> int { throw 1; }); };
  ThreadPool pool({.on_error = ignore_error, .wrap_task = wrap});
  EXPECT_EQ(drop_reason(pool.submit(nothing)), DropReason::abandoned);
  Task empty;
  EXPECT_THROW(wrap(empty), std::invalid_argument);
}

TEST(Prometheus, GroupsEachMetricsLinesAndEscapesNames) {
  const ThreadPool pool(3);
  Reading timed("a\"b\\\n", pool);
  timed.run_time = Histogram{.buckets = {1, 2}, .sum = 1500ms};
  timed.run_time->buckets.back() = 4;
  const std::string text = prometheus_text({timed, {"plain", pool}});
  for (const char* lines : {R"(# TYPE poolproof_threads_max gauge
poolproof_threads_max{pool="a\"b\\\n"} 3
poolproof_threads_max{pool="plain"} 3
)",
                            "# TYPE poolproof_tasks_refused_total counter\n", R"(,le="2.5e-06"} 3)",
                            R"(,le="50"} 3
poolproof_run_time_seconds_bucket{pool="a\"b\\\n",le="+Inf"} 7
poolproof_run_time_seconds_sum{pool="a\"b\\\n"} 1.5
poolproof_run_time_seconds_count{pool="a\"b\\\n"} 7
)"}) {
    EXPECT_NE(text.find(lines), std::string::npos) << lines;
  }
  EXPECT_EQ(text.find("queue_wait"), std::string::npos);
}

}  // namespace
}  // namespace poolproof::test
