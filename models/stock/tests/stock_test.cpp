// Small programs on stock Relacy: what it must find, and what must never pass for "holds".
#include <gmock/gmock.h>

#include <optional>
#include <stdexcept>

#include "stock/runtime.hpp"
#include "stock/search.hpp"

namespace poolproof::stock {
namespace {

using checker::Phase;
using checker::SearchResult;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

SearchResult search(std::function<void()> main, std::optional<int> bound = 2) {
  return stock::explore({std::move(main)}, {.bound = bound});
}

auto violates(const std::string& property) {
  return ElementsAre(Field(&checker::Trace::property, property));
}

void lose_an_update() {
  Atomic<int> number{5};
  const auto add = [&] { number.store(number.load() + 1); };
  Thread other(add);
  add();
  other.join();
  record_outcome(std::to_string(number.load()));
  if (number.load() != 7) violate("lost", "An update is lost.");
}

TEST(Stock, FindsAViolationAtItsLeastBoundAndGoesOn) {
  EXPECT_THAT(search(lose_an_update, 0).violations, IsEmpty());
  const SearchResult result = search(lose_an_update, std::nullopt);
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.outcomes, ElementsAre("6", "7"));
  ASSERT_THAT(result.violations, violates("lost"));
  EXPECT_EQ(result.violations[0].preemptions, 1);
}

TEST(Stock, ReplaysOnlyChoicesThatTheProgramOffers) {
  const checker::Trace trace = search(lose_an_update).violations.at(0);
  EXPECT_EQ(stock::replay({lose_an_update}, trace.choices, "lost"), trace);
  for (const checker::Choices& bad : {checker::Choices{}, {-1}, {7}, {33}, {65}, {96}, {1 << 30}}) {
    EXPECT_THROW(stock::replay({lose_an_update}, bad, "lost"), checker::Diverged);
  }
}

TEST(Stock, ASampleRepeatsWithItsSeedAndIsNeverComplete) {
  const auto draw = [](std::uint64_t seed) {
    return stock::sample({lose_an_update}, {.seed = seed, .runs = 50});
  };
  EXPECT_FALSE(draw(1).complete);
  EXPECT_EQ(draw(1).executions, 50);
  EXPECT_THAT(draw(1).violations, violates("lost"));
  EXPECT_EQ(draw(1).violations, draw(1).violations);
}

TEST(Stock, GoesOnAfterADeadlockAndFindsWhatLiesBeyond) {
  const SearchResult result = search([] {
    Mutex left;
    Mutex right;
    Atomic<int> last{0};
    const auto hold_both = [&](Mutex& first, Mutex& second, int name) {
      const Lock outer(first);
      const Lock inner(second);
      last.store(name);
    };
    Thread other([&] { hold_both(left, right, 1); });
    hold_both(right, left, 2);
    other.join();
    record_outcome(std::to_string(last.load()));
  });
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.violations, violates("deadlock"));
  EXPECT_THAT(result.outcomes, ElementsAre("1", "2"));
}

TEST(Stock, NeitherAnAtomicsFirstValueNorARestOrdersTwoThreads) {
  const SearchResult result = search([] {
    Plain<int> data;
    std::optional<Atomic<int>> made_later;
    bool rested = false;
    Thread writer([&] {
      data.write() = 1;
      made_later.emplace(1);
    });
    Thread reader([&] {
      await([&] { return rested; });
      record_outcome(std::to_string(made_later->load() + data.read()));
    });
    await_rest();
    rested = true;
    writer.join();
    reader.join();
  });
  EXPECT_THAT(result.violations, violates("data-race"));
}

TEST(Stock, ARestOrdersEveryThreadBeforeTheDirector) {
  const SearchResult result = search([] {
    Plain<int> data;
    Thread([&] { data.write() = 1; }).detach();
    await_rest();
    record_outcome(std::to_string(data.read()));
  });
  EXPECT_THAT(result.violations, IsEmpty());
  EXPECT_THAT(result.outcomes, ElementsAre("1"));
}

