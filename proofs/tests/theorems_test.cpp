// The proofs say something: each rests on the repairs and on the steps that it should.
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <ostream>
#include <set>

#include "pool/scenario/files.hpp"
#include "pool/scenario/validate.hpp"
#include "prover/expected.hpp"
#include "prover/prove.hpp"

namespace poolproof::proofs {
namespace {

using report::Verdict;
using testing::IsEmpty;

Proof prove_with_z3(const Table& table, const std::vector<Theorem>& theorems) {
  const Budget budget;
  return prove(table, theorems, Solver("z3", budget), budget);
}

std::vector<Theorem> theorems_named(const Table& table, Variant base,
                                    const std::set<std::string_view>& names) {
  std::vector<Theorem> theorems = theorems_of(table, base);
  std::erase_if(theorems,
                [&](const Theorem& theorem) { return !names.contains(theorem.property); });
  return theorems;
}

Verdict verdict_on(const Table& table, Variant base, std::string_view property) {
  return prove_with_z3(table, theorems_named(table, base, {property})).judgements.at(0).verdict;
}

bool catalog_expects(std::string_view name, std::string_view variant, std::string_view property) {
  auto expect = scenario::load_all({std::string(name)}).files.at(0).scenario.expect;
  return expect[std::string(variant)].contains(std::string(property));
}

TEST(Theorems, EveryLemmaIsInductiveAndEveryStepCanFire) {
  for (const NamedVariant& named : named_variants) {
    const Table table(named.variant);
    const Proof proof = prove_with_z3(table, {theorems_of(table, named.variant).at(0)});
    EXPECT_EQ(proof.judgements.at(0).verdict, Verdict::proved) << named.name;
    EXPECT_THAT(proof.dropped_lemmas, IsEmpty()) << named.name;
    for (const Step* step : proof.dead_steps) ADD_FAILURE() << table.describe(*step);
  }
}

TEST(Theorems, TheCatalogueShowsEachPinnedViolationInTheCode) {
  for (const auto& [variant, property, name] : known_violations) {
    // The checker sees a pool that is stuck as one that is wrong at rest.
    std::string_view checked = property;
    if (property == eventual_start) checked = scenario::property::no_lost_task;
    if (property == eventual_termination) checked = scenario::property::termination;
    EXPECT_TRUE(catalog_expects(name, variant, checked)) << name << ' ' << variant;
  }
}

TEST(Theorems, AFaithfulVariantNeedsEachAssumptionThatNamesAScenario) {
  int needed = 0;
  for (const char* name : {"jdk", "tomcat"}) {
    const Table table(scenario::variant_named(name).variant);
    for (const Theorem& theorem : theorems_of(table, table.variant())) {
      for (std::ptrdiff_t index = 0; index < std::ssize(theorem.assumptions); ++index) {
        const std::string& scenario = (theorem.assumptions.begin() + index)->scenario;
        if (scenario.empty()) continue;
        Theorem bolder = theorem;
        bolder.assumptions.erase(bolder.assumptions.begin() + index);
        EXPECT_TRUE(find_counterexample(table, bolder, Budget())) << scenario;
        EXPECT_TRUE(catalog_expects(scenario, name, theorem.property)) << scenario << ' ' << name;
        ++needed;
      }
    }
  }
  EXPECT_EQ(needed, 3);
}

TEST(Theorems, OneWhoseHypothesisIsNeverTrueIsNotProved) {
  const Table table(Variant::jdk);
  const Theorem empty{"empty", "", {}, var::locked == 2, never()};
  const Judgement judgement = prove_with_z3(table, {empty}).judgements.at(0);
  EXPECT_EQ(judgement.verdict, Verdict::inconclusive);
  EXPECT_EQ(judgement.doubt, "its hypothesis is never true");
}

TEST(Theorems, ATrueOneThatTheLemmasDoNotGiveIsNotViolated) {
  Table table(Variant::jdk);
  std::erase_if(table.steps, [](const Step& step) { return step.access == access::calls_submit; });
  const Theorem beyond{"beyond", "", {}, var::resizable == 0, var::owed <= var::max};
  const Judgement judgement = prove_with_z3(table, {beyond}).judgements.at(0);
  EXPECT_EQ(judgement.verdict, Verdict::inconclusive);
  EXPECT_THAT(judgement.doubt, testing::HasSubstr("does not follow from the lemmas"));
}

struct Unrepaired {
  const char* variant;
  const char* repair;
  const char* property;
};

std::string test_name(std::string words) {
  std::ranges::replace(words, '-', '_');
  return words;
}

void PrintTo(const Unrepaired& each, std::ostream* out) { *out << each.property; }

class WithoutARepair : public testing::TestWithParam<Unrepaired> {};

TEST_P(WithoutARepair, ItsTheoremIsViolated) {
  const Variant base = scenario::variant_named(GetParam().variant).variant;
  const Table table(base.without(scenario::repair_named(GetParam().repair)));
  EXPECT_EQ(verdict_on(table, base, GetParam().property), Verdict::violated);
}

// confirm-full, locked-sizes and plain-renewal guard properties for which there is no theorem.
INSTANTIATE_TEST_SUITE_P(
    Theorems, WithoutARepair,
    testing::Values(Unrepaired{"jdk-hardened", "replacement", "replacement-worker"},
                    Unrepaired{"jdk-hardened", "recheck", "no-stranding"},
                    Unrepaired{"jdk-hardened", "admit", "termination"},
                    Unrepaired{"jdk-hardened", "admit", "eventual-start"},
                    Unrepaired{"jdk-hardened", "withdraw", "at-most-once"},
                    Unrepaired{"jdk-hardened", "tidy-after-evict", "termination"},
                    Unrepaired{"tomcat-hardened", "replacement", "replacement-worker"},
                    Unrepaired{"tomcat-hardened", "recheck", "no-stranding"},
                    Unrepaired{"tomcat-hardened", "admit", "no-lost-task"},
                    Unrepaired{"tomcat-hardened", "exact-count", "submitted-count"},
                    Unrepaired{"tomcat-hardened", "queue-before-reject", "at-most-once"},
                    Unrepaired{"tomcat-hardened", "grow-on-raise", "no-stranding"},
                    Unrepaired{"tomcat-hardened", "withdraw", "at-most-once"},
                    Unrepaired{"tomcat-hardened", "tidy-after-evict", "termination"},
                    Unrepaired{"tomcat-hardened", "tidy-after-evict", "eventual-termination"}),
    [](const auto& each) {
      const Unrepaired& row = each.param;
      return test_name(std::string(row.variant) + '-' + row.repair + '-' + row.property);
    });

using Edit = std::function<void(Table&, Step&)>;

/// An edit of every step that leaves a location by an access.
struct Fault {
  const char* name;
  const char* from;
  Access access;
  Edit edit;
  const char* property;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.property; }

Edit unguarded() {
  return [](Table& /*unused*/, Step& step) { step.guard = always(); };
}

Edit without_effect_on(Variable variable) {
  return [variable](Table& /*unused*/, Step& step) {
    std::erase_if(step.effects,
                  [&](const auto& one) { return one.variable.slot == variable.slot; });
  };
}

/// Where the step would go to `meant`, it goes to `instead`.
Edit diverted(const char* meant, const char* instead) {
  return [=](Table& table, Step& step) {
    if (step.to.back() == table.location(meant)) step.to = {table.location(instead)};
  };
}

Table table_with(const Fault& fault) {
  Table table(Variant::tomcat_hardened);
  for (Step& step : table.steps) {
    if (step.from == table.location(fault.from) && step.access == fault.access)
      fault.edit(table, step);
  }
  return table;
}

class WithAFault : public testing::TestWithParam<Fault> {};

TEST_P(WithAFault, ItsTheoremIsViolated) {
  const Table table = table_with(GetParam());
  EXPECT_EQ(verdict_on(table, table.variant(), GetParam().property), Verdict::violated);
}

constexpr const char* add_a_worker = "add_worker(null)/reserve(max).load";

INSTANTIATE_TEST_SUITE_P(
    Theorems, WithAFault,
    testing::Values(
        Fault{"blind-increment", "add_worker(task)/reserve(core).swap", access::swaps_ctl,
              unguarded(), "worker-count"},
        Fault{"count-kept-after-failure", "add_worker_failed.release", access::decrements_ctl,
              without_effect_on(var::count), "worker-count"},
        Fault{"blind-tidying", "try_terminate.swap", access::swaps_ctl, unguarded(), "run-state"},
        Fault{"taken-task-stays-queued", "get_task.take", access::dequeues,
              without_effect_on(var::queued), "at-most-once"},
        Fault{"no-state-recheck", "recheck_queued.load", access::loads_ctl,
              diverted("recheck_queued.take_back", "recheck_queued.accepted"), "no-lost-task"},
        Fault{"no-count-recheck", "recheck_queued.load", access::loads_ctl,
              diverted(add_a_worker, "recheck_queued.accepted"), "no-lost-task"},
        Fault{"thrower-not-replaced", "process_worker_exit(abrupt).load", access::loads_ctl,
              diverted(add_a_worker, "run_worker.end"), "no-lost-task"},
        Fault{"submitted-count-ignored", "recheck_queued.submitted", access::loads_submitted,
              diverted(add_a_worker, "recheck_queued.accepted"), "no-stranding"},
        Fault{"queue-ignored-on-leaving", "needs_replacement.empty_again(needed)",
              access::reads_queue_size, diverted(add_a_worker, "run_worker.end"),
              "replacement-worker"},
        Fault{"leaver-does-not-terminate", "process_worker_exit.unlock", access::unlocks,
              diverted("try_terminate.load", "process_worker_exit.load"), "termination"},
        Fault{"no-wake-up-chain", "try_terminate.interrupt", access::locks,
              without_effect_on(var::woken), "termination"},
        Fault{"task-not-counted-out", "run_task.count_out", access::decrements_submitted,
              without_effect_on(var::submitted), "submitted-count"}),
    [](const auto& each) { return test_name(each.param.name); });

class WithASpin : public testing::TestWithParam<Fault> {};

TEST_P(WithASpin, OnlyLivenessIsViolatedAndThePathEndsInALoop) {
  const Table table = table_with(GetParam());
  const Proof proof = prove_with_z3(
      table,
      theorems_named(table, table.variant(), {"no-lost-task", "termination", GetParam().property}));
  EXPECT_EQ(proof.proved().size(), 2U);
  const Path path = proof.judgements.at(2).counterexample.value_or(Path{});
  EXPECT_GT(path.looping, 0U) << proof.judgements.at(2).doubt;
  EXPECT_THAT(to_text(table, path), testing::HasSubstr("(for ever)"));
}

INSTANTIATE_TEST_SUITE_P(
    Theorems, WithASpin,
    testing::Values(Fault{"worker-never-takes", "get_task.load", access::loads_ctl,
                          diverted("get_task.take", "get_task.load"), "eventual-start"},
                    Fault{"worker-polls-after-shutdown", "get_task.empty(draining)",
                          access::reads_queue_size, diverted("get_task.release", "get_task.load"),
                          "eventual-termination"}),
    [](const auto& each) { return test_name(each.param.name); });

/// These spins keep no task waiting in a small pool, so the search would not show them.
TEST(Theorems, NoRankingHidesALoopOfSeveralThreads) {
  const Edit always_replaced = [](Table& table, Step& step) {
    step.to = {table.location("run_worker>add_worker(null)"), table.location(add_a_worker)};
  };
  const Edit only_if_resizable = [](Table& /*unused*/, Step& step) {
    step.guard = step.guard && var::resizable == 1;
  };
  for (const Fault& fault :
       {Fault{"need not fall", "needs_replacement.empty", access::reads_queue_size,
              always_replaced},
        Fault{"need not fall", "add_worker(task).refused", access::none,
              diverted("admit(no_thread).load", "admit(refused).load")},
        Fault{"does not cover", "run_task.check", access::loads_ctl, only_if_resizable}}) {
    const Table table = table_with(fault);
    const Budget ample;
    const Proof proof = prove(table, theorems_named(table, table.variant(), {eventual_start}),
                              Solver("z3", ample), Budget(0.0));
    EXPECT_EQ(proof.judgements.at(0).verdict, Verdict::inconclusive) << fault.from;
    EXPECT_THAT(proof.judgements.at(0).doubt, testing::HasSubstr(fault.name));
  }
}

/// Each is an assumption of the liveness theorems, which `liveness_assumptions` must state.
TEST(Theorems, OnlyCallsSettersWaitsAndRenewalAreAssumedToStop) {
  const Table table(Variant::tomcat_hardened);
  std::set<std::string> assumed;
  for (const Step& step : table.steps) {
    if (!step.finite || !step.from) continue;
    const std::string& from = table.name_of(*step.from);
    if (from.starts_with("other.") || from.starts_with("resize.")) continue;
    assumed.insert(from + " -> " + table.name_of(step.to.back()));
  }
  EXPECT_THAT(assumed, testing::ElementsAre("admit(no_thread).push -> admit(no_thread).push",
                                            "admit(refused).push -> admit(refused).push",
                                            "get_task.take -> process_worker_exit.release"));
}

/// The solver would be given the first value, and conformance would follow the last.
TEST(Theorems, NoStepSetsAVariableTwice) {
  for (const NamedVariant& named : named_variants) {
    const Table table(named.variant);
    for (const Step& step : table.steps) {
      std::set<Slot> written;
      for (const Assignment& effect : step.effects) written.insert(effect.variable.slot);
      EXPECT_EQ(written.size(), step.effects.size()) << table.describe(step);
    }
  }
}

TEST(Theorems, TheAllowancesLeaveAWayThroughRetirementAndFailureToTermination) {
  const Table table(Variant::jdk_hardened);
  using var::terminated;
  for (const Expr& goal :
       {var::owed > 0, terminated && var::started == 2, terminated && var::failed == 1}) {
    EXPECT_TRUE(find_counterexample(table, {"unreachable", "", {}, goal, never()}, Budget()))
        << to_string(goal);
  }
}

}  // namespace
}  // namespace poolproof::proofs
