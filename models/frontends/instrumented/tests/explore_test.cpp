// `explore` and `fuzz` on plain std:: code, in a test that links poolproof::instrumented.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

// It stands before our header, as code in another file would.
static void expect_two_unawares(int count) { EXPECT_EQ(count, 2); }

#include <poolproof/check.hpp>

namespace poolproof::check {
namespace {

void twice(const Body& each) {
  const std::jthread other(each);
  each();
}

int count_in_two_steps() {
  std::atomic<int> count;
  twice([&] { count = count + 1; });
  return count;
}

bool says(const Result& result, std::string_view text) {
  return result.report.find(text) != std::string::npos;
}

TEST(Instrumented, FindsARaceOnABareVariable) {
  const Result result = attempt([] {
    int count = 0;
    twice([&] { ++count; });
  });
  EXPECT_EQ(result.property, "data-race");
  EXPECT_TRUE(says(result, "`count` at explore_test.cpp:")) << result.report;
}

TEST(Instrumented, SeesAFailedExpectation) {
  const Result result = attempt([] { EXPECT_EQ(count_in_two_steps(), 2) << "one is lost"; });
  EXPECT_EQ(result.property, "assertion");
  EXPECT_TRUE(says(result, "one is lost")) << result.report;
}

TEST(Instrumented, SeesAFailedExpectationWithoutOurHeader) {
  const Result result =
      attempt([] { std::thread([] { expect_two_unawares(count_in_two_steps()); }).join(); });
  EXPECT_EQ(result.property, "assertion") << result.report;
}

TEST(Instrumented, FuzzesToo) {
  const Body body = [] { ASSERT_EQ(count_in_two_steps(), 2); };
  EXPECT_EQ(attempt(body, Mode::fuzz).property, "assertion");
  EXPECT_EQ(attempt(count_in_two_steps, Mode::fuzz, {.runs = 50}).verdict, Verdict::sampled);
}

TEST(Instrumented, GoesOnAfterExit) {
  const Result result = attempt([] {
    if (count_in_two_steps() == 2) std::exit(0);
    std::abort();
  });
  EXPECT_EQ(result.property, "crash") << result.report;
}

TEST(Instrumented, RestoresWhatWasMadeBeforeTheSearch) {
  static int in_static = 0;
  int on_stack = 0;
  std::vector<int> small{0};
  std::vector<int> large(100'000);
  std::mutex mutex;
  explore([&] {
    twice([&] {
      const std::lock_guard lock(mutex);
      small.push_back(++in_static + ++on_stack + ++large.back());
    });
    EXPECT_EQ(small, (std::vector{0, 3, 6}));
  });
  EXPECT_EQ(in_static + on_stack + large.back(), 0);
}

TEST(Instrumented, WatchesWhatWasMadeBeforeTheSearch) {
  int* const old = new int(0);
  EXPECT_EQ(attempt([&] { twice([&] { ++*old; }); }).property, "data-race");
  EXPECT_EQ(attempt([&] { twice([&] { delete old; }); }).property, "data-race");
  delete old;
}

// That block lies in another of malloc's arenas, which is no part of the state.
TEST(Instrumented, DoesNotPassOnABlockThatARealThreadHasMade) {
  std::unique_ptr<std::atomic<int>> flag;
  std::thread([&] { flag = std::make_unique<std::atomic<int>>(); }).join();
  EXPECT_EQ(attempt([&] { *flag = 1; }).verdict, Verdict::inconclusive);
}

TEST(Instrumented, TakesOptionsFromTheEnvironment) {
  setenv("POOLPROOF_BOUND", "5", 1);
  EXPECT_TRUE(says(attempt(count_in_two_steps), "at most 5 preemptions"));
  setenv("POOLPROOF_BOUND", "few", 1);
  EXPECT_TRUE(says(attempt(count_in_two_steps), "POOLPROOF_BOUND must be"));
  unsetenv("POOLPROOF_BOUND");
}

TEST(Instrumented, ReplaysInTheTestsOwnProcess) {
  std::vector<int> counts;
  const Body body = [&] {
    counts.push_back(count_in_two_steps());
    require(counts.back() == 2);
  };
  const Result found = run(body, Mode::explore);
  setenv("POOLPROOF_REPLAY", found.replay.c_str(), 1);
  const Result again = run(body, Mode::explore);
  unsetenv("POOLPROOF_REPLAY");
  EXPECT_EQ(found.property, "assertion");
  EXPECT_EQ(again.trace.message, found.trace.message);
  EXPECT_EQ(again.trace.events.size(), found.trace.events.size());
  EXPECT_TRUE(counts.empty());
}

}  // namespace
}  // namespace poolproof::check
