// Options::symmetric: what it saves, and the ways of breaking its promise that are noticed.
#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <poolproof/check.hpp>

#include "examples/simple_pool.hpp"

namespace poolproof {
namespace {

const auto gave_way = testing::HasSubstr("Not relied on: the promise");

/// With the promise, which must give the same answer as a search without it.
check::Result with_promise(const check::Body& body, std::uint64_t* executions_without = nullptr) {
  const check::Result plain = check::attempt(body, check::Mode::explore, {.bound = std::nullopt});
  const check::Result result =
      check::attempt(body, check::Mode::explore, {.bound = std::nullopt, .symmetric = true});
  EXPECT_EQ(result.verdict, plain.verdict) << result.report;
  EXPECT_EQ(result.property, plain.property);
  if (plain.passed()) {
    EXPECT_EQ(result.outcomes, plain.outcomes);
  }
  if (executions_without != nullptr) *executions_without = plain.executions;
  return result;
}

std::vector<CheckedSync::thread> start_alike(int count, const std::function<void()>& body) {
  std::vector<CheckedSync::thread> threads;
  threads.reserve(count);
  while (std::ssize(threads) < count) threads.emplace_back(std::cref(body));
  return threads;
}

template <Fault fault>
void run_two_tasks() {
  SimplePool<CheckedSync, fault> pool(fault == Fault::none ? 4 : 2);
  CheckedSync::atomic<int> done{0};
  for (int task = 0; task < 2; ++task) pool.execute([&] { done.fetch_add(1); });
  pool.await_idle();
  check::require(done.load() == 2);
  pool.shutdown();
  pool.join();
}

TEST(Symmetric, SavesWorkOnAPoolAndSaysThatItWasTrusted) {
  std::uint64_t executions_without = 0;
  const check::Result result = with_promise(run_two_tasks<Fault::none>, &executions_without);
  EXPECT_THAT(result.report, testing::HasSubstr("Taken on trust"));
  EXPECT_LT(2 * result.executions, executions_without);
}

TEST(Symmetric, GivesWayToSetsWhereThoseGainMore) {
  const auto body = [] {
    CheckedSync::atomic<int> value{0};
    const std::function<void()> look = [&] {
      for (int turn = 0; turn < 8; ++turn) value.load();
    };
    std::vector<CheckedSync::thread> threads = start_alike(8, look);
    value.store(1);
    for (CheckedSync::thread& thread : threads) thread.join();
  };
  EXPECT_THAT(with_promise(body).report, gave_way);
}

TEST(Symmetric, FindsThePoolsFaults) {
  EXPECT_EQ(with_promise(run_two_tasks<Fault::stop_outside_lock>).property, "deadlock");
  EXPECT_EQ(with_promise(run_two_tasks<Fault::idle_ignores_running>).property, "assertion");
}

TEST(Symmetric, GivesAThreadTheIdThatItsHandleHas) {
  const check::Result result = with_promise([] {
    CheckedSync::thread::id own;
    CheckedSync::thread thread([&] { own = CheckedSync::this_thread::get_id(); });
    const CheckedSync::thread::id given = thread.get_id();
    thread.join();
    check::require(own == given && own != CheckedSync::this_thread::get_id());
    check::require(own != thread.get_id() && thread.get_id() == CheckedSync::thread::id());
  });
  EXPECT_TRUE(result.passed());
}

TEST(Symmetric, GivesWayToCodeThatOrdersIds) {
  const check::Result result = with_promise([] {
    CheckedSync::atomic<int> turns{0};
    CheckedSync::mutex mutex;
    std::map<CheckedSync::thread::id, int> turn_of;
    const std::function<void()> play = [&] {
      const int turn = turns.fetch_add(1);
      turns.load();
      const std::lock_guard lock(mutex);
      turn_of[CheckedSync::this_thread::get_id()] = turn;
    };
    for (CheckedSync::thread& thread : start_alike(3, play)) thread.join();
    std::string order;
    for (const auto& [id, turn] : turn_of) order += std::to_string(turn);
    check::record(order);
  });
  EXPECT_EQ(result.outcomes.size(), 6);
  EXPECT_THAT(result.report, gave_way);
}

TEST(Symmetric, GivesWayToCodeThatAsksWhichThreadIsWhich) {
  const check::Result result = with_promise([] {
    struct Pair {
      CheckedSync::thread primary;
      CheckedSync::thread backup;
    };
    CheckedSync::mutex mutex;
    CheckedSync::thread::id last;
    const std::function<void()> play = [&] {
      const std::lock_guard lock(mutex);
      last = CheckedSync::this_thread::get_id();
    };
    const auto pair = std::make_unique<Pair>(CheckedSync::thread(std::cref(play)),
                                             CheckedSync::thread(std::cref(play)));
    {
      const std::lock_guard lock(mutex);
      check::record(last == pair->primary.get_id()  ? "primary"
                    : last == pair->backup.get_id() ? "backup"
                                                    : "none");
    }
    pair->primary.join();
    pair->backup.join();
  });
  EXPECT_EQ(result.outcomes, (std::set<std::string>{"backup", "none", "primary"}));
  EXPECT_THAT(result.report, gave_way);
}

// That the joined thread is the only one to have ended needs it to be the first in the vector.
TEST(Symmetric, GivesWayToWorkBetweenTwoJoins) {
  for (const int first : {0, 1, 2}) {
    const check::Result result = with_promise([first] {
      CheckedSync::atomic<int> steps{0};
      const std::function<void()> play = [&] {
        for (int step = 0; step < 2; ++step) steps.fetch_add(1);
      };
      std::vector<CheckedSync::thread> threads = start_alike(3, play);
      steps.load();
      threads[first].join();
      check::record(std::to_string(steps.load()));
      for (CheckedSync::thread& thread : threads) {
        if (thread.joinable()) thread.join();
      }
    });
    EXPECT_EQ(result.outcomes, (std::set<std::string>{"2", "3", "4", "5", "6"}));
    EXPECT_THAT(result.report, gave_way);
  }
}

}  // namespace
}  // namespace poolproof
