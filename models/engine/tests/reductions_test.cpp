// The reductions must lose nothing. Pass --gtest_random_seed=N for other programs.
#include <map>
#include <tuple>

#include "alone.hpp"
#include "generated.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

constexpr std::uint32_t programs = 2000;
constexpr std::uint32_t batches = 4;

/// The outcomes, and each violated property with the fewest preemptions that show it.
using Answer = std::pair<std::set<std::string>, std::map<std::string, int>>;

Answer answer_of(const SearchResult& result, const Generated& program, std::optional<int> bound) {
  Answer answer{result.outcomes, {}};
  for (const Trace& trace : result.violations) {
    answer.second[trace.property] = bound ? trace.preemptions : 0;
  }
  // A bounded search may or may not close a cycle that takes preemptions to go round.
  if (program.spins && bound) answer.second.erase("deadlock");
  return answer;
}

Generated generate(std::uint32_t index) {
  return Generated(programs * GTEST_FLAG_GET(random_seed) + index);
}

class GeneratedPrograms : public testing::TestWithParam<std::uint32_t> {};

TEST_P(GeneratedPrograms, GiveTheSameAnswersWithAndWithoutReductions) {
  const Names everything(reduction_names().begin(), reduction_names().end());
  std::uint32_t searched_in_full = 0;
  for (std::uint32_t index = GetParam(); index < programs; index += batches) {
    const Generated generated = generate(index);
    const Program program{[&] { generated.run(); }};
    for (const std::optional<int> bound : {std::optional<int>(index / batches % 4), no_bound}) {
      SCOPED_TRACE(generated.describe() + "bound " + testing::PrintToString(bound));
      const auto answer = [&](const Names& disabled, std::optional<std::uint64_t> executions) {
        const SearchResult result = explore(program, {.bound = bound,
                                                      .spurious_wakeups = index % 3 == 0,
                                                      .disabled = disabled,
                                                      .limits = {.executions = executions}});
        return result.complete ? std::optional(answer_of(result, generated, bound)) : std::nullopt;
      };
      const std::optional<Answer> reduced = answer({}, std::nullopt);
      ASSERT_TRUE(reduced);
      // A search with no cache never ends on a spin, and is slow on much else.
      const std::optional<Answer> full = generated.spins ? std::nullopt : answer(everything, 400);
      searched_in_full += full ? 1 : 0;
      ASSERT_EQ(reduced, full ? full : answer({"local-steps"}, std::nullopt));
      if (bound) continue;
      const Found alone = by_states(program, {.spurious_wakeups = index % 3 == 0});
      ASSERT_EQ(alone.outcomes, reduced->first);
      ASSERT_THAT(reduced->second, testing::SizeIs(alone.violated.size()));
    }
  }
  EXPECT_GE(searched_in_full, programs / batches);
}

INSTANTIATE_TEST_SUITE_P(, GeneratedPrograms, testing::Range(0U, batches));

// Under a bound, a late move can stand for a preemption, so there "habits" changes what is covered.
TEST(GeneratedWeakPrograms, GiveTheSameAnswersWithAndWithoutReductions) {
  const Names everything(reduction_names().begin(), reduction_names().end());
  std::uint32_t weak = 0;
  for (std::uint32_t index = 0; index < programs / 4; ++index) {
    const Generated generated(programs * GTEST_FLAG_GET(random_seed) + index,
                              Generated::Orders::any);
    SCOPED_TRACE(generated.describe());
    const auto answer = [&](MemoryModel model, std::optional<int> bound, const Names& disabled) {
      const SearchResult result =
          explore({.main = [&] { generated.run(); }, .memory_model = model},
                  {.bound = bound, .spurious_wakeups = index % 3 == 0, .disabled = disabled});
      EXPECT_TRUE(result.complete);
      return answer_of(result, generated, bound);
    };
    const Answer reduced = answer(MemoryModel::rc11, no_bound, {});
    ASSERT_EQ(reduced, answer(MemoryModel::rc11, no_bound, {"local-steps", "habits"}));
    const int bound = int(index % 3);
    const Names others =
        bound == 0 && !generated.spins ? everything : Names{"local-steps", "habits"};
    ASSERT_EQ(answer(MemoryModel::rc11, bound, {"habits"}),
              answer(MemoryModel::rc11, bound, others));
    const Answer sequential = answer(MemoryModel::sc, no_bound, {});
    ASSERT_THAT(sequential.first, testing::IsSubsetOf(reduced.first));
    weak += sequential != reduced ? 1 : 0;
  }
  EXPECT_GE(weak, programs / 16);
}

