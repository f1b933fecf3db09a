// The reduction "symmetry" must take two states for one only if they differ by a renaming.
#include <array>
#include <forward_list>
#include <memory>
#include <optional>
#include <vector>

#include <poolproof/checker/nameless.hpp>

#include "alone.hpp"
#include "lookalikes.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

/// With the reduction, which must find what the cache alone does. So must a pass by sets that moves
/// parts, unless it gives up. `covered` counts those that do not.
Found renamed(const Body& body, bool spurious_wakeups = true, std::uint32_t* covered = nullptr) {
  const Program program{.main = body, .nameless = true};
  const Found found = by_states(program, {.spurious_wakeups = spurious_wakeups});
  EXPECT_EQ(found, by_states(program, {.spurious_wakeups = spurious_wakeups,
                                       .disabled = {"symmetry", "local-steps"}}));
  if (const auto outcomes = by_sets(movable(body), {.spurious_wakeups = spurious_wakeups})) {
    EXPECT_EQ(found, Found{*outcomes});
    if (covered != nullptr) ++*covered;
  }
  return found;
}

Program careless_counters(int twins) {
  const auto counts = [twins] {
    Atomic<int> value;
    run_twins(twins, [&] { value.store(value.load() + 1); });
    model::record_outcome(std::to_string(value.load()));
  };
  return {.main = counts, .nameless = true};
}

TEST(Symmetry, ChangesNoAnswerOfThreadsThatAreOrLookAlike) {
  constexpr std::uint32_t count = 240;
  Names violations;
  std::uint32_t kept_to_the_end = 0;
  std::uint32_t covered_by_sets = 0;
  for (std::uint32_t index = 0; index < count && !HasFailure(); ++index) {
    const Lookalikes program(count * GTEST_FLAG_GET(random_seed) + index);
    SCOPED_TRACE(program.describe());
    Found found = renamed([&] { program.run(); }, index % 5 == 0, &covered_by_sets);
    violations.merge(found.violated);
    kept_to_the_end += found.renamed ? 1 : 0;
  }
  EXPECT_EQ(violations, (Names{"data-race", "deadlock"}));
  EXPECT_GT(kept_to_the_end, count * 3 / 4);
  EXPECT_GT(covered_by_sets, count * 2 / 3);
}

TEST(Symmetry, SavesStatesAndCanBeSwitchedOff) {
  const Program program = careless_counters(4);
  EXPECT_LT(4 * by_states(program, {}).states,
            3 * by_states(program, {.disabled = {"symmetry"}}).states);
  const SearchResult whole = explore(program, {.bound = no_bound});
  EXPECT_EQ(whole.outcomes, (Names{"1", "2", "3", "4"}));
  EXPECT_LT(whole.states, explore(program, {.bound = no_bound, .disabled = {"symmetry"}}).states);
}

TEST(Symmetry, GivesWayToSetsInALongSearch) {
  const Program program = careless_counters(5);
  const SearchResult early = explore(program, {.bound = no_bound, .states_before_sets = 1});
  EXPECT_TRUE(early.complete);
  EXPECT_EQ(early.outcomes, (Names{"1", "2", "3", "4", "5"}));
  EXPECT_GT(early.states, explore(program, {.bound = no_bound}).states);
}

TEST(Symmetry, LeavesAloneAProgramThatHasMadeNoPromise) {
  const auto orders_addresses = [] {
    Atomic<const int*> first;
    run_twins(2, [&] {
      const auto own = std::make_unique<int>();
      const int* other = nullptr;
      if (first.compare_exchange_strong(other, own.get())) return;
      model::record_outcome(std::less()(other, own.get()) ? "below" : "above");
    });
  };
  const Found found = by_states({orders_addresses}, {});
  EXPECT_EQ(found.outcomes, (Names{"above", "below"}));
  EXPECT_FALSE(found.renamed);
}

TEST(Symmetry, GivesWayOnceAThreadIsToldItsNumber) {
  const Found found = renamed([] {
    Atomic<int> turns;
    run_twins(3, [&] {
      const int turn = turns.fetch_add(1);
      if (turns.load() == 3 && turn == 0)
        model::record_outcome(std::to_string(model::current_thread()));
    });
  });
  EXPECT_EQ(found.outcomes, (Names{"1", "2", "3"}));
  EXPECT_FALSE(found.renamed);
}

