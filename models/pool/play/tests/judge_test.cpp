// What the judge makes of things with no monitor to help it, as in a soak or on a black box.
#include "pool/play/tests/history.hpp"
#include "pool/play/witness.hpp"

namespace poolproof::scenario {
namespace {

class JudgeTest : public testing::Test {
 protected:
  Names violated() { return std::exchange(reported_, {}); }

  /// Whether task 0 may be dropped.
  bool may_drop(Rejection policy, std::optional<std::size_t> submitting, DropReason reason) {
    Judge(2, policy, report).on_dropped(0, reason, submitting);
    return !violated().contains("no-lost-task");
  }

  const Plan plan{parse("[pool]\ncore = 1\nmax = 1\n[threads]\nt = ['submit a']")};
  const Judge::Report report = [this](std::string_view property, std::string_view) {
    reported_.emplace(property);
  };

 private:
  Names reported_;
};

TEST_F(JudgeTest, APolicyDropsOnlyTheTaskThatIsBeingSubmitted) {
  for (const DropReason reason : {DropReason::discarded, DropReason::shut_down}) {
    EXPECT_TRUE(may_drop(Rejection::discard, 0, reason));
    EXPECT_FALSE(may_drop(Rejection::discard, 1, reason));
    EXPECT_FALSE(may_drop(Rejection::discard, std::nullopt, reason));
    EXPECT_FALSE(may_drop(Rejection::abort, 0, reason));
    EXPECT_EQ(may_drop(Rejection::caller_runs, 0, reason), reason == DropReason::shut_down);
  }
}

TEST_F(JudgeTest, OnlyAnotherTasksSubmissionEvictsAndOnlyUnderDiscardOldest) {
  EXPECT_TRUE(may_drop(Rejection::discard_oldest, 1, DropReason::evicted));
  EXPECT_FALSE(may_drop(Rejection::discard_oldest, std::nullopt, DropReason::evicted));
  EXPECT_FALSE(may_drop(Rejection::discard, 1, DropReason::evicted));
}

TEST_F(JudgeTest, EachWaitMustOutlastWhatItWaitsFor) {
  for (const Verb verb : {Verb::await_termination, Verb::await_idle, Verb::get}) {
    for (const bool outlasts : {true, false}) {
      Witness witness(plan, Subject::our_pool, report);
      const PlannedStep step{{.verb = verb}};
      witness.hear({Cue::Kind::task_begin});
      witness.hear({Cue::Kind::step_begin, &step});
      if (outlasts) witness.hear({Cue::Kind::task_end});
      if (outlasts) witness.hear({Cue::Kind::terminated});
      witness.hear({Cue::Kind::step_end, &step});
      EXPECT_EQ(violated(), outlasts ? Names{} : Names{"no-early-return"}) << to_string(step);
    }
  }
}

TEST_F(JudgeTest, EachOfManyTasksMeetsExactlyOneFate) {
  constexpr std::size_t task = 999;
  Judge judge(task + 1, Rejection::abort, report);
  judge.record(task, fact::accepted);
  for (const Names& expected : {Names{"no-lost-task"}, Names{}, Names{"at-most-once"}}) {
    judge.judge_fates();
    EXPECT_EQ(violated(), expected);
    judge.record(task, fact::let_go);
  }
}

TEST_F(JudgeTest, ABlackBoxLosesATaskThatItAcceptsBeforeOrAfterItIsJoined) {
  for (const bool before : {true, false}) {
    Judge judge(plan, Subject::black_box, report);
    if (!before) judge.hear({Cue::Kind::terminated});
    judge.hear({Cue::Kind::step_end, plan.threads[0].steps.data()});
    if (before) judge.hear({Cue::Kind::terminated});
    EXPECT_EQ(violated(), Names{"no-lost-task"});
  }
}

}  // namespace
}  // namespace poolproof::scenario
