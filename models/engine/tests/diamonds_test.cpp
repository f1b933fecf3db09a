// Two moves that change no line in common may still depend on their order.
#include <array>
#include <memory>
#include <optional>

#include "alone.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

/// What `look` says, when it races with `change`. Each is one move, and neither is a thread's last.
void record_look(bool looker_first, const Body& change, const std::function<bool()>& look) {
  Atomic<int> turns;
  const Body changer = [&] {
    change();
    turns.fetch_add(1);
  };
  const Body looker = [&] {
    const bool seen = look();
    turns.fetch_add(1);
    model::record_outcome(seen ? "after" : "before");
  };
  race(looker_first ? looker : changer, looker_first ? changer : looker);
}

void expect_both_orders(const std::function<void(bool)>& body) {
  for (const bool looker_first : {false, true}) {
    const Found found = by_states({[&] { body(looker_first); }}, {});
    EXPECT_EQ(found, (Found{{"after", "before"}, {}})) << looker_first;
  }
}

TEST(Diamonds, KeepTheOrderOfWhatAMutexGuardsUnseen) {
  expect_both_orders([](bool looker_first) {
    Mutex mutex;
    const auto changed = std::make_unique<std::array<bool, 200>>();
    const auto use = [&](bool change) {
      const Lock lock(mutex);
      if (change) changed->at(100) = true;
      return changed->at(100);
    };
    record_look(looker_first, [&] { use(true); }, [&] { return use(false); });
  });
}

TEST(Diamonds, KeepTheOrderOfObservedSteps) {
  expect_both_orders([](bool looker_first) {
    const Atomic<int> unchanged;
    const auto changed = std::make_unique<std::array<bool, 200>>();
    const auto use = [&](bool change) {
      unchanged.load();
      model::observe();
      if (change) changed->at(100) = true;
      return changed->at(100);
    };
    record_look(looker_first, [&] { use(true); }, [&] { return use(false); });
  });
}

// Whether a passing block takes the old one's place depends on steps that share no object. The
// rival makes the two loads steps of their own. Where it stores, it would also bring the other
// order back.
TEST(Diamonds, KeepTheOrderOfAFreeAndAnAllocation) {
  const auto body = [] {
    Atomic<int> first;
    Atomic<int> second;
    auto old = std::make_unique<std::array<char, 2000>>();
    const auto keeps_the_extent = std::make_unique<std::array<char, 2000>>();
    const void* const place = old.get();
    Atomic<bool> taken;
    Thread rival([&] {
      if (taken.exchange(true)) return;
      first.store(0);
      second.store(0);
    });
    const bool alone = !taken.exchange(true);
    Thread freer([&, owned = old.release()] {
      first.load();
      delete owned;
      first.load();
    });
    second.load();
    const bool reused = [&]() __attribute__((noinline)) {
      return std::make_unique<std::array<char, 1900>>().get() == place;
    }();
    second.load();
    freer.join();
    rival.join();
    if (alone) model::record_outcome(reused ? "reused" : "not reused");
  };
  EXPECT_EQ(by_states({body}, {}).outcomes, (Names{"not reused", "reused"}));
}

// The fault shows only if the user has come to the object first: afterwards there is a new one with
// the same bytes, or no step at all. A transaction could hide that arrival too.
TEST(Diamonds, KeepTheOrderOfComingToAnObjectAndDestroyingIt) {
  for (const bool user_first : {false, true}) {
    for (const bool finishes : {false, true}) {
      const auto body = [=] {
        const Atomic<int> unchanged;
        std::optional<Atomic<int>> slot(std::in_place);
        const Atomic<int>& object = *slot;
        const Body destroy = [&] {
          unchanged.load();
          slot.reset();
          if (finishes) model::finish();
          slot.emplace();
        };
        const Body use = [&] {
          unchanged.load();
          object.load();
        };
        race(user_first ? use : destroy, user_first ? destroy : use);
      };
      EXPECT_EQ(by_states({body}, {}).violated, Names{"data-race"}) << user_first << finishes;
    }
  }
}

// No step of the search has come to this wait, so none has said what its time-out will use.
TEST(Diamonds, KeepTheOrderOfAReadingAndTheTimeOutOfAWaitFromTheSetup) {
  const auto body = [] {
    Mutex mutex;
    Condition never;
    const Atomic<int> unchanged;
    model::enter(Phase::setup);
    Thread sleeper([&] {
      Lock lock(mutex);
      never.wait_until(lock, soon);
    });
    model::await_rest();
    model::enter(Phase::explored);
    unchanged.load();
    const Clock::time_point start = Clock::now();
    unchanged.load();
    model::record_outcome(Clock::now() == start ? "still" : "moved");
    sleeper.join();
  };
  EXPECT_EQ(by_states({body}, {}).outcomes, (Names{"moved", "still"}));
  EXPECT_EQ(search(body).outcomes, (Names{"moved", "still"}));
}

}  // namespace
}  // namespace poolproof::checker::test
