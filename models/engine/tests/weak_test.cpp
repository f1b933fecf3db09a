// What a search does under weak memory, beyond which outcomes there are: it ends, says what it left
// out, and explains what it found.
#include <atomic>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

using enum std::memory_order;
using testing::Contains;
using testing::Field;

Body peterson(std::memory_order storing, std::memory_order loading) {
  return [=] {
    std::array<Atomic<bool>, 2> wants;
    Atomic<int> turn;
    Plain<int> count;
    const auto enter = [&](int self) {
      wants[self].store(true, storing);
      turn.store(1 - self, storing);
      while (wants[1 - self].load(loading) && turn.load(loading) != self) continue;
      ++count.write();
      wants[self].store(false, storing);
    };
    race([&] { enter(0); }, [&] { enter(1); });
  };
}

TEST(Weak, PetersonsLockNeedsSeqCstUnlessTheModelIsSequential) {
  EXPECT_EQ(violated(search(peterson(seq_cst, seq_cst), no_bound)), Names());
  const SearchResult result = search(peterson(release, acquire), no_bound);
  ASSERT_EQ(violated(result), Names{"data-race"});
  EXPECT_TRUE(is_weak(result.violations[0].choices));

  const Program sequential{.main = peterson(release, acquire), .memory_model = MemoryModel::sc};
  EXPECT_EQ(violated(explore(sequential, {.bound = no_bound})), Names());
  EXPECT_THROW(replay(sequential, result.violations[0].choices, "data-race"), Diverged);
}

TEST(Weak, FencesPublishPlainDataUnderEitherModel) {
  for (const MemoryModel model : {MemoryModel::rc11, MemoryModel::sc}) {
    for (const std::memory_order second : {acquire, release}) {
      const auto body = [=] {
        Plain<int> data;
        Atomic<bool> ready;
        race([&] { data.write() = 1, fence(release), ready.store(true, relaxed); },
             [&] { ready.load(relaxed) ? fence(second), require(data.read() == 1) : void(); });
      };
      EXPECT_EQ(violated(explore({.main = body, .memory_model = model}, {})),
                second == acquire ? Names() : Names{"data-race"});
    }
  }
}

TEST(Weak, AnOldStoreOrdersOnlyWhatCameBeforeIt) {
  const auto reading = [](int which) -> Body {
    return [=] {
      std::array<Plain<int>, 3> data;
      Atomic<int> count;
      Atomic<bool> done;
      race(
          [&] {
            for (const int each : {1, 2}) data[each].write() = 1, count.store(each, release);
            done.store(true, relaxed);
          },
          [&] {
            done.load(relaxed) && count.load(acquire) == 1 ? void(data[which].read()) : void();
          });
    };
  };
  EXPECT_EQ(violated(search(reading(1))), Names());
  EXPECT_EQ(violated(search(reading(2))), Names{"data-race"});
}

TEST(Weak, AnOldStoreCostsAPreemptionOnlyToASeqCstAccess) {
  const auto reading = [](std::memory_order order) -> Body {
    return [=] {
      Atomic<int> value;
      Atomic<bool> done;
      race([&] { value.store(1), done.store(true, relaxed); },
           [&] { require(!done.load(relaxed) || value.load(order) == 1); });
    };
  };
  EXPECT_EQ(search(reading(acquire)).violations.at(0).preemptions, 0);
  EXPECT_EQ(search(reading(seq_cst)).violations.at(0).preemptions, 1);
}

TEST(Weak, APassIsRepeatedIfALateMoveLeadsToANewHabit) {
  const auto body = [] {
    std::array<Atomic<bool>, 3> flags;
    race(
        [&] {
          for (Atomic<bool>& flag : flags) flag.store(true, relaxed);
        },
        [&] {
          require(!flags[2].load(relaxed) || flags[1].load(relaxed) || flags[0].load(relaxed));
        });
  };
  EXPECT_EQ(violated(explore({body}, {.bound = 0, .disabled = {"local-steps"}})),
            Names{"assertion"});
}

TEST(Weak, ASpinSeesTheLatestStoreInTheEnd) {
  const auto body = [] {
    Atomic<bool> busy;
    Plain<int> count;
    const auto work = [&] {
      while (busy.exchange(true, acquire)) {
        while (busy.load(relaxed)) continue;
      }
      ++count.write();
      busy.store(false, release);
    };
    race(work, work);
  };
  const SearchResult result = search(body, no_bound);
  EXPECT_EQ(violated(result), Names());
  EXPECT_FALSE(result.forgot_stores || result.rationed_stores);
}

