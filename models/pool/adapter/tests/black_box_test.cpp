// Each judgement from outside, on an adapter that earns it.
#include <gmock/gmock.h>

#include <cstdio>
#include <fstream>
#include <functional>
#include <string>

#include <poolproof/check_pool.hpp>

#include "examples/simple_pool.hpp"

namespace poolproof {
namespace {

using Job = std::function<void()>;
using Sound = SimplePool<CheckedSync>;

struct RunsTwice : Sound {
  using Sound::Sound;
  bool execute(const Job& task) { return Sound::execute(task) && Sound::execute(task); }
};

struct RefusesAll : Sound {
  using Sound::Sound;
  static bool execute(const Job& /*task*/) { return false; }
};

struct HasOneThread : Sound {
  explicit HasOneThread(int /*threads*/) : Sound(1) {}
};

struct HasAQueuePerThread : HasOneThread {
  using HasOneThread::HasOneThread;
  static constexpr check::Offers offers{.queue_per_thread = true};
};

struct LeavesTasksRunning {
  explicit LeavesTasksRunning(int /*threads*/) {}
  static bool execute(const Job& task) {
    CheckedSync::atomic<bool> started;
    CheckedSync::thread([&started, task] {
      started = true;
      task();
    }).detach();
    while (!started) CheckedSync::this_thread::sleep_for(std::chrono::seconds(1));
    return true;
  }
  static void shutdown() {}
  static void join() {}
};

struct ClaimsToSurviveExceptions : Sound {
  using Sound::Sound;
  [[maybe_unused]] static constexpr bool survives_exceptions = true;
};

template <class Adapter>
check::PoolResult play(const std::string& text) {
  const std::string path = testing::TempDir() + "black-box-" + std::to_string(getpid()) + ".toml";
  std::ofstream(path) << "[pool]\ncore = 2\nmax = 2\n" << text;
  check::PoolResult result = check::attempt_pool<Adapter>(check::Mode::explore, {.paths = {path}});
  std::remove(path.c_str());
  return result;
}

constexpr const char* one_task =
    "[threads]\nclient = ['execute a', 'shutdown', 'await-termination']";
constexpr const char* task_throws = "[tasks]\na = ['throw']\n[threads]\nclient = ['execute a']";

TEST(BlackBox, ASoundPoolHolds) { EXPECT_EQ(play<Sound>(one_task).verdict, check::Verdict::holds); }

TEST(BlackBox, EachPropertyFires) {
  EXPECT_EQ(play<RunsTwice>(one_task).property, "at-most-once");
  EXPECT_EQ(play<RefusesAll>(one_task).property, "no-false-rejection");
  EXPECT_EQ(play<LeavesTasksRunning>(one_task).property, "termination");
  EXPECT_EQ(play<ClaimsToSurviveExceptions>(task_throws).property, "exception");
  EXPECT_EQ(
      play<HasOneThread>("[tasks]\na = ['hold']\n[threads]\nclient = ['execute a', 'execute b']")
          .property,
      "no-stranding");
}

TEST(BlackBox, WithAQueuePerThreadATaskMayWaitBehindAnother) {
  const std::string client = "[threads]\nclient = ['execute a', 'execute b']";
  EXPECT_EQ(play<HasAQueuePerThread>("[tasks]\na = ['hold']\n" + client).verdict,
            check::Verdict::holds);
  EXPECT_THAT(
      play<HasAQueuePerThread>("[tasks]\na = ['wait g']\nb = ['open g']\n" + client).skipped,
      testing::ElementsAre(testing::EndsWith("needs two tasks to run at once")));
}

TEST(BlackBox, SkippingEverythingIsNoPass) {
  const check::PoolResult result = play<Sound>(task_throws);
  EXPECT_EQ(result.verdict, check::Verdict::inconclusive);
  EXPECT_THAT(result.skipped, testing::ElementsAre(testing::EndsWith(": needs `throw`")));
  EXPECT_THAT(result.report, testing::HasSubstr("skipped black-box-"));
}

TEST(BlackBox, ABadFileIsNoPass) {
  const check::PoolResult result = play<Sound>("[threads]\nclient = ['exceute a']");
  EXPECT_EQ(result.verdict, check::Verdict::inconclusive);
  EXPECT_THAT(result.report, testing::HasSubstr("did you mean `execute`"));
}

}  // namespace
}  // namespace poolproof
