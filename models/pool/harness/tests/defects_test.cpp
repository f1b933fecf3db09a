// Which known defects a counterexample is taken for.
#include <gmock/gmock.h>

#include "pool/findings/match.hpp"
#include "pool/harness/pool_program.hpp"
#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"

namespace poolproof::harness {
namespace {

using Ids = std::vector<std::string>;

/// What the counterexamples of `searched` show, if they are taken to be those of `judged`.
Ids shown_by(const std::string& name, int bound, Variant searched, Variant judged) {
  const auto file = scenario::load(scenario::catalog_folder() / (name + ".toml"));
  const auto result = checker::explore(pool_program(file.scenario, searched), {.bound = bound});
  EXPECT_FALSE(result.violations.empty()) << name;
  return findings::ids_matched(result.violations, judged);
}

Ids shown_by(const std::string& name, int bound, Variant variant) {
  return shown_by(name, bound, variant, variant);
}

TEST(Defects, EachScenarioOfAFindingShowsThatFinding) {
  struct Case {
    const char* id;
    int bound;
    Variant variant;
    Ids others;
  };
  const std::string drift = "submitted-drift";
  for (auto [id, bound, variant, ids] : std::vector<Case>{
           {"shutdown-backout", 1, Variant::jdk},
           {"false-rejection", 1, Variant::tomcat, {drift}},
           {"submitted-drift", 0, Variant::tomcat},
           {"stranded-after-fix", 1, Variant::tomcat},
           {"run-twice", 1, Variant::tomcat, {"false-rejection", "stranded-after-fix", drift}},
           {"force-after-shutdown", 2, Variant::tomcat, {drift}},
           {"force-no-worker", 2, Variant::tomcat},
           {"below-core-stall", 1, Variant::jdk},
           {"evict-after-shutdown", 2, Variant::jdk},
           {"setter-race", 1, Variant::jdk},
           {"renewal-race", 1, Variant::tomcat},
           {"throws-yet-runs", 0, Variant::jdk},
           {"raise-core", 1, Variant::jdk},
           {"two-core-raises", 1, Variant::jdk},
           {"raise-max", 0, Variant::tomcat},
           {"renewal-spin", 0, Variant::tomcat},
           {"shrink-vs-submit", 2, Variant::jdk},
           {"bug-65454", 1, Variant::tomcat_pre_65454, {"stranded-after-fix"}}}) {
    ids.emplace_back(id);
    EXPECT_THAT(shown_by(id, bound, variant), testing::UnorderedElementsAreArray(ids)) << id;
  }
}

TEST(Defects, TheStepsDecideAndNotTheScenariosName) {
  EXPECT_EQ(shown_by("bug-65454", 1, Variant::tomcat), Ids{"stranded-after-fix"});
  EXPECT_EQ(shown_by("three-vs-shutdown", 1, Variant::jdk), Ids{"shutdown-backout"});
  EXPECT_EQ(shown_by("after-hook-throws", 0, Variant::tomcat), Ids{"submitted-drift"});
}

TEST(Defects, AVariantThatHasTheRepairMatchesNone) {
  const Variant without = Variant::jdk_hardened.without(Repair::admit);
  EXPECT_EQ(shown_by("shutdown-backout", 1, without), Ids{"shutdown-backout"});
  EXPECT_EQ(shown_by("shutdown-backout", 1, without, Variant::jdk_hardened), Ids{});
}

TEST(Defects, ATaskMayStartBeforeItsSubmissionThrows) {
  const scenario::Scenario scenario = scenario::parse(
      "[pool]\ncore = 0\nmax = 2\n[threads]\nfirst = ['set-core 2', 'fail-spawn']\n"
      "second = ['execute a']\n");
  const auto result = checker::explore(pool_program(scenario, Variant::jdk), {.bound = 1});
  EXPECT_THAT(findings::ids_matched(result.violations, Variant::jdk),
              testing::Contains("throws-yet-runs"));
}

/// The id of the counterexample of that property, or "none".
std::string blamed(const char* text, Variant variant, std::string_view property) {
  const auto result = checker::explore(pool_program(scenario::parse(text), variant), {.bound = 1});
  const auto trace = std::ranges::find(result.violations, property, &checker::Trace::property);
  if (trace == result.violations.end()) return "no violation";
  const findings::Finding* const known = findings::match(*trace, variant);
  return known != nullptr ? std::string(known->id) : "none";
}

TEST(Defects, TomcatStrandsATaskBesideAWorkerThatHasJustStarted) {
  EXPECT_EQ(blamed("[pool]\ncore = 0\nmax = 2\n[tasks]\na = ['hold']\nb = ['hold']\n"
                   "[threads]\nfirst = ['execute a']\nsecond = ['execute b']\n",
                   Variant::tomcat, "no-stranding"),
            "stranded-after-fix");
}

TEST(Defects, ARetirementThatIsLongPastIsNotBlamed) {
  EXPECT_EQ(blamed("setup = ['execute a', 'expire', 'execute b', 'expire', 'execute long']\n"
                   "[pool]\ncore = 0\nmax = 2\n[tasks]\nb = ['throw after']\nlong = ['hold']\n"
                   "[threads]\nclient = ['execute late']\n",
                   Variant::tomcat, "no-stranding"),
            "submitted-drift");
}

TEST(Defects, ADeadlockOnAStrandedTaskNamesWhatStrandedIt) {
  EXPECT_EQ(blamed("setup = ['execute long', 'execute short']\n[pool]\ncore = 1\nmax = 2\n"
                   "[tasks]\nlong = ['wait go']\nlate = ['open go']\n"
                   "[threads]\nclient = ['execute late']\n",
                   Variant::tomcat, "deadlock"),
            "stranded-after-fix");
}

TEST(Defects, AProgramsOwnDeadlockMatchesNone) {
  const scenario::Scenario scenario = scenario::parse(
      "[pool]\ncore = 1\nmax = 1\n[tasks]\nparent = ['submit child', 'get child']\n"
      "[threads]\nclient = ['execute parent']\n");
  const auto result = checker::explore(pool_program(scenario, Variant::jdk), {.bound = 0});
  ASSERT_EQ(result.violations.size(), 1U);
  EXPECT_EQ(findings::ids_matched(result.violations, Variant::jdk), Ids{});
}

}  // namespace
}  // namespace poolproof::harness
