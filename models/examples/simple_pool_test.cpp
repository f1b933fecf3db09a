// The catalogue and the fuzzer on a pool that is not ours. It is its own adapter.
#include "simple_pool.hpp"

#include <gmock/gmock.h>

#include <poolproof/check_pool.hpp>

namespace {

namespace check = poolproof::check;
using testing::HasSubstr;

template <Fault fault>
using Checked = SimplePool<poolproof::CheckedSync, fault>;

/// The property that the catalogue finds violated. The fuzzer must find the same.
template <Fault fault>
std::string violated() {
  const check::PoolResult explored = check::attempt_pool<Checked<fault>>();
  std::cout << explored.report;
  EXPECT_THAT(explored.report, HasSubstr("simple_pool.hpp:"));
  EXPECT_EQ(check::attempt_pool<Checked<fault>>(check::Mode::fuzz).property, explored.property);
  return explored.property;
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