TEST(Weak, ASpinThatHasMissedItsPulseIsALivelock) {
  const auto body = [] {
    Atomic<bool> flag;
    race([&] { flag.store(true, relaxed), flag.store(false, relaxed); },
         [&] {
           while (!flag.load(relaxed)) continue;
         });
  };
  EXPECT_EQ(violated(search(body, no_bound)), Names{"deadlock"});
}

/// Once the reader knows that all the stores are made, it reads `reads` times.
Body reading_late(int stores, int reads) {
  return [=] {
    Atomic<int> value;
    Atomic<bool> done;
    race(
        [&] {
          for (int each = 1; each <= stores; ++each) value.store(each, relaxed);
          done.store(true, relaxed);
        },
        [&] {
          if (!done.load(relaxed)) return;
          int first_values = 0;
          while (first_values < reads && value.load(relaxed) == 0) ++first_values;
          model::record_outcome(std::to_string(first_values));
        });
  };
}

TEST(Weak, SaysWhenItHasForgottenAStoreThatCouldBeRead) {
  const SearchResult within = search(reading_late(8, 1));
  EXPECT_FALSE(within.forgot_stores);
  EXPECT_EQ(within.outcomes, (Names{"0", "1"}));
  EXPECT_TRUE(search(reading_late(9, 1)).forgot_stores);
}

TEST(Weak, SaysWhenItHasCutShortALoopThatCountsItsOldReads) {
  const SearchResult within = search(reading_late(1, 20));
  EXPECT_FALSE(within.rationed_stores);
  EXPECT_THAT(within.outcomes, Contains("20"));
  EXPECT_TRUE(search(reading_late(1, 1'000'000)).rationed_stores);
}

TEST(Weak, ForgetsWhatEveryThreadHasSeenSoThatAnEndlessExchangeRepeatsItsStates) {
  const auto body = [] {
    Atomic<int> ball;
    const auto play = [&](int side) {
      for (;; ball.store(1 - side, release)) {
        while (ball.load(acquire) != side) continue;
      }
    };
    race([&] { play(0); }, [&] { play(1); });
  };
  const SearchResult result = search(body, no_bound);
  EXPECT_EQ(violated(result), Names{"deadlock"});
  EXPECT_FALSE(result.forgot_stores);
}

TEST(Weak, ATraceSaysWhichStoreWasReadAndWhichWasMissed) {
  const auto body = [] {
    Atomic<int> value;
    Atomic<bool> done;
    race([&] { value.store(1, relaxed), value.store(2, relaxed), done.store(true, relaxed); },
         [&] { require(!done.load(relaxed) || value.load(relaxed) != 1); });
  };
  const std::vector<Event> events = search(body).violations.at(0).events;
  const auto step_of = [&](const char* text) {
    return std::to_string(std::ranges::find(events, text, &Event::text) - events.begin() + 1);
  };
  EXPECT_EQ(events.back().text, "reads atomic 1 = 1 (from step " + step_of("sets atomic 1 to 1") +
                                    ", missing the store of step " + step_of("sets atomic 1 to 2") +
                                    ")");
}

TEST(Weak, ATraceSaysWhereAStoreWentInEarly) {
  const auto body = [] {
    Atomic<int> value;
    Atomic<bool> done;
    bool came_later = false;
    race([&] { value.store(1, relaxed), done.store(true, relaxed); },
         [&] { came_later = done.load(relaxed), value.store(2, relaxed); });
    require(!came_later || value.load() == 2);
  };
  EXPECT_THAT(
      search(body).violations.at(0).events,
      Contains(Field(&Event::text, testing::StartsWith(
                                       "sets atomic 1 to 2 (ordered before the store of step "))));
}

TEST(Weak, HabitsSaveStatesAndCanBeSwitchedOff) {
  const auto body = [] {
    Atomic<int> count;
    const auto work = [&] {
      count.fetch_add(model::current_thread(), relaxed), count.fetch_add(1, relaxed);
    };
    race(work, work);
  };
  EXPECT_LT(explore({body}, {.bound = no_bound}).states,
            explore({body}, {.bound = no_bound, .disabled = {"habits"}}).states);
}

}  // namespace
}  // namespace poolproof::checker::test