TEST(GeneratedSamples, SeeNothingThatTheSearchMisses) {
  Names seen;
  for (std::uint32_t index = 0; index < 300; ++index) {
    const Generated generated = generate(index);
    const Program program{[&] { generated.run(); }};
    SCOPED_TRACE(generated.describe());
    const SearchResult all = explore(program, {.bound = no_bound});
    const Scheduler scheduler = index % 2 == 0 ? Scheduler::pct : Scheduler::random;
    const SearchResult some = sample(program, {.scheduler = scheduler, .seed = index, .runs = 20});
    seen.merge(violated(some));
    EXPECT_THAT(some.outcomes, testing::IsSubsetOf(all.outcomes));
    EXPECT_THAT(violated(some), testing::IsSubsetOf(violated(all)));
  }
  EXPECT_EQ(seen, (Names{"assertion", "data-race", "deadlock"}));
}

// After both loads the state is the same whichever came first, but another thread goes on for free.
TEST(Cache, TriesAStateAgainForTheThreadThatIsNowFree) {
  const auto body = [] {
    Atomic<int> turns;
    int order = 0;
    const auto work = [&] {
      turns.load();
      for (int round = 0; round < 3; ++round) {
        turns.fetch_add(1);
        model::observe();
        order = 10 * order + model::current_thread();
      }
    };
    race(work, work);
    model::record_outcome(std::to_string(order));
  };
  for (const int bound : {2, 3, 4}) {
    const SearchResult uncached = explore({body}, {.bound = bound, .disabled = {"cache"}});
    EXPECT_EQ(search(body, bound).outcomes, uncached.outcomes) << bound;
  }
}

TEST(Counts, ZeroIsReachedThoughAnyOwnerMayEndTheExecutionFirst) {
  const auto body = [] {
    Count owners;
    for (int owner = 0; owner < 3; ++owner) owners.up();
    const auto leave = [&] {
      require(!owners.down());
      model::pause();
      model::finish();
    };
    Thread third(leave);
    race(leave, leave);
    third.join();
  };
  EXPECT_EQ(violated(search(body, no_bound)), Names{"assertion"});
}

TEST(Counts, AnyOwnerMayBeTheLast) {
  const auto body = [] {
    Count owners;
    Atomic<bool> leaving;
    owners.up();
    owners.up();
    race(
        [&] {
          leaving.store(true);
          owners.down();
        },
        [&] {
          const bool saw_it_leave = leaving.load();
          const bool is_last = owners.down();
          require(is_last || !saw_it_leave);
        });
  };
  EXPECT_EQ(violated(search(body)), Names{"assertion"});
}

TEST(Counts, AWatcherSeesEveryOrder) {
  const auto body = [] {
    Count owners;
    Atomic<bool> leaving;
    for (int owner = 0; owner < 5; ++owner) owners.up();
    model::watch(&owners,
                 [](const Operation& down) { require(down.thread != 2 || down.before != 5); });
    race(
        [&] {
          leaving.store(true);
          owners.down();
        },
        [&] {
          if (leaving.load()) owners.down();
        });
  };
  EXPECT_EQ(violated(search(body)), Names{"assertion"});
  EXPECT_EQ(violated(search(body, no_bound)), Names{"assertion"});
}

