// Why each repair is there, and that the harness leads the monitor to each kind of violation.
#include <gmock/gmock.h>
#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "pool/harness/pool_program.hpp"
#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::harness {
namespace {

struct Witness {
  const char* variant;
  const char* repair;
  const char* scenario;
  const char* property;
};

// docs/variants.md shows this table.
constexpr std::array witnesses{
    Witness{"jdk-hardened", "replacement", "below-core-stall", "replacement-worker"},
    Witness{"jdk-hardened", "recheck", "below-core-stall", "no-stranding"},
    Witness{"jdk-hardened", "admit", "shutdown-backout", "no-lost-task"},
    Witness{"jdk-hardened", "confirm-full", "shrink-vs-submit", "no-false-rejection"},
    Witness{"jdk-hardened", "locked-sizes", "setter-race", "size-limits"},
    Witness{"jdk-hardened", "withdraw", "throws-yet-runs", "at-most-once"},
    Witness{"jdk-hardened", "tidy-after-evict", "evict-after-shutdown", "termination"},
    Witness{"tomcat-hardened", "replacement", "bug-65454", "replacement-worker"},
    Witness{"tomcat-hardened", "recheck", "stranded-after-fix", "no-stranding"},
    Witness{"tomcat-hardened", "admit", "start-fails-vs-shutdown", "no-lost-task"},
    Witness{"tomcat-hardened", "exact-count", "submitted-drift", "submitted-count"},
    Witness{"tomcat-hardened", "queue-before-reject", "false-rejection", "no-false-rejection"},
    Witness{"tomcat-hardened", "confirm-full", "shrink-beside-full-queue", "no-false-rejection"},
    Witness{"tomcat-hardened", "locked-sizes", "setter-race", "size-limits"},
    Witness{"tomcat-hardened", "plain-renewal", "renewal-race", "size-limits"},
    Witness{"tomcat-hardened", "grow-on-raise", "raise-max", "no-stranding"},
    Witness{"tomcat-hardened", "withdraw", "start-fails-after-queueing", "at-most-once"},
    Witness{"tomcat-hardened", "tidy-after-evict", "evict-after-shutdown", "termination"},
};

scenario::Scenario from_catalog(const std::string& name) {
  return scenario::load(scenario::catalog_folder() / (name + ".toml")).scenario;
}

std::set<std::string> violated_in(const checker::SearchResult& result) {
  std::set<std::string> properties;
  for (const checker::Trace& trace : result.violations) properties.insert(trace.property);
  return properties;
}

checker::SearchResult search(const std::string& text, Variant variant = Variant::jdk_hardened) {
  return checker::explore(pool_program(scenario::parse(text), variant), {});
}

TEST(Repairs, EachOneSwitchedOffAloneIsCaughtByItsScenario) {
  for (const Witness& witness : witnesses) {
    const scenario::Scenario scenario = from_catalog(witness.scenario);
    // Otherwise the violation could be the scenario's own.
    EXPECT_FALSE(scenario.expect.contains(witness.variant)) << witness.scenario;
    const Variant variant = scenario::variant_named(witness.variant)
                                .variant.without(scenario::repair_named(witness.repair));
    const auto result = checker::explore(pool_program(scenario, variant),
                                         {.bound = scenario.bound, .stop_at_first = true});
    EXPECT_TRUE(violated_in(result).contains(witness.property))
        << witness.variant << " without " << witness.repair;
  }
}

TEST(Repairs, EachOneThatAHardenedVariantHasIsInTheTable) {
  for (const NamedVariant& named : named_variants) {
    for (const std::string_view repair : repair_names) {
      const bool listed = std::ranges::any_of(witnesses, [&](const Witness& witness) {
        return witness.variant == named.name && witness.repair == repair;
      });
      EXPECT_EQ(listed, named.hardened && named.variant.has(scenario::repair_named(repair)))
          << named.name << ", " << repair;
    }
  }
}

TEST(Harness, AParentThatWaitsForItsChildOnAFullPoolIsADeadlock) {
  const std::string rest =
      "[tasks]\nparent = ['submit child', 'get child']\n"
      "[threads]\nclient = ['execute parent']\n";
  EXPECT_EQ(violated_in(search("[pool]\ncore = 1\nmax = 1\n" + rest)),
            std::set<std::string>{"deadlock"});
  const auto roomy = search("[pool]\ncore = 2\nmax = 2\n" + rest);
  EXPECT_TRUE(roomy.complete && roomy.violations.empty());
}

TEST(Harness, ASetupStepThatCannotReturnIsBadInput) {
  const std::string setup = "setup = ['submit a', 'get a']\n[pool]\ncore = 1\nmax = 1\n";
  EXPECT_TRUE(search(setup).complete);
  EXPECT_THAT(
      [&] { search(setup + "[tasks]\na = ['hold']"); },
      testing::ThrowsMessage<checker::BadProgram>("1: the setup step `get a` cannot return"));
}

TEST(Harness, TheOutcomesOfARaceWithShutdownAreExactlyRanAndRefused) {
  EXPECT_EQ(
      search("[pool]\ncore = 1\nmax = 1\n[threads]\nx = ['execute a']\ny = ['shutdown']").outcomes,
      (std::set<std::string>{"TERMINATED; a=ran; done done", "TERMINATED; a=unrun; refused done"}));
}

TEST(Harness, ListsExactlyTheFuturesThatJavaWouldLeaveWaiting) {
  using Names = std::set<std::string>;
  const auto dropped = [](const std::string& policy, const std::string& steps) {
    const scenario::Scenario scenario = scenario::parse(
        "setup = ['submit long', 'submit old']\n[pool]\ncore = 1\nmax = 1\nqueue = 1\n"
        "rejection = '" +
        policy + "'\n[tasks]\nlong = ['hold']\n[threads]\nt = [" + steps + "]");
    return checker::explore(pool_program(scenario, Variant::jdk, Outcomes::dropped_futures), {})
        .outcomes;
  };
  EXPECT_EQ(dropped("discard", "'submit late'"), Names{"late"});
  EXPECT_EQ(dropped("discard-oldest", "'submit late'"), Names{"old"});
  EXPECT_EQ(dropped("caller-runs", "'shutdown', 'submit late'"), Names{"late"});
  EXPECT_EQ(dropped("abort", "'shutdown-now'"), Names{"old"});
  EXPECT_EQ(dropped("abort", "'remove old'"), Names{"old"});

  EXPECT_EQ(dropped("discard", "'execute late'"), Names{});
  EXPECT_EQ(dropped("caller-runs", "'submit late'"), Names{});
  EXPECT_EQ(dropped("abort", "'submit late'"), Names{});
  EXPECT_EQ(dropped("abort", "'cancel old', 'purge'"), Names{});
}

TEST(Harness, TheTraceOfBug65454SpeaksThePoolsLanguage) {
  const auto result =
      checker::explore(pool_program(from_catalog("bug-65454"), Variant::tomcat), {.bound = 2});
  ASSERT_EQ(result.violations.size(), 1U);
  std::string story;
  for (const checker::Event& event : result.violations.front().events) {
    if (event.phase == checker::Phase::explored && event.eventful) {
      story += event.thread + ' ' + event.text + '\n';
    }
  }
  const std::size_t empty = story.find("worker 2 finds the queue empty");
  EXPECT_LT(story.find("worker 2 times out"), empty);
  EXPECT_LT(story.find("client reads pool size = 2"), empty);
  EXPECT_LT(empty, story.find("client queues `late`"));
  EXPECT_NE(story.find("client queues `late`"), std::string::npos);
}

}  // namespace
}  // namespace poolproof::harness
