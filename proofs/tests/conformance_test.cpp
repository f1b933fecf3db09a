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
  using namespace access;  // NOLINT(*-using-namespace)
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
  sightings.insert(sightings.end() - 1, {{access::loads_ctl, 2}, {access::starts_task, 2}});
  Follower follower(table);
  EXPECT_EQ(follower.follow({.core = 1}, sightings), std::nullopt);
  EXPECT_EQ(follower.coverage().certain.count(), 13U);  // The accesses, and two unseen steps.
}

TEST(Conformance, ACompareAndSetMayFailOnlyAfterAWrite) {
  using namespace access;  // NOLINT(*-using-namespace)
  const Table table(Variant::jdk);
  std::vector<Sighting> sightings{
      {calls_submit, 3}, {loads_ctl, 3}, {loads_ctl, 3}, {fails_to_swap_ctl, 3}};
  EXPECT_THAT(Follower(table).follow({.core = 1}, sightings), Optional(HasSubstr("Step 4 ")));
  const std::vector<Sighting> winner = first_submission();
  sightings.insert(sightings.end() - 1, winner.begin(), winner.end());
  EXPECT_EQ(Follower(table).follow({.core = 1}, sightings), std::nullopt);
}

/// The first task has run, and its worker has gone to wait.
std::vector<Sighting> first_task_done() {
  using namespace access;  // NOLINT(*-using-namespace)
  std::vector<Sighting> sightings = first_submission();
  for (const Access access : {loads_ctl, starts_task, ends_task, loads_ctl}) {
    sightings.push_back({access, 2});
  }
  return sightings;
}

TEST(Conformance, AWorkerMayNotKeepWakingWithNoCause) {
  const Table table(Variant::jdk);
  std::vector<Sighting> sightings = first_task_done();
  EXPECT_EQ(Follower(table).follow({.core = 1}, sightings), std::nullopt);
  sightings.insert(sightings.end(), 4, {access::loads_ctl, 2});
  EXPECT_THAT(Follower(table).follow({.core = 1}, sightings),
              Optional(HasSubstr("thread 2 loads")));
}

TEST(Conformance, NorMayItInAResizablePoolOnceTheSizesHaveSettled) {
  const Table table(Variant::jdk);
  const Parameters resizable{.core = 1, .resizable = true};
  std::vector<Sighting> sightings = first_task_done();
  sightings.insert(sightings.end(), 4, {access::loads_ctl, 2});
  EXPECT_EQ(Follower(table).follow(resizable, sightings), std::nullopt);
  for (Sighting& sighting : sightings) sighting.settled = {.core = 1};
  EXPECT_THAT(Follower(table).follow(resizable, sightings), Optional(HasSubstr("thread 2 loads")));
}

TEST(Conformance, SettledSizesAreTestedAsFixedOnesAre) {
  const Table table(Variant::jdk);
  const Parameters resizable{.core = 1, .resizable = true};
  std::vector<Sighting> sightings = first_submission();
  sightings[1].settled = {.core = 1};
  EXPECT_EQ(Follower(table).follow(resizable, sightings), std::nullopt);
  sightings[1].settled = {.core = 0};  // It would have queued the task.
  EXPECT_THAT(Follower(table).follow(resizable, sightings), Optional(HasSubstr("Step 3 ")));
}

}  // namespace
}  // namespace poolproof::proofs