/// Its frame clears dead values away, and once it has been called it is known to be a choice.
[[gnu::noinline]] void pause_afresh() { model::pause(); }

[[gnu::noinline]] void spend_a_slot_on_some_schedules(int helps_at) {
  Atomic<int> flag;
  Thread rival([&] { flag.store(1); });
  if (flag.load() == helps_at) NamelessThread([] {}).join();
  rival.join();
}

// The last thread is the only one with no number in some states, and not in others of their shape.
TEST(Symmetry, GivesWayOnceANumberCouldCountSpentSlots) {
  for (const int helps_at : {0, 1}) {
    const Found found = renamed([=] {
      pause_afresh();
      spend_a_slot_on_some_schedules(helps_at);
      pause_afresh();  // This one may be merged with a join.
      pause_afresh();
      Thread last([] {});
      model::record_outcome(std::to_string(last.get_id().number));
      last.join();
    });
    EXPECT_EQ(found.outcomes, (Names{"2", "3"})) << helps_at;
  }
}

TEST(Symmetry, GivesWayToWorkBetweenTwoJoins) {
  for (const int first : {0, 1}) {
    const Found found = renamed([=] {
      Atomic<int> steps;
      std::vector<NamelessThread> threads;
      threads.reserve(2);
      while (threads.size() < 2) threads.emplace_back([&] { steps.fetch_add(1); });
      model::pause();
      threads[first].join();
      model::record_outcome(std::to_string(steps.load()));
      threads[1 - first].join();
    });
    EXPECT_EQ(found.outcomes, (Names{"1", "2"}));
    EXPECT_FALSE(found.renamed);
  }
}

// The thread that is left may be the one that was third inside. A join of some other thread does
// not end the array's.
TEST(Symmetry, GivesWayToADestructionBetweenTwoJoins) {
  for (const int kind : {0, 1, 2, 3, 4, 5}) {
    const Found found = renamed([left = kind % 3, joins_another = kind >= 3] {
      Atomic<int> inside;
      std::optional<Atomic<int>> full(0);
      NamelessThread another([] {});
      if (!joins_another) another.join();
      std::vector<NamelessThread> threads;
      threads.reserve(3);
      while (threads.size() < 3) {
        threads.emplace_back([&inside, &full = *full] {
          const int ahead = inside.fetch_add(1);
          inside.fetch_sub(1);
          if (ahead == 2) full.store(1);
        });
      }
      for (const int offset : {1, 2}) threads[(left + offset) % 3].join();
      if (joins_another) another.join();
      full.reset();
      threads[left].join();
    });
    EXPECT_EQ(found.violated, Names{"data-race"}) << kind;
    EXPECT_FALSE(found.renamed) << kind;
  }
}

TEST(Symmetry, KeepsApartOnlyAThreadThatHasJoinedAllOthers) {
  const Found found = renamed([] {
    Atomic<int> value;
    NamelessThread([] {}).join();
    NamelessThread writer([&] {
      value.store(1);
      value.store(2);
    });
    model::record_outcome(std::to_string(value.load()));
    writer.join();
  });
  EXPECT_EQ(found.outcomes, (Names{"0", "1", "2"}));
}

[[gnu::noinline]] void join_on_some_schedules(Atomic<int>& begun, Atomic<int>& value,
                                              int joins_at) {
  Atomic<int> flag;
  NamelessThread setter([&] { flag.store(1); });
  const bool joins = flag.load() == joins_at;
  setter.join();
  NamelessThread writer([&begun, &value] {
    begun.store(1);
    value.store(1);
  });
  joins ? writer.join() : writer.detach();
}

// Until the last load is known to conflict, the stores are merged. Then the state in which the
// writer has been joined looks like one in which it has only ended.
TEST(Symmetry, KeepsWhichFinishedThreadsHaveBeenJoined) {
  for (const int joins_at : {0, 1}) {
    const Found found = renamed([=] {
      // Their destruction would show the conflict.
      auto& [begun, value] = *std::make_unique<std::array<Atomic<int>, 2>>().release();
      pause_afresh();
      join_on_some_schedules(begun, value, joins_at);
      if (begun.load() != 0) {
        pause_afresh();
        model::record_outcome(std::to_string(value.load()));
      }
    });
    EXPECT_EQ(found.outcomes, (Names{"0", "1"}));
  }
}

