// The search by sets may say "holds" only where that is true. A whole search finds most faults in
// small programs before it comes to sets, so most of these tests run that pass by itself.
#include <memory>
#include <optional>
#include <vector>

#include "alone.hpp"
#include "generated.hpp"
#include "lookalikes.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

TEST(Sets, CoverAGeneratedProgramOnlyIfItHoldsAndThenGiveItsOutcomes) {
  constexpr std::uint32_t count = 2000;
  std::uint32_t holding = 0;
  std::uint32_t covered = 0;
  for (std::uint32_t index = 0; index < count; ++index) {
    const Generated generated(count * GTEST_FLAG_GET(random_seed) + index);
    SCOPED_TRACE(generated.describe());
    const Body body = [&] { generated.run(); };
    const bool spurious = index % 3 == 0;
    const SearchResult expected = explore(
        {body},
        {.bound = no_bound, .spurious_wakeups = spurious, .disabled = {"local-steps", "sets"}});
    ASSERT_TRUE(expected.complete);
    holding += expected.violations.empty() ? 1 : 0;
    const std::optional<Names> outcomes = by_sets({body}, {.spurious_wakeups = spurious});
    if (!outcomes) continue;
    ++covered;
    ASSERT_EQ(violated(expected), Names{});
    ASSERT_EQ(*outcomes, expected.outcomes);
  }
  EXPECT_LT(holding, count * 9 / 10);
  EXPECT_GT(covered, holding * 3 / 4);
}

/// Each reader remembers the last value that it saw, and so multiplies the states.
void readers(bool faulty) {
  Atomic<int> value;
  std::vector<Thread> threads;
  threads.reserve(4);
  for (int reader = 0; reader < 4; ++reader) {
    threads.emplace_back([&] {
      int changes = 0;
      for (int look = 0, last = 0; look < 4; ++look) {
        const int seen = value.load();
        changes += seen != std::exchange(last, seen) ? 1 : 0;
      }
      require(!faulty || changes < 3);
    });
  }
  for (int step = 1; step <= 3; ++step) value.store(step);
  for (Thread& thread : threads) thread.join();
  model::record_outcome("done");
}

SearchResult search_readers(bool faulty, const Names& disabled = {}, const Limits& limits = {}) {
  return explore(
      {[=] { readers(faulty); }},
      {.bound = no_bound, .disabled = disabled, .limits = limits, .states_before_sets = 0});
}

TEST(Sets, CoverAsManyStatesInFewerExecutions) {
  const SearchResult reduced = search_readers(false);
  const SearchResult plain = search_readers(false, {"sets"});
  EXPECT_TRUE(reduced.complete);
  EXPECT_EQ(reduced.outcomes, Names{"done"});
  EXPECT_NEAR(double(reduced.states), double(plain.states), double(plain.states) / 100);
  EXPECT_LT(10 * reduced.executions, plain.executions);
}

TEST(Sets, LeaveAViolationToTheSearchThatCanTraceIt) {
  const SearchResult result = search_readers(true);
  EXPECT_TRUE(result.complete);
  ASSERT_EQ(violated(result), Names{"assertion"});
  EXPECT_GT(result.violations.front().preemptions, 1);
  EXPECT_FALSE(result.violations.front().events.empty());
}

// The first violation needs no preemption. The second needs several, and sets meet it first.
TEST(Sets, PassOverAViolationThatHasATraceAndFindTheNext) {
  for (const bool faulty : {false, true}) {
    const Program program{[=] {
      model::violate("early", "It is always so.");
      readers(faulty);
    }};
    const SearchResult reduced = explore(program, {.bound = no_bound, .states_before_sets = 0});
    EXPECT_TRUE(reduced.complete);
    EXPECT_EQ(violated(reduced), (faulty ? Names{"assertion", "early"} : Names{"early"}));
    EXPECT_EQ(reduced.violations.front().preemptions, faulty ? 4 : 0);
    if (!faulty) {
      EXPECT_EQ(reduced.executions, search_readers(false).executions);
    }
  }
}

TEST(Sets, StopAtALimit) {
  const auto counts_alone = [] {
    Atomic<bool> done;
    Thread([&] {
      for (Atomic<std::int64_t> own; !done.load();) own.fetch_add(1);
    }).join();
  };
  for (const Body& body : {Body([] { tickets(60); }), Body(counts_alone)}) {
    EXPECT_EQ(by_sets({body}, {.limits = {.memory_bytes = 1'000'000}}), std::nullopt);
    EXPECT_EQ(by_sets({body}, {.limits = {.seconds = 0.0}}), std::nullopt);
  }
}

// In each of these programs, something goes wrong that no move of one part shows.

void reads_another_stack() {
  Atomic<const int*> shown;
  Atomic<bool> done;
  Thread owner([&] {
    const int own = 7;
    shown.store(&own);
    Thread([&] {
      done.load();
      model::observe();
      require(*shown.load() != 7);
      done.store(true);
    }).join();
  });
  done.store(false);
  owner.join();
}

void locks_on_another_stack() {
  Thread([] {
    Mutex mutex;
    const Lock held(mutex);
    Thread([&] { const Lock lock(mutex); }).join();
  }).join();
}

void asks_after_a_thread() {
  Mutex mutex;
  Lock lock(mutex);
  Thread other([&] { const Lock own(mutex); });
  model::pause();
  require(model::state_of(1) != model::ThreadState::blocked);
  lock.unlock();
  other.join();
}

void replaces_an_object() {
  std::optional<Atomic<int>> object(0);
  Atomic<int>* const address = &*object;
  Thread user([=] { address->load(); });
  model::pause();
  object.emplace(0);
  user.join();
}

