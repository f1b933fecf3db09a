// Inventing, cutting and enumerating scenarios.
#include <gtest/gtest.h>

#include <set>

#include "pool/invent/invent.hpp"
#include "pool/invent/sweep.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

using scenario::Scenario;
using scenario::Verb;

void expect_sound(const Scenario& made) {
  EXPECT_FALSE(scenario::validate(made) || may_block_itself(made)) << scenario::to_toml(made);
}

TEST(Invent, UsesEveryVerbButAssertAndEveryOption) {
  std::set<Verb> verbs;
  std::set<std::optional<int>> queues;
  std::set<Rejection> policies;
  for (std::uint64_t run = 0; run < 1'000; ++run) {
    const Scenario made = invent(1, run);
    expect_sound(made);
    for (const scenario::Step* step : scenario::steps_of(made)) verbs.insert(step->verb);
    queues.insert(made.pool.queue);
    policies.insert(made.pool.rejection);
  }
  for (int number = 0; number <= static_cast<int>(Verb::assert_stat); ++number) {
    const auto verb = static_cast<Verb>(number);
    EXPECT_EQ(verbs.contains(verb), verb != Verb::assert_stat) << scenario::spelling(verb);
  }
  EXPECT_EQ(queues, (std::set<std::optional<int>>{std::nullopt, 0, 1, 2}));
  EXPECT_EQ(policies.size(), scenario::rejection_names.size());
}

TEST(Blocking, EachRuleRefusesItsScenario) {
  const auto blocks = [](const std::string& setup, const std::string& rest) {
    const std::string text = "setup = [" + setup + "]\n[pool]\ncore = 1\nmax = 1\n" + rest;
    return may_block_itself(scenario::parse(text)).has_value();
  };
  EXPECT_FALSE(blocks("'submit a'", "[tasks]\na = ['wait g']\n[threads]\nt = ['open g', 'get a']"));
  EXPECT_TRUE(blocks("'submit a'", "[tasks]\na = ['wait g']\n[threads]\nt = ['get a', 'open g']"));
  EXPECT_TRUE(blocks("'execute a'", "[tasks]\na = ['await-idle']"));
  EXPECT_TRUE(blocks("'execute a'", "rejection = 'caller-runs'"));
  EXPECT_TRUE(blocks("", "[threads]\nt = ['await-termination']\nu = ['shutdown']"));
  EXPECT_FALSE(blocks("", "[threads]\nt = ['shutdown', 'await-termination']"));
}

TEST(Smaller, EveryCutIsSoundAndCuttingEnds) {
  for (std::uint64_t run = 0; run < 20; ++run) {
    std::vector<Scenario> cuts{invent(2, run)};
    for (int depth = 0; !cuts.empty(); ++depth) {
      ASSERT_LT(depth, 100);
      for (const Scenario& cut : cuts) expect_sound(cut);
      cuts = smaller_than(cuts.back());
      EXPECT_TRUE(depth > 0 || !cuts.empty()) << "nothing can be cut from scenario " << run;
    }
  }
}

TEST(Sweep, HasEachMultisetOfThreadsOnce) {
  // With 7 steps to choose from: one thread, then each way to share the steps among several.
  constexpr std::uint64_t starts = 16;
  constexpr std::uint64_t of_two = 7 * 7 + 7 * 8 / 2;
  constexpr std::uint64_t of_three = 7 * 7 * 7 + 7 * 7 * 7 + 7 * 8 * 9 / 6;
  EXPECT_EQ(Sweep(3).size(), starts * (7 + of_two + of_three));

  const Sweep sweep(2);
  std::set<std::string> texts;
  for (std::uint64_t index = 0; index < sweep.size(); ++index) {
    expect_sound(sweep.at(index));
    texts.insert(scenario::to_toml(sweep.at(index)));
  }
  EXPECT_EQ(texts.size(), starts * (7 + of_two));
}

}  // namespace
}  // namespace poolproof::fuzz
