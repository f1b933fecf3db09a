// Conformance tells code that follows the table from code that does not.
#include "conformance/conformance.hpp"

#include <gmock/gmock.h>

#include "pool/scenario/files.hpp"

namespace poolproof::proofs {
namespace {

using testing::HasSubstr;
using testing::Optional;

std::optional<std::string> mismatch_in(const char* name, const Table& table, Variant code) {
  const scenario::Scenario scenario = scenario::load_all({name}).files.at(0).scenario;
  return Conformance(table, code).check(scenario, {.searched = 20, .sampled = 200}, Budget());
}

TEST(Conformance, CodeWithoutARepairIsNoPathOfTheHardenedTable) {
  const Table table(Variant::tomcat_hardened);
  for (const auto& [repair, name] :
       {std::pair{Repair::replacement, "bug-65454"}, std::pair{Repair::recheck, "bug-65454"},
        std::pair{Repair::exact_count, "submitted-drift"},
        std::pair{Repair::queue_before_reject, "full-abort"},
        std::pair{Repair::confirm_full, "full-abort"},
        std::pair{Repair::grow_on_raise, "raise-max"},
        std::pair{Repair::tidy_after_evict, "full-discard-oldest"}}) {
    EXPECT_EQ(mismatch_in(name, table, table.variant()), std::nullopt);
    EXPECT_THAT(mismatch_in(name, table, table.variant().without(repair)),
                Optional(HasSubstr("is not in the table")))
        << repair_names.at(static_cast<std::size_t>(repair));
  }
}

TEST(Conformance, AMismatchShowsTheFirstStepThatDiffersAndWhatTheTableAllows) {
  EXPECT_THAT(mismatch_in("bug-65454", Table(Variant::tomcat), Variant::tomcat_pre_65454),
              Optional(testing::AllOf(
                  testing::ContainsRegex("Step [0-9]+ is not in the table: thread [0-9]+ ends"),
                  HasSubstr("needs_replacement.empty_again(needed): reads the queue's size"))));
}

/// A pool of one core thread, whose first task has been given to a new worker.
std::vector<Sighting> first_submission() {
  using enum Access;
  std::vector<Sighting> sightings;
  for (const Access access : {calls_submit, loads_ctl, loads_ctl, swaps_ctl, locks, loads_ctl,
                              unlocks, starts_thread, returns}) {
    sightings.push_back({.access = access, .thread = 1, .child = 2});
  }
  return sightings;
}

TEST(Conformance, AValueMustBeTheTables) {
  const Table table(Variant::jdk);
  std::vector<Sighting> sightings = first_submission();
  sightings[3].readings = {Reading{var::count.slot, 1}};
  EXPECT_EQ(Follower(table).follow({.core = 1}, sightings), std::nullopt);
  sightings[3].readings = {Reading{var::count.slot, 2}};
  EXPECT_THAT(Follower(table).follow({.core = 1}, sightings), Optional(HasSubstr("Step 4 ")));
}

TEST(Conformance, TheCodeMayRestOnlyWhereTheTableDoes) {
  const Table table(Variant::jdk);
  std::vector<Sighting> sightings = first_submission();
  sightings.emplace_back();
  EXPECT_THAT(Follower(table).follow({.core = 1}, sightings),
              Optional(HasSubstr("not in the table: the pool comes to rest")));
  sightings.insert(sightings.end() - 1, {{Access::loads_ctl, 2}, {Access::starts_task, 2}});
  Follower follower(table);
  EXPECT_EQ(follower.follow({.core = 1}, sightings), std::nullopt);
  EXPECT_EQ(follower.coverage().certain.count(), 12U);  // The accesses, and add_worker's return.
}

}  // namespace
}  // namespace poolproof::proofs
