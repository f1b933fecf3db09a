// What `advise` rules out, and what a counterexample is taken for, against searches.
// POOLPROOF_SCENARIOS says how many to invent, POOLPROOF_SEED which, and POOLPROOF_GRID the largest
// max of the grid of pools.
#include <gtest/gtest.h>

#include <iostream>
#include <map>
#include <numeric>
#include <set>

#include "fuzz/probe.hpp"
#include "fuzz/tests/setting.hpp"
#include "pool/advise/rules.hpp"
#include "pool/advise/trials.hpp"
#include "pool/advise/wording.hpp"
#include "pool/findings/match.hpp"
#include "pool/invent/invent.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

using advise::Kind;
using advise::Settings;

std::vector<Settings> grid_of(const std::vector<int>& sizes,
                              const std::vector<std::optional<int>>& queues) {
  std::vector<Settings> grid;
  for (const int max : sizes) {
    for (const int core : sizes) {
      for (const std::optional<int> queue : queues) {
        for (int choice = 0; choice < 24 && max > 0 && core <= max; ++choice) {
          const scenario::PoolShape shape{.core = core,
                                          .max = max,
                                          .queue = queue,
                                          .core_timeout = choice % 2 == 1,
                                          .rejection = static_cast<Rejection>(choice / 2 % 4)};
          const int maker = choice / 8;  // The JDK, Tomcat, and Tomcat with renewal.
          if (maker == 0 || queue != 0)
            grid.push_back({maker == 0 ? Kind::jdk : Kind::tomcat, shape, false, maker == 2});
        }
      }
    }
  }
  return grid;
}

/// The one violation of upstream's that has no finding: a renewal puts back the core size that it
/// saved, over that of a setter which ran meanwhile.
bool is_renewal_over_a_setter(const checker::Trace& trace, const scenario::Scenario& scenario) {
  return trace.property == "size-limits" && scenario::lacks(Variant::jdk, scenario);
}

/// The ids that it shows, each of which the rules must allow.
std::set<std::string> shown_within_the_rules(Kind kind, const scenario::Scenario& scenario,
                                             const Effort& effort) {
  const NamedVariant& named = advise::variant_of(kind);
  std::set<std::string> ids;
  for (const checker::Trace& trace : probe(scenario, named.variant, effort, Budget()).violations) {
    const findings::Finding* const known = findings::match(trace, named.variant);
    const std::string id(known != nullptr ? known->id : "no finding");
    EXPECT_TRUE(known == nullptr || advise::allows(kind, scenario, id))
        << id << " is ruled out, and yet breaks " << trace.property << " on " << named.name << '\n'
        << scenario::to_toml(scenario);
    EXPECT_TRUE(known != nullptr || is_renewal_over_a_setter(trace, scenario))
        << named.name << ": " << trace.message << '\n'
        << scenario::to_toml(scenario);
    ids.insert(id);
  }
  return ids;
}

TEST(Advice, ScalingDownKeepsEveryAnswer) {
  for (const Settings& settings : grid_of({0, 1, 2, 3, 200, advise::unlimited}, {{}, 0, 1, 100})) {
    const Settings small = advise::scaled_down(settings);
    const auto answers = advise::answers_for(settings);
    EXPECT_LE(small.shape.max, 3);
    EXPECT_TRUE(std::ranges::equal(answers, advise::answers_for(small), {}, &advise::Answer::ways,
                                   &advise::Answer::ways))
        << advise::describe(settings);
  }
}

