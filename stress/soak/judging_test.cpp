// What a soak makes of a drop, and of a wait's return.
#include <gtest/gtest.h>

#include "soak/accounts.hpp"
#include "soak/waits.hpp"

namespace poolproof::soak {
namespace {

using scenario::StepResult;
using scenario::Verb;

/// Whether task 0 may be dropped.
bool may_drop(Rejection policy, std::optional<std::size_t> submitting, DropReason reason) {
  Log log;
  Accounts accounts(2, policy, log);
  Accounts::on_submitting(submitting);
  accounts.on_dropped(0, reason);
  return !log.violations().contains("no-lost-task");
}

TEST(SoakAccounts, APolicyDropsOnlyTheTaskThatIsBeingSubmitted) {
  for (const DropReason reason : {DropReason::discarded, DropReason::shut_down}) {
    EXPECT_TRUE(may_drop(Rejection::discard, 0, reason));
    EXPECT_FALSE(may_drop(Rejection::discard, 1, reason));
    EXPECT_FALSE(may_drop(Rejection::discard, std::nullopt, reason));
    EXPECT_FALSE(may_drop(Rejection::abort, 0, reason));
    EXPECT_EQ(may_drop(Rejection::caller_runs, 0, reason), reason == DropReason::shut_down);
  }
}

TEST(SoakAccounts, OnlyAnotherTasksSubmissionEvictsAndOnlyUnderDiscardOldest) {
  EXPECT_TRUE(may_drop(Rejection::discard_oldest, 1, DropReason::evicted));
  EXPECT_FALSE(may_drop(Rejection::discard_oldest, std::nullopt, DropReason::evicted));
  EXPECT_FALSE(may_drop(Rejection::discard, 1, DropReason::evicted));
}

TEST(SoakWaits, EachWaitMustOutlastWhatItWaitsFor) {
  for (const Verb verb : {Verb::await_termination, Verb::await_idle, Verb::get}) {
    for (const bool outlasts : {true, false}) {
      Log log;
      Waits waits(log);
      const scenario::PlannedStep step{{.verb = verb}};
      waits.on_task_begin(0, scenario::Runner::worker);
      waits.on_step_begin(step);
      if (outlasts) waits.on_task_end(0);
      if (outlasts) waits.on_terminated();
      waits.on_step_end(step, StepResult::done);
      EXPECT_EQ(log.violations().contains("no-early-return"), !outlasts) << to_string(step);
    }
  }
}

}  // namespace
}  // namespace poolproof::soak
