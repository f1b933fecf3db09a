// Running out of anything is neither a crash nor a pass.
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <iostream>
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

/// Searches as under `ulimit -v`, with that much to spare beyond the checker's own memory.
[[noreturn]] void search_with_room(std::size_t bytes, int rounds, int jobs) {
  search([] {});
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * getpagesize() + bytes, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
  const SearchResult result =
      explore({[=] { tickets(rounds); }}, {.bound = no_bound, .jobs = jobs});
  std::cerr << (result.complete ? "complete" : result.limit);
  _exit(0);
}

TEST(Limits, OnAddressSpaceStopOnlyASearchThatNeedsMoreAndAreNamed) {
  EXPECT_EXIT(search_with_room(64 << 20U, 9, 1), testing::ExitedWithCode(0), "^complete");
  EXPECT_EXIT(search_with_room(256 << 20U, 9, 2), testing::ExitedWithCode(0), "^complete");
  EXPECT_EXIT(search_with_room(2 << 20U, 60, 1), testing::ExitedWithCode(0), "ulimit -v");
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