/// On the whole grid, a search must also show each finding that applies in ordinary service.
TEST(Advice, AgreesWithSearchesOfAGridOfPools) {
  const int largest = static_cast<int>(setting("POOLPROOF_GRID", 0));
  std::vector<int> sizes{0, 1, 2};
  if (largest > 0) sizes.resize(largest + 1);
  std::iota(sizes.begin(), sizes.end(), 0);
  const std::vector<Settings> grid = grid_of(sizes, {{}, 0, 1});
  const std::size_t stride = largest > 0 ? 1 : 17;
  const Effort effort{.search = short_search(2, largest > 0 ? 12'000 : 1'500),
                      .pct_runs = largest > 0 ? 500U : 0U};
  std::map<std::string, std::pair<int, int>> tally;
  for (std::size_t i = 0; i < grid.size(); i += stride) {
    const Settings& settings = grid[i];
    std::set<std::string> shown;
    for (const advise::Trial& trial : advise::trials_of(settings)) {
      ASSERT_FALSE(scenario::validate(trial.scenario)) << scenario::to_toml(trial.scenario);
      shown.merge(shown_within_the_rules(settings.kind, trial.scenario, effort));
    }
    for (const advise::Answer& answer : advise::answers_for(settings)) {
      const std::string id(answer.finding->id);
      if (!answer.applies()) continue;
      ++tally[id].first;
      tally[id].second += shown.contains(id) ? 1 : 0;
      // With two workers to retire, that one takes a longer search than these.
      const bool is_in_reach = largest > 0 && (id != "force-no-worker" || settings.shape.max == 1);
      EXPECT_TRUE(shown.contains(id) || !answer.under_load() || !is_in_reach)
          << id << " is not shown on " << advise::describe(settings);
    }
  }
  EXPECT_GE(std::ranges::count_if(tally, [](const auto& row) { return row.second.second > 0; }),
            10);
  std::cout << (grid.size() + stride - 1) / stride << " pools\n";
  for (const auto& [id, counts] : tally)
    std::cout << id << ": applies to " << counts.first << ", shown on " << counts.second << '\n';
}

const Effort quick_look{.pct_runs = 150, .random_runs = 50};

TEST(Advice, RulesOutNothingThatAnInventedScenarioShows) {
  std::map<std::string, int> tally;
  for (std::uint64_t run = 0; run < setting("POOLPROOF_SCENARIOS", 30); ++run) {
    const scenario::Scenario made = invent(setting("POOLPROOF_SEED", 1), run);
    for (const Kind kind : {Kind::jdk, run % 4 == 0 ? Kind::tomcat_pre_65454 : Kind::tomcat}) {
      if (scenario::lacks(advise::variant_of(kind).variant, made)) continue;
      for (const std::string& id : shown_within_the_rules(kind, made, quick_look)) ++tally[id];
    }
  }
  EXPECT_GE(tally.size(), 2U);
  for (const auto& [id, count] : tally) std::cout << id << ": " << count << '\n';
}

/// A pool that lacks one repair can show only the defects of that repair. So its counterexample,
/// taken for one of a pool that lacks them all, must not be blamed on another. Returns the ids.
std::vector<std::string> blamed_without_each_repair(const scenario::Scenario& scenario,
                                                    Variant faithful, Variant hardened) {
  std::vector<std::string> ids;
  for (std::size_t index = 0; index < repair_names.size(); ++index) {
    const auto repair = static_cast<Repair>(index);
    if (!hardened.has(repair) || faithful.has(repair)) continue;
    const Variant flawed = hardened.without(repair);
    for (const checker::Trace& trace : probe(scenario, flawed, quick_look, Budget()).violations) {
      // Without `withdraw`, an exact count misses a task that stays. No faithful variant has that.
      if (repair == Repair::withdraw && trace.property == "submitted-count") continue;
      const findings::Finding* const known = findings::match(trace, faithful);
      ids.emplace_back(known != nullptr ? known->id : "no finding");
      EXPECT_TRUE(known == nullptr || known == findings::match(trace, flawed))
          << ids.back() << " is blamed for " << trace.property << " without "
          << repair_names.at(index) << '\n'
          << scenario::to_toml(scenario);
    }
  }
  return ids;
}

TEST(Attribution, NamesTheOnlyDefectThatThePoolHas) {
  const auto is_no_drift = [](const checker::Trace& trace) {
    return trace.property != "submitted-count";
  };
  std::map<std::string, int> tally;
  for (std::uint64_t run = 0; run < setting("POOLPROOF_SCENARIOS", 20); ++run) {
    const scenario::Scenario made = invent(setting("POOLPROOF_SEED", 1), run);
    for (const auto& [faithful, hardened] : {std::pair(Variant::jdk, Variant::jdk_hardened),
                                             {Variant::tomcat, Variant::tomcat_hardened}}) {
      if (scenario::lacks(faithful, made)) continue;
      if (std::ranges::none_of(probe(made, faithful, quick_look, Budget()).violations, is_no_drift))
        continue;
      for (const std::string& id : blamed_without_each_repair(made, faithful, hardened))
        ++tally[id];
    }
  }
  EXPECT_GE(tally.size(), 2U);
  for (const auto& [id, count] : tally) std::cout << id << ": " << count << '\n';
}

}  // namespace
}  // namespace poolproof::fuzz
