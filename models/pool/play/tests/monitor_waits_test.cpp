// No wait returns before what it waits for, or misreports it.
#include "pool/play/tests/history.hpp"

namespace poolproof::scenario {
namespace {

Names early() { return {"no-early-return"}; }

TEST_F(MonitorTest, AwaitTerminationReturnsOnlyOnceTerminated) {
  call("await-termination");
  EXPECT_EQ(violated(), early());
  for (const RunState state : {RunState::shutdown, RunState::stop, RunState::tidying}) {
    advance(state);
    call("await-termination");
    EXPECT_EQ(violated(), early()) << to_string(state);
  }
  hear(Cue::Kind::terminated);
  advance(RunState::terminated);
  call("await-termination");
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, AWaitWithNoTimeLimitNeverGivesUp) {
  hear(Cue::Kind::terminated);
  advance(RunState::shutdown);
  advance(RunState::terminated);
  for (const std::string wait : {"await-termination", "await-idle"}) {
    call(wait, StepResult::done);
    EXPECT_EQ(violated(), Names{});
    call(wait, StepResult::no_effect);
    EXPECT_EQ(violated(), early());
  }
}

TEST_F(MonitorTest, ATaskKeepsThePoolBusyFromTheQueueToItsEnd) {
  const auto await_idle = [&] {
    call("await-idle");
    return violated();
  };
  queue(task_a);
  EXPECT_EQ(await_idle(), early());
  note(Did::dequeue, task_a, worker);
  EXPECT_EQ(await_idle(), early());
  start(task_a, Runner::worker);
  EXPECT_EQ(await_idle(), early());
  hear(Cue::Kind::task_end, task_a);
  EXPECT_EQ(await_idle(), Names{});
}

TEST_F(MonitorTest, AnyIdleMomentOfTheCallWillDo) {
  for (const bool gap : {true, false}) {
    make("");
    run_a();
    begin("await-idle");
    if (!gap) queue(task_b);
    hear(Cue::Kind::task_end, task_a);
    if (gap) queue(task_b);
    end("await-idle");
    EXPECT_EQ(violated(), gap ? Names{} : early());
  }
}

TEST_F(MonitorTest, ATaskThatIsBeingRemovedOrCancelledKeepsNoWorkerBusy) {
  for (const std::string cause : {"remove a", "cancel a"}) {
    make("");
    queue(task_a);
    begin(cause, owner);
    call("await-idle");
    EXPECT_EQ(violated(), early());
    note(cause == "remove a" ? Did::extract : Did::dequeue, task_a, owner);
    call("await-idle");
    EXPECT_EQ(violated(), Names{});
  }
}

TEST_F(MonitorTest, GetReturnsOnlyAfterTheTaskAndWithItsOutcome) {
  for (const bool throws : {false, true}) {
    const StepResult right = throws ? StepResult::threw : StepResult::done;
    make(throws ? "[tasks]\na = ['throw']" : "");
    call("get a", right);
    EXPECT_EQ(violated(), early());
    run_a();
    call("get a", right);
    EXPECT_EQ(violated(), early());
    hear(Cue::Kind::task_end, task_a);
    for (const StepResult result : {StepResult::done, StepResult::threw, StepResult::dropped}) {
      call("get a", result);
      EXPECT_EQ(violated(), result == right ? Names{} : early());
    }
  }
}

TEST_F(MonitorTest, GetSaysDroppedOfACancelledTaskAndNotOfAQueuedOne) {
  queue(task_a);
  call("get a", StepResult::dropped);
  EXPECT_EQ(violated(), early());
  note(Did::dequeue, task_a, worker);
  start(task_a, Runner::worker);
  call("cancel a");
  hear(Cue::Kind::task_end, task_a);
  call("get a", StepResult::dropped);
  EXPECT_EQ(violated(), Names{});
  call("get a", StepResult::done);
  EXPECT_EQ(violated(), early());
}

}  // namespace
}  // namespace poolproof::scenario
