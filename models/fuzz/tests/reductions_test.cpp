// On invented scenarios, the checker's reductions change neither the outcomes nor the violations.
// POOLPROOF_SCENARIOS says how many to compare, and POOLPROOF_SEED which.
#include <gtest/gtest.h>

#include <iostream>
#include <map>

#include "engine/tests/alone.hpp"
#include "fuzz/probe.hpp"
#include "fuzz/tests/setting.hpp"
#include "pool/harness/pool_program.hpp"
#include "pool/invent/invent.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

std::set<std::string> properties_in(const checker::SearchResult& search) {
  std::set<std::string> properties;
  for (const checker::Trace& trace : search.violations) properties.insert(trace.property);
  return properties;
}

/// Returns false, having compared nothing, if the plain search is too long.
bool compare(const checker::Program& program, checker::SearchOptions plain) {
  const checker::SearchResult expected = checker::explore(program, plain);
  if (!expected.complete) return false;
  const checker::SearchResult reduced = checker::explore(program, {.bound = plain.bound});
  EXPECT_TRUE(reduced.complete);
  EXPECT_EQ(reduced.outcomes, expected.outcomes) << "bound " << plain.bound.value_or(-1);
  EXPECT_EQ(properties_in(reduced), properties_in(expected))
      << "bound " << plain.bound.value_or(-1);
  return true;
}

/// Calls `check` on invented scenarios, each on one variant, until it has said true `wanted` times.
template <class Check>
void on_invented(std::uint64_t wanted, Check check) {
  for (std::uint64_t run = 0, compared = 0; compared < wanted; ++run) {
    ASSERT_LT(run, 100 * wanted) << "too few scenarios are small enough";
    const scenario::Scenario made = invent(setting("POOLPROOF_SEED", 1), run, Scale::tiny);
    const std::vector<NamedVariant> variants = scenario::variants_of(made);
    const NamedVariant& named = variants[run % variants.size()];
    SCOPED_TRACE(std::string(named.name) + '\n' + scenario::to_toml(made));
    compared += check(harness::pool_program(made, named.variant)) ? 1 : 0;
    if (run % 100 == 99) std::cout << compared << " of " << run + 1 << " compared" << std::endl;
  }
}

checker::SearchOptions unreduced(std::optional<int> bound, std::uint64_t executions) {
  checker::SearchOptions options = short_search(bound, executions);
  options.disabled = {checker::reduction_names().begin(), checker::reduction_names().end()};
  return options;
}

TEST(Reductions, ChangeNothingUnderABound) {
  std::map<int, int> by_highest_bound;
  on_invented(setting("POOLPROOF_SCENARIOS", 30), [&](const checker::Program& program) {
    int bound = 0;
    while (bound < 3 && compare(program, unreduced(bound + 1, 1'500))) ++bound;
    ++by_highest_bound[bound];
    return bound > 0;
  });
  for (const auto& [bound, count] : by_highest_bound) {
    if (bound > 0) std::cout << count << " compared up to bound " << bound << '\n';
  }
}

// With no bound and no cache almost no search ends, so here the cache stays on.
TEST(Reductions, ChangeNothingWithNoBound) {
  on_invented(setting("POOLPROOF_SCENARIOS", 30) / 5, [](const checker::Program& program) {
    checker::SearchOptions plain = unreduced(std::nullopt, 10'000);
    plain.disabled.erase("cache");
    return compare(program, plain);
  });
}

// These two are the harness's promises, which the engine cannot check.
TEST(Reductions, SymmetryAndStatisticsChangeNothing) {
  on_invented(setting("POOLPROOF_SCENARIOS", 30) / 3, [](const checker::Program& program) {
    checker::SearchOptions plain = short_search(std::nullopt, 30'000);
    plain.disabled = {"symmetry", "statistics", "diamonds"};
    if (!program.nameless || !compare(program, plain)) return false;
    const checker::test::Found renamed = checker::test::by_states(program, {});
    const checker::test::Found expected = checker::test::by_states(program, plain);
    EXPECT_EQ(renamed, expected);
    return renamed.renamed && 3 * renamed.states < 2 * expected.states;
  });
}

TEST(Reductions, SetsChangeNothing) {
  on_invented(setting("POOLPROOF_SCENARIOS", 30) / 2, [](const checker::Program& program) {
    checker::SearchOptions plain = short_search(std::nullopt, 30'000);
    plain.disabled = {"symmetry"};
    const checker::SearchResult expected = checker::explore(program, plain);
    if (!expected.complete) return false;
    for (const std::set<std::string>& disabled : {std::set<std::string>{}, {"symmetry"}}) {
      const auto outcomes = checker::test::by_sets(program, {.disabled = disabled});
      if (!outcomes) return false;  // It may always give up, but must then make up the number.
      EXPECT_EQ(properties_in(expected), std::set<std::string>{});
      EXPECT_EQ(*outcomes, expected.outcomes);
    }
    return expected.states > 1000;
  });
}

}  // namespace
}  // namespace poolproof::fuzz
