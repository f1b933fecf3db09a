// Our side of the comparison, against snapshots and outcomes that are given. None needs Java.
#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "jvm/compare.hpp"
#include "jvm/snapshot.hpp"
#include "jvm/stepwise.hpp"
#include "jvm/upstream.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::jvm {
namespace {

using report::Verdict;
using scenario::Verb;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::ThrowsMessage;

scenario::Scenario blocked_get() {
  return scenario::parse(R"(setup = ["submit a", "get a"]
                            pool = {core = 0, max = 1}
                            tasks = {a = ["hold"]})");
}

std::vector<std::string> rests_of_blocked_get() {
  return {"RUNNING; unrun; none none none; 0 0 0 0 0 0 0 0 1 60 0 0",
          "RUNNING; ran; done none none; 1 1 0 0 1 1 1 0 1 60 0 0",
          "RUNNING; ran; done none none; 1 1 0 0 1 1 1 0 1 60 0 0",
          "RUNNING; ran; done done done; 1 0 0 1 1 1 0 0 1 60 0 0",
          "TERMINATED; ran; done done done; 0 0 0 1 1 1 0 0 1 60 0 1"};
}

TEST(Stepwise, GoesOnPastAStepThatBlocks) {
  EXPECT_EQ(follow(blocked_get(), Variant::jdk, rests_of_blocked_get(), Budget()).agreement,
            Agreement::at_once);
}

TEST(Stepwise, ShowsTheFirstRestThatDiffers) {
  auto rests = rests_of_blocked_get();
  rests[2] = "RUNNING; ran; done none none; 1 1 0 0 2 1 1 0 1 60 0 0";
  const Comparison comparison = follow(blocked_get(), Variant::jdk, rests, Budget());
  ASSERT_EQ(comparison.agreement, Agreement::differs);

  const scenario::Plan plan(blocked_get());
  EXPECT_EQ(cause_of_rest(plan, comparison.rest), "step 2, `get a`");
  const std::string table = side_by_side(plan, comparison.upstream, comparison.ours);
  EXPECT_THAT(table, ContainsRegex("largest +2 +1 +differs"));
  EXPECT_EQ(table.find("differs"), table.rfind("differs"));
}

TEST(Stepwise, ComparesATaskThatAwaitsItsPoolOnlyWhereOursHangsAsJavasDoes) {
  const auto script = scenario::parse(R"(setup = ["execute a"]
                                         pool = {core = 0, max = 1}
                                         tasks = {a = ["await-termination"]})");
  EXPECT_EQ(upstream_lacks(Variant::jdk, script), std::nullopt);
  EXPECT_EQ(upstream_lacks(Variant::jdk_hardened, script), "awaits-own-pool");
  EXPECT_EQ(upstream_lacks(Variant::jdk_hardened, blocked_get()), std::nullopt);
}

TEST(Stepwise, DoesNotExplainALostWorkerByATimeOut) {
  auto rests = rests_of_blocked_get();
  rests[3] = "RUNNING; ran; done done done; 0 0 0 1 1 1 0 0 1 60 0 0";
  EXPECT_EQ(follow(blocked_get(), Variant::jdk, rests, Budget()).agreement, Agreement::differs);
}

TEST(Stepwise, FollowsEitherEndOfARaceWithinAStep) {
  // Whether set-core starts a third worker depends on how soon the second empties the queue.
  const auto script =
      scenario::parse(R"(setup = ["execute a", "execute b", "execute c", "set-core 3"]
                                         pool = {core = 1, max = 3}
                                         tasks = {a = ["hold"]})");
  const auto ending_with = [&](const std::string& size) {
    const std::vector<std::string> rests{
        "RUNNING; unrun unrun unrun; none none none none none; 0 0 0 0 0 0 0 1 3 60 0 0",
        "RUNNING; ran unrun unrun; done none none none none; 1 1 0 0 1 1 1 1 3 60 0 0",
        "RUNNING; ran unrun unrun; done done none none none; 1 1 1 0 1 2 2 1 3 60 0 0",
        "RUNNING; ran unrun unrun; done done done none none; 1 1 2 0 1 3 3 1 3 60 0 0",
        "RUNNING; ran ran ran; done done done done none; " + size + " 1 0 2 " + size +
            " 3 1 3 3 60 0 0",
        "RUNNING; ran ran ran; done done done done done; " + size + " 0 0 3 " + size +
            " 3 0 3 3 60 0 0",
        "TERMINATED; ran ran ran; done done done done done; 0 0 0 3 " + size + " 3 0 3 3 60 0 1"};
    return follow(script, Variant::jdk, rests, Budget()).agreement;
  };
  EXPECT_THAT((std::vector{ending_with("2"), ending_with("3")}),
              testing::UnorderedElementsAre(Agreement::at_once, Agreement::searched));
  EXPECT_EQ(ending_with("1"), Agreement::differs);
}

scenario::Scenario backout() {
  return scenario::parse(R"(bound = 0
                            pool = {core = 1, max = 1}
                            threads = {one = ["execute a"], two = ["execute b", "shutdown"]})");
}

TEST(Races, RaisesTheBoundUntilEveryOutcomeIsReached) {
  const std::string lost =
      with_task_names(scenario::Plan(backout()), "SHUTDOWN; unrun unrun; refused done done");
  const report::Result result = judge_outcomes(backout(), Variant::jdk, {lost}, Budget());
  EXPECT_EQ(result.verdict, Verdict::sampled);
  EXPECT_EQ(result.coverage, "1 of 3 outcomes at bound 1");
}

TEST(Races, ReportsAnOutcomeThatNoScheduleReaches) {
  const auto race = scenario::parse(R"(pool = {core = 1, max = 1}
                                       threads = {one = ["execute a"], two = ["shutdown"]})");
  const std::string impossible = "TERMINATED; a=unrun; done done";
  const report::Result result = judge_outcomes(race, Variant::jdk, {impossible}, Budget());
  EXPECT_EQ(result.verdict, Verdict::violated);
  EXPECT_EQ(result.bound, std::nullopt);
  EXPECT_THAT(result.details, HasSubstr(impossible));
}

TEST(Races, IsInconclusiveIfALimitComesFirst) {
  EXPECT_EQ(judge_outcomes(backout(), Variant::jdk, {"unreached"}, Budget(0)).verdict,
            Verdict::inconclusive);
}

TEST(Scripts, AreValidAndUseAllThatUpstreamHas) {
  std::set<Verb> verbs;
  std::set<std::pair<Rejection, std::optional<int>>> shapes;
  std::set<QueueOrder> orders;
  for (std::uint32_t number = 0; number < 400; ++number) {
    const Variant variant = number % 2 == 0 ? Variant::jdk : Variant::tomcat;
    const scenario::Scenario script = script_for(variant, 0, number);
    ASSERT_FALSE(scenario::validate(script) || scenario::lacks(variant, script)) << to_toml(script);
    for (const scenario::Step* step : scenario::steps_of(script)) verbs.insert(step->verb);
    shapes.emplace(script.pool.rejection, script.pool.queue);
    orders.insert(script.pool.order);
  }
  const std::set left_out{Verb::execute_timed, Verb::await_idle, Verb::destroy, Verb::assert_stat};
  for (int number = 0; number <= static_cast<int>(Verb::assert_stat); ++number) {
    const auto verb = static_cast<Verb>(number);
    EXPECT_NE(verbs.contains(verb), left_out.contains(verb)) << scenario::spelling(verb);
  }
  EXPECT_EQ(shapes.size(), 4 * 4);
  EXPECT_EQ(orders.size(), 2);
}

TEST(Upstream, NamesTheMissingPackage) {
  EXPECT_THAT([] { return Upstream("/nonexistent.jar").versions(); },
              ThrowsMessage<BadInput>(HasSubstr("libtomcat10-java")));
}

}  // namespace
}  // namespace poolproof::jvm
