// Running out of anything is neither a crash nor a pass.
#include <array>
#include <vector>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

std::string limit_of(const Body& body, const SearchOptions& options = {}) {
  const SearchResult result = explore({body}, options);
  EXPECT_FALSE(result.complete);
  return result.limit;
}

void large_program() { tickets(60); }

int recurse(const Body& at_each_level, int depth) {
  std::array<volatile int, 64> frame{};
  at_each_level();
  return depth < 0 ? 0 : recurse(at_each_level, depth + 1) + frame[0];
}

TEST(Limits, OfTheCallerEndTheSearch) {
  const auto under = [](const Limits& limits) {
    return limit_of(large_program, {.bound = no_bound, .limits = limits});
  };
  EXPECT_EQ(under({.seconds = 0.0}), "the time limit");
  EXPECT_EQ(under({.memory_bytes = 100'000}), "the memory limit");
  EXPECT_EQ(under({.executions = 10}), "the limit on executions");
  EXPECT_EQ(under({.on_progress = [](const Progress&) { return false; }}), "an interruption");
}

TEST(Limits, LeaveTheBoundThatWasCovered) {
  const std::uint64_t for_bound_1 = search(large_program, 1).executions;
  const SearchResult result =
      explore({large_program}, {.bound = 3, .limits = {.executions = for_bound_1 + 1}});
  EXPECT_EQ(result.covered_bound, 1);
  EXPECT_EQ(result.executions, for_bound_1 + 1);
}

TEST(Limits, AllowThirtyTwoThreadsAndNoMore) {
  const auto start = [](int threads) {
    for (int thread = 1; thread < threads; ++thread) Thread([] {}).join();
  };
  search([&] { start(32); });
  EXPECT_EQ(limit_of([&] { start(33); }), "the limit of 32 threads");
  EXPECT_EQ(sample({[&] { start(33); }}, {}).limit, "the limit of 32 threads");
}

TEST(Limits, StopAProgramThatNeverRepeats) {
  const auto count = [] {
    for (Atomic<int> counter;;) counter.fetch_add(1);
  };
  EXPECT_EQ(limit_of(count, {.disabled = {"local-steps"}}), "the limit on steps");
  EXPECT_EQ(sample({count}, {}).limit, "the limit on steps");
  const auto count_in_setup = [&] {
    model::enter(Phase::setup);
    count();
  };
  EXPECT_EQ(limit_of(count_in_setup, {.bound = 0}), "the limit on steps");
}

TEST(Limits, CatchAFullStackOrHeap) {
  EXPECT_EQ(limit_of([] { recurse([] {}, 0); }), "the limit on a thread's stack");
  EXPECT_EQ(limit_of([] { recurse([] { model::pause(); }, 0); }), "the limit on a thread's stack");
  EXPECT_EQ(limit_of([] { const std::vector<char> big(4 << 20U); }),
            "the limit on a thread's heap");
  EXPECT_EQ(violated(search([] { tickets(1); })), Names{"assertion"});  // It has recovered.
}

TEST(Limits, OnOneExecutionDoNotHideAnotherOnesViolation) {
  const SearchResult result = explore({[] {
                                        Atomic<bool> set;
                                        race([&] { set.store(true); },
                                             [&] {
                                               if (set.load()) recurse([] {}, 0);
                                               require(false);
                                             });
                                      }},
                                      {});
  EXPECT_FALSE(result.complete);
  EXPECT_EQ(violated(result), Names{"assertion"});
}

}  // namespace
}  // namespace poolproof::checker::test