TEST(Symmetry, TakesAThreadFromBeforeTheFirstChoiceForALaterOne) {
  const auto states_with = [](bool early) {
    const auto body = [early] {
      Atomic<int> value;
      const Body count = [&] { value.store(value.load() + 1); };
      if (!early) model::pause();
      for (int twin = 0; twin < 3; ++twin) start_detached(count);
      model::await_rest();
    };
    return by_states({.main = body, .nameless = true}, {}).states;
  };
  EXPECT_EQ(states_with(true), states_with(false));
}

TEST(Symmetry, GivesWayIfTheHeapHasNoRoomForMargins) {
  const auto body = [] {
    Atomic<int> value;
    run_twins(2, [&] {
      const std::forward_list<int> many(300);
      value.store(value.load() + 1);
    });
    model::record_outcome(std::to_string(value.load()));
  };
  const Program program{.main = body, .room = {.heap_bytes = 64 << 10U}, .nameless = true};
  EXPECT_EQ(by_states(program, {}).outcomes, (Names{"1", "2"}));
  EXPECT_TRUE(explore(program, {.bound = no_bound}).complete);
}

TEST(Symmetry, StillTrustsTheLastOwnerOfASharedPointer) {
  const Found found = renamed([] {
    model::pause();
    auto data = std::make_shared<Plain<int>>();
    std::array threads{NamelessThread([data] { data->read(); }),
                       NamelessThread([data] { model::pause(); })};
    data.reset();
    for (NamelessThread& thread : threads) thread.join();
  });
  EXPECT_EQ(found.violated, Names{});
  EXPECT_TRUE(found.renamed);
}

TEST(Symmetry, LeavesAUsersThreadItsNumberUnlessTheProgramAsks) {
  const auto body = [] {
    BasicThread<Client::user> first([] {});
    const ThreadId id = first.get_id();
    first.join();
    BasicThread<Client::user> second([] {});
    model::record_outcome(std::to_string(id.number) + (second.get_id() == id ? " again" : ""));
    second.join();
  };
  EXPECT_EQ(explore({.main = body, .nameless = true}, {}).outcomes, Names{"1 again"});
  EXPECT_EQ(explore({.main = body, .nameless = true, .nameless_users = true}, {}).outcomes,
            Names{"-1"});
}

TEST(Symmetry, KeepsTheOrderOfIds) {
  const Found found = renamed([] {
    Atomic<int> turns;
    const auto ids = std::make_unique<std::array<NamelessId, 2>>();
    Mutex mutex;
    std::size_t noted = 0;
    run_twins(2, [&] {
      const int turn = turns.fetch_add(1);
      {
        const Lock lock(mutex);
        ids->at(noted++) = NamelessId::of_this_thread();
      }
      turns.fetch_add(1);
      const Lock lock(mutex);
      const bool is_first = ids->front() == NamelessId::of_this_thread();
      if (turn == 0 && noted == 2 && turns.load() == 4)
        model::record_outcome(is_first ? "yes" : "no");
    });
  });
  EXPECT_EQ(found.outcomes, (Names{"no", "yes"}));
}

// Once both have used the atomic, the states differ only in whether the reader knows of the write.
TEST(Symmetry, KeepsWhoKnowsOfAnAccess) {
  for (const bool writer_first : {false, true}) {
    const Found found = renamed([=] {
      Atomic<int> link;
      Plain<int> data;
      bool written = false;
      const Body write = [&] {
        data.write() = 1;
        link.store(0);
        model::observe();
        written = true;
      };
      const Body read = [&] {
        link.load();
        model::pause();
        model::observe();
        if (written) data.read();
      };
      run_both(writer_first ? write : read, writer_first ? read : write);
    });
    EXPECT_EQ(found.violated, Names{"data-race"});
  }
}

TEST(Symmetry, KeepsWhichBlockAPointerLeadsTo) {
  const Found found = renamed([] {
    Mutex mutex;
    const std::array blocks{std::make_unique<int>(1), std::make_unique<int>(2)};
    const auto last = std::make_unique<const int*>();
    const auto point_to = [&](std::size_t index) {
      return [&, index] {
        const Lock lock(mutex);
        *last = blocks.at(index).get();
      };
    };
    run_both(point_to(0), point_to(1));
    model::record_outcome(std::to_string(**last));
  });
  EXPECT_EQ(found.outcomes, (Names{"1", "2"}));
}

