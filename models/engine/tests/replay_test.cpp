// Traces: what they say, that they repeat, and that a replay notices a changed program.
#include <memory>
#include <vector>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

using testing::ElementsAre;

void unsafe_increments() {
  Atomic<int> count;
  Thread other([&] {
    Runtime::name_this_thread("other");
    count.store(count.load() + 1);
  });
  count.store(count.load() + 1);
  other.join();
  require(count.load() == 2);
  count.store(-1);
}

Trace only_trace(const Program& program) { return explore(program, {}).violations.at(0); }

std::vector<std::string> lines_of(const Trace& trace) {
  std::vector<std::string> lines;
  for (const Event& event : trace.events) {
    lines.push_back((event.preempts ? "! " : "") + event.thread + " " + event.text);
  }
  return lines;
}

TEST(Trace, TellsEachStepUpToTheViolation) {
  const Trace trace = only_trace({unsafe_increments});
  EXPECT_THAT(lines_of(trace), ElementsAre("main starts thread 1", "main reads atomic 1 = 0",
                                           "! other reads atomic 1 = 0", "other sets atomic 1 to 1",
                                           "other ends", "main sets atomic 1 to 1",
                                           "main joins other", "main reads atomic 1 = 1"));
  EXPECT_THAT(trace.events.back().file, testing::EndsWith("replay_test.cpp"));
  EXPECT_EQ(trace.events.back().line, trace.events[1].line + 2);
  EXPECT_EQ(trace.message, "It is false.");
}

TEST(Trace, OfADeadlockSaysWhoWaitsForWhat) {
  const Trace trace = only_trace({[] {
    Mutex mutex;
    const Lock held(mutex);
    Thread([&] { const Lock wanted(mutex); }).join();
  }});
  EXPECT_EQ(trace.message,
            "No thread can go on: main waits for thread 1 to end; thread 1 waits for mutex 1, "
            "which main holds.");
}

TEST(Trace, IsRewordedByTheProgramsObserver) {
  struct Stores : Observer {
    void on_operation(const Operation& operation, Event& event) override {
      event.text = operation.action == Action::store ? "stores" : "";
    }
  };
  EXPECT_THAT(lines_of(only_trace({unsafe_increments, std::make_unique<Stores>})),
              ElementsAre("! other stores", "main stores"));
}

TEST(Replay, ThrowsIfTheProgramOrTheChoicesHaveChanged) {
  const Trace trace = only_trace({unsafe_increments});
  EXPECT_THROW(replay({[] { tickets(1); }}, trace.choices, trace.property), Diverged);
  EXPECT_THROW(replay({unsafe_increments}, trace.choices, "deadlock"), Diverged);
  for (const Choices& choices : {Choices{}, Choices{-7}, Choices{-1}, Choices{1 << 30}}) {
    EXPECT_THROW(replay({unsafe_increments}, choices, trace.property), Diverged);
  }
}

TEST(Replay, DoesNotTakeAnUnfairCycleForALivelock) {
  const auto spin = [](bool rescued) {
    Atomic<bool> done;
    Thread([&, rescued] { done.store(rescued); }).detach();
    while (!done.load()) continue;
  };
  const Trace livelock = only_trace({[&] { spin(false); }});
  const Choices unfair{livelock.choices.front(), -1, livelock.choices.back()};
  EXPECT_THROW(replay({[&] { spin(true); }}, unfair, "deadlock"), Diverged);
}

TEST(Search, SaysSoIfAProgramDoesNotRepeat) {
  int runs = 0;
  EXPECT_THROW(explore({[&] { require(++runs > 1); }}, {}), Diverged);
}

TEST(Search, RepeatsExactly) {
  const auto body = [] { tickets(3); };
  const SearchResult first = search(body, no_bound);
  search(unsafe_increments);
  const SearchResult second = search(body, no_bound);
  EXPECT_EQ(first.executions, second.executions);
  EXPECT_EQ(first.states, second.states);
  EXPECT_EQ(first.violations, second.violations);
}

TEST(Search, GoesOnAfterAViolationUnlessToldToStop) {
  const auto body = [] {
    unsafe_increments();
    model::violate("last", "It has ended.");
  };
  EXPECT_EQ(violated(search(body)), (Names{"assertion", "last"}));
  EXPECT_EQ(violated(explore({body}, {.stop_at_first = true})), Names{"last"});
}

TEST(Sample, RepeatsWithItsSeed) {
  const auto schedules = [](std::uint64_t seed) {
    std::vector<Choices> all;
    const auto keep = [&](const Choices& choices) { all.push_back(choices); };
    sample({[] { tickets(3); }}, {.seed = seed, .runs = 20, .on_execution = keep});
    return all;
  };
  EXPECT_EQ(schedules(1), schedules(1));
  EXPECT_NE(schedules(1), schedules(2));
}

TEST(Sample, ShowsAListenerWhatFollowingItsChoicesShows) {
  std::vector<int> heard;
  const Listener listener = [&](const Operation& operation) { heard.push_back(operation.thread); };
  const auto compare = [&](const Choices& choices) {
    const std::vector<int> live = std::exchange(heard, {});
    follow({unsafe_increments}, choices, listener);
    EXPECT_EQ(std::exchange(heard, {}), live);
    EXPECT_EQ(live.size(), 10);
  };
  sample({unsafe_increments}, {.runs = 10, .on_execution = compare, .on_operation = listener});
}

TEST(Sample, RemovesNeedlessPreemptions) {
  const auto noisy = [] {
    Atomic<int> noise;
    const auto chatter = [&] {
      for (int step = 0; step < 20; ++step) noise.fetch_add(1);
    };
    race(chatter, chatter);
    unsafe_increments();
  };
  const SearchResult result = sample({noisy}, {.scheduler = Scheduler::random, .runs = 20});
  EXPECT_EQ(result.violations.at(0).preemptions, 1);
}

}  // namespace
}  // namespace poolproof::checker::test
