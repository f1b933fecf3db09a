// What an adapter may offer besides the least, and each judgement that comes with it.
#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

#include "pool/adapter/tests/full_pool.hpp"

namespace poolproof {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct WaitsForRoom : FullPool {
  using FullPool::FullPool;
  static constexpr check::Offers offers{.when_full = check::WhenFull::waits};
};

struct HasOnlyADestructor {
  explicit HasOnlyADestructor(int threads) : pool(threads) {}
  HasOnlyADestructor(const HasOnlyADestructor&) = delete;
  HasOnlyADestructor& operator=(const HasOnlyADestructor&) = delete;
  ~HasOnlyADestructor() {
    if (drops_queue) pool.shutdown_now();
    pool.shutdown();
    pool.join();
  }
  bool execute(std::function<void()> task) { return pool.execute(std::move(task)); }

  static inline bool drops_queue = false;
  FullPool pool;
};

/// Its other functions are not declared, and so are not the scenarios' to call.
struct DeclaresNothing : FullPool {
  using FullPool::FullPool;
  [[maybe_unused]] static constexpr int offers = 0;
};

class Offers : public testing::Test {
 protected:
  void TearDown() override {
    flaw = Flaw::none;
    waits_for_room = false;
    HasOnlyADestructor::drops_queue = false;
    unsetenv("POOLPROOF_REPLAY");
  }

  static std::string path_of(const std::string& name) {
    return POOLPROOF_CATALOG "/" + name + ".toml";
  }

  template <class Adapter = FullPool>
  static check::PoolResult play(Flaw with, const std::string& name) {
    flaw = with;
    return check::attempt_pool<Adapter>(check::Mode::explore, {.paths = {path_of(name)}});
  }
};

TEST_F(Offers, APoolWithAllOfThemHoldsOnMostOfTheCatalogue) {
  const auto result = check::attempt_pool<FullPool>(check::Mode::explore, {.search = {.bound = 1}});
  EXPECT_EQ(result.verdict, check::Verdict::holds) << result.report;
  EXPECT_THAT(result.caveats, Contains(testing::StartsWith("Not seen")).Times(1));
  EXPECT_GT(result.played.size(), 3 * result.skipped.size());
  std::cout << "It plays " << result.played.size() << " and skips " << result.skipped.size()
            << '\n';
}

TEST_F(Offers, NoInventedScenarioBlamesASoundPool) {
  const check::PoolOptions options{.scenarios = 30, .search = {.runs = 20}};
  check::fuzz_pool<FullPool>(options);
  waits_for_room = true;
  check::fuzz_pool<WaitsForRoom>(options);
}

TEST_F(Offers, AFutureAnswersAsItsTaskDid) {
  EXPECT_EQ(play(Flaw::future_is_ready_early, "get-vs-submit").property, "no-early-return");
  EXPECT_EQ(play(Flaw::future_loses_exception, "future-of-a-thrower").property, "no-early-return");
  EXPECT_EQ(play(Flaw::future_of_dropped_task_hangs, "dropped-while-awaited").property, "deadlock");
}

TEST_F(Offers, ACancelledTaskNeverRuns) {
  EXPECT_EQ(play(Flaw::cancel_leaves_task, "remove-from-shelf").property, "at-most-once");
  EXPECT_EQ(play(Flaw::cancel_claims_running_task, "cancel-spares-neighbour").property,
            "at-most-once");
}

TEST_F(Offers, DroppingTheLastTaskEndsAWaitForIdleness) {
  EXPECT_EQ(play(Flaw::dropping_wakes_nobody, "await-idle-vs-remove").property, "deadlock");
  EXPECT_EQ(play(Flaw::dropping_wakes_nobody, "await-idle-vs-shutdown-now").property, "deadlock");
}

TEST_F(Offers, ShutdownNowCountsWhatItDrops) {
  EXPECT_EQ(play(Flaw::shutdown_now_counts_low, "submit-vs-shutdown-now").property, "no-lost-task");
  EXPECT_EQ(play(Flaw::shutdown_now_counts_high, "two-shutdown-nows").property, "at-most-once");
}

TEST_F(Offers, ALargerPoolRunsMoreAtOnce) {
  EXPECT_EQ(play(Flaw::growing_starts_nobody, "raise-max").property, "no-stranding");
  EXPECT_EQ(play(Flaw::growing_starts_nobody, "raise-core").property, "no-stranding");
}

TEST_F(Offers, AQueueHoldsJustItsCapacity) {
  EXPECT_EQ(play(Flaw::queue_is_short, "oldest-is-evicted").property, "no-false-rejection");
  EXPECT_EQ(play(Flaw::queue_is_long, "race-for-max").property, "queue-order");
}

TEST_F(Offers, RoomInTheQueueEndsAWaitForIt) {
  waits_for_room = true;
  EXPECT_EQ(play<WaitsForRoom>(Flaw::none, "race-for-max").verdict, check::Verdict::holds);
  EXPECT_EQ(play<WaitsForRoom>(Flaw::room_wakes_nobody, "race-for-max").property, "no-stranding");
  EXPECT_THAT(play<WaitsForRoom>(Flaw::none, "caller-run-is-not-counted").skipped,
              Contains(HasSubstr("needs a full queue to refuse")));
}

TEST_F(Offers, ADestructorMayStandForShutdownAndJoin) {
  using Pool = HasOnlyADestructor;
  EXPECT_EQ(play<Pool>(Flaw::none, "destroy-after-submit").verdict, check::Verdict::holds);
  EXPECT_THAT(play<Pool>(Flaw::none, "shutdown-backout").skipped,
              Contains(HasSubstr("needs `shutdown`")));
  Pool::drops_queue = true;
  EXPECT_EQ(play<Pool>(Flaw::none, "destroy-after-submit").property, "no-lost-task");
}

TEST_F(Offers, NoFunctionIsTakenForOneByItsName) {
  EXPECT_THAT(play<DeclaresNothing>(Flaw::none, "raise-max").skipped,
              Contains(HasSubstr("needs `set-max`")));
}

TEST_F(Offers, AReplayFindsItsScenarioByNameWhateverComesBeforeIt) {
  flaw = Flaw::growing_starts_nobody;
  const auto among = [](std::vector<std::string> paths) {
    return check::run_scenarios(check::BlackBox::of<FullPool>(), check::Mode::explore,
                                {.paths = std::move(paths)}, check::Identity{"mine"});
  };
  const check::PoolResult found = among({path_of("raise-max")});
  ASSERT_THAT(found.replay, testing::StartsWith("mine:raise-max:no-stranding:"));

  setenv("POOLPROOF_REPLAY", found.replay.c_str(), 1);
  const check::PoolResult again = among({POOLPROOF_CATALOG});
  EXPECT_THAT(again.played, testing::ElementsAre("raise-max"));
  EXPECT_EQ(again.replay, found.replay);
}

}  // namespace
}  // namespace poolproof