/// As a compiler does when it keeps a bool or a short in a word that last held an address.
[[gnu::noinline]] std::uint64_t over_an_address(const void* address, int bits,
                                                const Atomic<int>& flag) {
  return (detail::word_of(address) >> bits << 8 | std::uint64_t(flag.load() + 1)) << (bits - 8);
}

TEST(Symmetry, KeepsASmallValueInAWordThatOnceHeldAnAddress) {
  for (const int kind : {0, 1, 2, 3}) {
    const bool is_freed = kind % 2 == 1;
    const int bits = kind < 2 ? 8 : 16;
    std::uint32_t covered = 0;
    const auto body = [=] {
      Atomic<int> flag;
      const Body look = [&] {
        auto block = std::make_unique<std::array<char, 40>>();
        const volatile std::uint64_t word = over_an_address(block.get(), bits, flag);
        if (is_freed) block.reset();
        model::pause();
        if (flag.load() == 1) model::record_outcome(std::to_string((word >> (bits - 8)) % 256));
      };
      run_both(look, [&] { flag.store(1); });
    };
    EXPECT_EQ(renamed(body, true, &covered).outcomes, (Names{"1", "2"}));
    EXPECT_EQ(covered, 1);
  }
}

// In another state of the same shape, another thread's mutex may lie at that address.
TEST(Symmetry, TrustsOnlyAMutexThatStaysWhereItIs) {
  const Found found = renamed([] {
    detail::Memory& memory = detail::Arena::instance().memory;
    const Mutex staying;
    const auto moving = std::make_unique<Mutex>();
    detail::SiteKey site{.held = {memory.offset_of(moving.get()), memory.offset_of(&staying)}};
    detail::Roles(memory).blur(site);
    require(site.held == detail::Held{memory.offset_of(&staying)});
  });
  EXPECT_EQ(found.violated, Names{});
}

TEST(Symmetry, FindsALivelockInWhichThreadsChangePlaces) {
  const Found found = renamed([] {
    Mutex mutex;
    Condition changed;
    run_twins(2, [&] {
      for (Lock lock(mutex);; changed.wait(lock)) changed.notify_one();
    });
  });
  EXPECT_EQ(found.violated, Names{"deadlock"});
  EXPECT_FALSE(found.renamed);
}

TEST(Symmetry, GivesWayToAUseAfterFreeOrAFreedAnchor) {
  for (const bool is_used : {false, true}) {
    const Found found = renamed([=] {
      auto object = std::make_unique<Atomic<int>>();
      Atomic<int>* const address = object.get();
      if (!is_used) detail::anchor(address);
      Atomic<int> turns;
      run_twins(2, [&] {
        if (turns.fetch_add(1) == 0) return object.reset();
        model::record_outcome(std::to_string(is_used ? address->load() : turns.load()));
      });
    });
    EXPECT_EQ(found.violated, is_used ? Names{"data-race"} : Names{});
    EXPECT_FALSE(found.renamed);
  }
}

// Nothing but a hidden pointer leads to the block that holds the order of the two threads' turns.
TEST(Symmetry, KeepsABlockThatNoPlainPointerLeadsTo) {
  const Found found = renamed([] {
    Mutex mutex;
    const std::uint64_t hidden = []() __attribute__((noinline)) {
      return ~detail::word_of(new int());
    }();
    const auto note = [&](int digit) __attribute__((noinline)) {
      int& order = *detail::pointer_of<int>(~hidden);
      return order = 10 * order + digit;
    };
    const auto take_turn = [&](int digit) {
      return NamelessThread([&, digit] {
        const Lock lock(mutex);
        note(digit);
      });
    };
    std::array threads{take_turn(1), take_turn(2)};
    for (NamelessThread& thread : threads) thread.join();
    model::pause();
    model::record_outcome(std::to_string(note(0)));
  });
  EXPECT_EQ(found.outcomes, (Names{"120", "210"}));
}

}  // namespace
}  // namespace poolproof::checker::test
