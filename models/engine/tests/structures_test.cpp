// What the searches keep their states in, each by itself, on cases too rare in a small program.
#include <random>
#include <vector>

#include "engine/search/by_sets/tuple_sets.hpp"
#include "engine/search/by_states/livelock.hpp"
#include "engine/search/pass.hpp"
#include "support.hpp"

namespace poolproof::checker::detail {
namespace {

TEST(VisitedSet, LeavesToAnArrivalWhatNoEarlierOneCouldAfford) {
  using Duty = VisitedSet::Duty;
  VisitedSet states(true);
  const StateId id = states.insert({1, 2}, 0, {}).first;
  EXPECT_EQ(states.arrive(id, 1, only(1)), Duty::all);
  EXPECT_EQ(states.arrive(id, 0, only(2)), Duty::none);
  EXPECT_EQ(states.arrive(id, 1, only(1)), Duty::none);
  EXPECT_EQ(states.arrive(id, 1, only(2)), Duty::favoured_thread);
  EXPECT_EQ(states.arrive(id, 2, only(1)), Duty::all);
  EXPECT_EQ(states.arrive(id, 2, only(2)), Duty::favoured_thread);
  EXPECT_EQ(states.arrive(id, 2, ~ThreadSet{0}), Duty::all);
  EXPECT_EQ(states.arrive(id, 2, only(3)), Duty::none);
}

Edge edge(StateId from, StateId to, std::uint8_t thread, ThreadSet also_ready = 0) {
  return {from, to, only(thread) | also_ready, {{thread}, 1}};
}

/// The threads that step in the livelock, or none.
ThreadSet spinning_in(const std::vector<Edge>& edges) {
  ThreadSet threads = 0;
  const Lasso lasso = find_livelock(VisitedSet(false), edges).value_or(Lasso{});
  for (const Transition& transition : lasso.cycle) threads |= only(transition.move.thread);
  return threads;
}

TEST(Fairness, AsksOnlyThatEachReadyThreadStepsSomewhere) {
  EXPECT_EQ(spinning_in({edge(1, 1, 1, only(2))}), 0);
  EXPECT_EQ(spinning_in({edge(1, 1, 1, only(2)), edge(1, 1, 2, only(1))}), only(1) | only(2));
}

TEST(Fairness, FindsAFairCycleInsideAnUnfairOne) {
  EXPECT_EQ(spinning_in({edge(1, 2, 1), edge(2, 1, 1, only(3)), edge(1, 1, 2)}), only(2));
}

TEST(Fairness, LooksAtEveryComponent) {
  const Edge unfilled{};
  EXPECT_EQ(spinning_in({unfilled, edge(900, 900, 2), edge(900, 5, 2), edge(5, 5, 1, only(3))}),
            only(2));
  EXPECT_EQ(spinning_in({edge(900, 900, 2, only(3)), edge(900, 5, 2), edge(5, 5, 1)}), only(1));
  EXPECT_EQ(spinning_in({edge(900, 700, 2), edge(700, 5, 2), edge(5, 3, 2)}), 0);
}

// A whole search would find it under a low bound first, where no edge is left out as acyclic.
TEST(Fairness, APassWithNoBoundKeepsEveryEdgeOfACycle) {
  const Program program{[] {
    Atomic<int> value;
    const auto spin = [&] {
      for (;; value.store(0)) value.store(1);
    };
    test::race(spin, spin);
  }};
  const SearchOptions options{.disabled = {"local-steps"}};
  Search search{program, options};
  EXPECT_EQ(run_state_pass(search, {.satisfied = [] { return false; }}), PassEnd::covered_all);
  EXPECT_TRUE(search.findings.violations.contains("deadlock"));
}

using PlainSet = std::set<Tuple>;

PlainSet tuples_of(const TupleSets& sets, TupleSets::Set set) {
  PlainSet tuples;
  sets.for_each_where(
      set, [](Place /*place*/) { return true; }, [&](const Tuple& tuple) { tuples.insert(tuple); });
  return tuples;
}

PlainSet closure(PlainSet tuples, const std::vector<TupleSets::Shift>& shifts) {
  for (std::size_t known = 0; known < tuples.size();) {
    known = tuples.size();
    for (const auto& [taken, given] : shifts) {
      for (Tuple tuple : PlainSet(tuples)) {
        std::ranges::replace(tuple, taken, Place{taken.level, given});
        tuples.insert(tuple);
      }
    }
  }
  return tuples;
}

PlainSet reordered(const PlainSet& tuples, const std::vector<std::uint8_t>& levels) {
  PlainSet moved;
  for (Tuple tuple : tuples) {
    for (Place& place : tuple) place.level = levels[place.level];
    std::ranges::sort(tuple);
    moved.insert(tuple);
  }
  return moved;
}

TEST(TupleSets, AgreeWithPlainSetsOfTuples) {
  std::mt19937 random;
  const auto place = [&](unsigned level) { return Place{level, Part(1 + random() % 3)}; };
  const auto shift = [&](unsigned level) { return TupleSets::Shift{place(level), place(0).part}; };
  std::vector<std::uint8_t> levels{0, 1, 2};
  TupleSets sets;
  for (int round = 0; round < 500; ++round) {
    TupleSets::Set set = TupleSets::empty;
    PlainSet expected;
    for (int count = 0; count < 3; ++count) {
      const Tuple tuple{place(0), place(1), place(2)};
      TupleSets::Set alone = TupleSets::unit;
      for (const Place each : tuple) alone = sets.insert(alone, each);
      set = sets.unite(set, alone);
      expected.insert(tuple);
    }
    if (round % 2 == 0) sets.keep_only({&set, 1});
    ASSERT_EQ(tuples_of(sets, set), expected);
    for (unsigned level = 0; level < 2; ++level) {
      const std::vector shifts{shift(level), shift(level), shift(2)};
      ASSERT_EQ(tuples_of(sets, sets.close(set, shifts)), closure(expected, shifts));
    }
    std::ranges::next_permutation(levels);
    ASSERT_EQ(tuples_of(sets, sets.reorder(set, levels)), reordered(expected, levels));
  }
}

}  // namespace
}  // namespace poolproof::checker::detail