void destroys_and_ends() {
  auto object = std::make_unique<Atomic<int>>();
  Thread([address = object.get()] { address->load(); }).detach();
  model::pause();
  object.reset();
  model::finish();
}

void blocks_for_ever() {
  Mutex left;
  Mutex right;
  const auto both = [](Mutex& first, Mutex& second) {
    const Lock outer(first);
    const Lock inner(second);
  };
  race([&] { both(left, right); }, [&] { both(right, left); });
}

void spins() {
  Atomic<bool> done;
  Thread([&] {
    while (!done.load()) continue;
  }).join();
}

void wakes_each_other_for_ever() {
  Mutex mutex;
  Condition changed;
  const auto play = [&] {
    for (Lock lock(mutex);; changed.wait(lock)) changed.notify_one();
  };
  race(play, play);
}

// The first load shares its core with the spin, but its thread never comes back to it.
TEST(Sets, SeeACycleAmongStepsThatLeaveIt) {
  const auto body = [] {
    Atomic<bool> done;
    Thread([&] {
      done.load();
      while (!done.load()) continue;
    }).join();
  };
  EXPECT_EQ(by_sets({body}, {.disabled = {"local-steps"}}), std::nullopt);
}

TEST(Sets, PassOverACycleOnlyIfADeadlockIsKnown) {
  for (const std::string known : {"assertion", "deadlock"}) {
    const Program program{spins};
    const SearchOptions options{.disabled = {"local-steps"}};
    detail::Search search{program, options};
    search.findings.add(known, "", {}, 0);
    EXPECT_EQ(run_set_pass(search, {}) == detail::PassEnd::covered_all, known == "deadlock");
  }
}

// Each sleep hides which round its thread is in, so a later round seems to lead to an earlier one.
TEST(Sets, SeeNoCycleWhereOnlyThePartsSeemToFormOne) {
  const auto body = [] {
    Mutex mutex;
    Condition freed;
    bool is_free = true;
    const auto pass_twice = [&] {
      for (int round = 0; round < 2; ++round) {
        Lock lock(mutex);
        freed.wait(lock, [&] { return is_free; });
        is_free = false;
        lock.unlock();
        model::pause();
        lock.lock();
        is_free = true;
        freed.notify_one();
      }
    };
    run_twins(3, pass_twice);
    model::record_outcome("done");
  };
  EXPECT_EQ(by_sets(movable(body), {}), Names{"done"});
}

TEST(Sets, RunARestForEachTupleOfBlockedThreads) {
  const auto body = [] {
    Mutex mutex;
    Atomic<int> value;
    Lock lock(mutex);
    Thread reader([&] {
      const int seen = value.load();
      const Lock own(mutex);
      model::record_outcome(std::to_string(seen));
    });
    value.store(1);
    model::await_rest();
    lock.unlock();
    reader.join();
  };
  EXPECT_EQ(by_sets({body}, {}), (Names{"0", "1"}));
}

TEST(Sets, SeeANotifiedWaitTimeOut) {
  const auto body = [] {
    Mutex mutex;
    Condition changed;
    model::watch(&changed, [](const Operation& operation) {
      if (operation.action == Action::time_out)
        model::record_outcome(std::to_string(operation.before));
    });
    race(
        [&] {
          Lock lock(mutex);
          changed.wait_until(lock, soon);
        },
        [&] { changed.notify_one(); });
  };
  EXPECT_EQ(by_sets({body}, {.spurious_wakeups = false}), (Names{"0", "1"}));
}

// No bounded pass comes first here, to find what the transactions would have lost.
TEST(Transactions, KeepTheStateBetweenTwoLocks) {
  const auto body = [] {
    Mutex one;
    Mutex other;
    const auto lock_both = [](Mutex& first, Mutex& second) {
      const Lock outer(first);
      const Lock inner(second);
    };
    race([&] { lock_both(one, other); }, [&] { lock_both(other, one); });
  };
  EXPECT_EQ(by_sets({body}, {}), std::nullopt);
}

TEST(Sets, KeepInTheCoreAThreadThatOthersCanSeeWaiting) {
  const auto swallows_a_notification = [] {
    Mutex mutex;
    Condition condition;
    Thread sleeper([&] {
      Lock lock(mutex);
      condition.wait(lock);
    });
    model::await_rest();
    race([&] { condition.notify_one(); },
         [&] {
           Lock lock(mutex);
           condition.wait_until(lock, Deadline());
         });
    sleeper.join();
  };
  EXPECT_EQ(by_sets({swallows_a_notification}, {.spurious_wakeups = false}), std::nullopt);

  const auto awaits = [] {
    Atomic<bool> open;
    race([&] { model::await([&] { return open.peek(); }); }, [&] { open.store(true); });
    model::record_outcome("passed");
  };
  EXPECT_EQ(by_sets({awaits}, {}), Names{"passed"});
}

TEST(Sets, GiveUpWhereOnePartDoesNotTellAll) {
  const std::vector<std::pair<Body, std::string>> faulty{{reads_another_stack, "assertion"},
                                                         {locks_on_another_stack, "deadlock"},
                                                         {asks_after_a_thread, "assertion"},
                                                         {replaces_an_object, "data-race"},
                                                         {destroys_and_ends, "data-race"},
                                                         {blocks_for_ever, "deadlock"},
                                                         {spins, "deadlock"},
                                                         {wakes_each_other_for_ever, "deadlock"}};
  for (std::size_t index = 0; index < faulty.size(); ++index) {
    SCOPED_TRACE(index);
    const auto& [body, property] = faulty[index];
    EXPECT_EQ(by_sets({body}, {.spurious_wakeups = false}), std::nullopt);
    EXPECT_EQ(violated(explore({body}, {.bound = no_bound, .spurious_wakeups = false})),
              Names{property});
  }
}

}  // namespace
}  // namespace poolproof::checker::test
