// The catalogue and the fuzzer on a pool that is not ours. It is its own adapter.
#include "simple_pool.hpp"

#include <gmock/gmock.h>

#include <poolproof/check_pool.hpp>

namespace {

namespace check = poolproof::check;
using testing::HasSubstr;

template <Fault fault>
using Checked = SimplePool<poolproof::CheckedSync, fault>;

template <Fault fault>
std::string violated(check::Mode mode = check::Mode::explore) {
  const check::PoolResult result = check::attempt_pool<Checked<fault>>(mode);
  std::cout << result.report;
  EXPECT_THAT(result.report, HasSubstr("simple_pool.hpp:"));
  return result.property;
}

TEST(SimplePool, HoldsOnTheCatalogue) { check::explore_pool<Checked<Fault::none>>(); }

TEST(SimplePool, SurvivesTheFuzzer) { check::fuzz_pool<Checked<Fault::none>>({.scenarios = 50}); }

TEST(SimplePool, AStopFlagSetOutsideTheLockLeavesAWorkerAsleep) {
  EXPECT_EQ(violated<Fault::stop_outside_lock>(), "deadlock");
}

TEST(SimplePool, ATaskAcceptedAfterTheWorkersHaveLeftIsLost) {
  EXPECT_EQ(violated<Fault::accepts_after_stop>(), "no-lost-task");
}

TEST(SimplePool, AWaitThatIgnoresRunningTasksReturnsEarly) {
  EXPECT_EQ(violated<Fault::idle_ignores_running>(), "await-idle");
}

TEST(SimplePool, TheFuzzerFindsEachFaultToo) {
  EXPECT_EQ(violated<Fault::stop_outside_lock>(check::Mode::fuzz), "deadlock");
  EXPECT_EQ(violated<Fault::accepts_after_stop>(check::Mode::fuzz), "no-lost-task");
  EXPECT_EQ(violated<Fault::idle_ignores_running>(check::Mode::fuzz), "await-idle");
}

TEST(SimplePool, RunsOnRealThreads) {
  SimplePool pool(2);
  int answer = 0;
  EXPECT_TRUE(pool.execute([&] { answer = 42; }));
  pool.await_idle();
  EXPECT_EQ(answer, 42);
  pool.shutdown();
  pool.join();
}

}  // namespace