TEST(Transactions, TakeAWakingTogetherWithTheLockAfterIt) {
  const auto sleeps = [] {
    Mutex mutex;
    Condition changed;
    bool open = false;
    const auto wait = [&] {
      Lock lock(mutex);
      while (!open) changed.wait(lock);
    };
    Thread opener([&] {
      Lock lock(mutex);
      open = true;
      lock.unlock();
      changed.notify_all();
    });
    race(wait, wait);
    opener.join();
  };
  EXPECT_LT(by_states({sleeps}, {}).states,
            2 * by_states({sleeps}, {.spurious_wakeups = false}).states);
}

TEST(Transactions, LetAWaitBeginBetweenAnUnlockAndItsNotification) {
  const auto body = [] {
    Mutex mutex;
    Condition changed;
    bool is_set = false;
    race(
        [&] {
          Lock lock(mutex);
          is_set = true;
          lock.unlock();
          changed.notify_one();
        },
        [&] {
          Lock lock(mutex);
          if (!is_set) return;
          const bool woken = changed.wait_until(lock, soon) == std::cv_status::no_timeout;
          model::record_outcome(woken ? "woken" : "timed out");
        });
  };
  EXPECT_EQ(by_states({body}, {.spurious_wakeups = false}).outcomes, (Names{"timed out", "woken"}));
}

// Only a time-out before the other thread's step makes that step legal.
TEST(Transactions, TimeAWaitOutBeforeWhatWouldFailBesideIt) {
  for (const bool destroys : {false, true}) {
    const auto body = [=] {
      Mutex mutex;
      Mutex other;
      std::optional<Condition> changed(std::in_place);
      Condition& condition = *changed;
      Thread sleeper([&] {
        Lock lock(mutex);
        condition.wait_until(lock, soon);
        model::finish();
      });
      model::await_rest();
      if (destroys) {
        model::pause();
        changed.reset();
        model::record_outcome("legal");
      } else {
        Lock lock(other);
        condition.wait_until(lock, soon);
        model::record_outcome("legal");
      }
      model::finish();
    };
    EXPECT_EQ(by_states({body}, {}), (Found{{"legal"}, {"data-race"}})) << destroys;
  }
}

void counters() {
  Mutex mutex;
  Guarded<int> guarded(mutex);
  Atomic<int> shared;
  Count owners;
  owners.up();
  const auto work = [&] {
    owners.up();
    for (int round = 0; round < 2; ++round) {
      Atomic<int>().store(1);
      const Lock lock(mutex);
      *guarded += shared.fetch_add(1);
    }
    shared.load();
    owners.down();
  };
  race(work, work);
}

// With its turns counted, the loop would never come back to a state.
TEST(Statistics, StayUncountedInTheReplayOfALivelock) {
  const auto spins = [] {
    const Atomic<bool> done;
    for (volatile int turns = 0; !done.load();) {
      if (!detail::drops_statistics()) turns = turns + 1;
    }
  };
  const SearchResult result = explore({spins}, {.bound = no_bound});
  ASSERT_EQ(result.violations.size(), 1U);
  EXPECT_EQ(result.violations[0].property, "deadlock");
}

TEST(Reductions, EachSavesWorkAndCanBeSwitchedOff) {
  const auto executions = [](const Names& disabled) {
    return explore({counters}, {.bound = no_bound, .disabled = disabled}).executions;
  };
  for (const std::string& name : reduction_names()) {
    // These need programs of their own. See sets_test, weak_test, symmetry_test and fuzz/tests.
    if (Names{"sets", "habits", "symmetry", "statistics"}.contains(name)) continue;
    EXPECT_LT(executions({}), executions({name})) << name;
  }
  EXPECT_THROW(executions({"cash"}), std::invalid_argument);
}

}  // namespace
}  // namespace poolproof::checker::test