TEST(Stock, FindsAUseAfterDestruction) {
  const SearchResult result = search([] {
    std::optional<Atomic<int>> flag(0);
    Thread other([&atomic = *flag] { atomic.store(1); });
    flag.reset();
    other.join();
  });
  EXPECT_THAT(result.violations, violates("data-race"));
}

TEST(Stock, AnExceptionThatEscapesAThreadIsAViolation) {
  const auto main = [] { Thread([] { throw std::runtime_error("escapes"); }).join(); };
  EXPECT_THAT(search(main).violations, violates("exception"));
  EXPECT_EQ(std::current_exception(), nullptr);
}

TEST(Stock, EachThreadRethrowsItsOwnException) {
  const auto rethrow = [](int own) {
    try {
      try {
        throw int{own};
      } catch (...) {
        stock::pause();
        throw;
      }
    } catch (const int& caught) {
      if (caught != own) violate("mixed", "It is another thread's.");
    }
  };
  const SearchResult result = search([&] {
    Thread other([&] { rethrow(1); });
    rethrow(2);
    other.join();
  });
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.violations, IsEmpty());
}

void wait_for_ever_or_time_out(Phase phase, bool offered) {
  enter(phase);
  Mutex mutex;
  Condition never;
  Thread([&] {
    Lock lock(mutex);
    never.wait_until(lock, {});
  }).detach();
  await_rest();
  if (offered && offer_time_out()) await_rest();
  record_outcome(unfinished_threads() == 1 ? "timed out" : "waiting");
  finish();
}

TEST(Stock, AtRestATimeOutFiresOnlyIfItIsOffered) {
  const auto outcomes = [](Phase phase, bool offered) {
    return search([=] { wait_for_ever_or_time_out(phase, offered); }).outcomes;
  };
  EXPECT_THAT(outcomes(Phase::explored, false), ElementsAre("waiting"));
  EXPECT_THAT(outcomes(Phase::explored, true), ElementsAre("timed out", "waiting"));
  EXPECT_THAT(outcomes(Phase::setup, true), ElementsAre("timed out"));
}

TEST(Stock, TakesMoreSlotsInTheMiddleOfASearchAndLosesNoSchedule) {
  const SearchResult result = search([] {
    Atomic<int> last{0};
    Thread other([&] { last.store(1); });
    const int seen = last.load();
    last.store(2);
    other.join();
    for (int more = 30 * seen; more > 0; --more) Thread([] {}).join();
    record_outcome(std::to_string(seen) + std::to_string(last.load()));
  });
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.outcomes, ElementsAre("01", "02", "12"));
}

// NOLINTNEXTLINE(misc-no-recursion)
void descend(int levels) {
  [[maybe_unused]] volatile char frame[1024] = {};
  stock::pause();
  if (levels > 0) descend(levels - 1);
  frame[0] = 1;
}

TEST(Stock, ALimitLeavesTheSearchIncomplete) {
  const auto limit_of = [](std::function<void()> main) {
    const SearchResult result = search(std::move(main), 0);
    return result.complete || result.covered_bound ? "none" : result.limit;
  };
  const auto start_threads = [] {
    for (int thread = 1; thread <= 32; ++thread) Thread([] {}).join();
  };
  const auto spin = [] {
    for (const Atomic<bool> never{false}; !never.load();) continue;
  };
  const auto make_objects = [] {
    for (int object = 0; object < 5000; ++object) const Mutex unused;
  };
  EXPECT_EQ(limit_of(start_threads), "the limit of 32 threads");
  EXPECT_EQ(limit_of(spin), "Relacy's depth limit");
  EXPECT_EQ(limit_of(make_objects), "the limit of 4,096 objects");
  EXPECT_EQ(limit_of([] { descend(100); }), "the limit on a thread's stack");

  const SearchResult late = stock::explore({lose_an_update}, {.limits = {.seconds = 0}});
  EXPECT_FALSE(late.complete);
  EXPECT_EQ(late.limit, "the time limit");
}

}  // namespace
}  // namespace poolproof::stock
