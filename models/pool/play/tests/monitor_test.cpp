// Each clause of each property, shown a history that breaks it and a near one that does not.
#include "pool/play/tests/history.hpp"

namespace poolproof::scenario {
namespace {

TEST_F(MonitorTest, ATaskMustNotStartTwice) {
  run_a();
  hear(Cue::Kind::task_end, task_a);
  EXPECT_EQ(violated(), Names{});
  start(task_a, Runner::worker);
  EXPECT_EQ(violated(), Names{"at-most-once"});
}

TEST_F(MonitorTest, ATaskMustNotStartOnceHandedBackOrCancelledInTheQueue) {
  hear(Cue::Kind::handed_back, task_b);
  start(task_b, Runner::worker);
  EXPECT_EQ(violated(), Names{"at-most-once"});

  for (const bool in_the_queue : {true, false}) {
    make("");
    queue(task_a);
    if (in_the_queue) call("cancel a");
    note(Did::dequeue, task_a, worker);
    if (!in_the_queue) call("cancel a");
    start(task_a, Runner::worker);
    EXPECT_EQ(violated(), in_the_queue ? Names{"at-most-once"} : Names{});
  }
}

TEST_F(MonitorTest, ASubmissionThatThrowsExcludesAStartInEitherOrder) {
  begin("submit a");
  end("submit a", StepResult::no_thread);
  EXPECT_EQ(violated(), Names{});
  start(task_a, Runner::worker);
  EXPECT_EQ(violated(), Names{"at-most-once"});

  begin("submit b");
  start(task_b, Runner::worker);
  end("submit b", StepResult::no_thread);
  EXPECT_EQ(violated(), Names{"at-most-once"});
}

TEST_F(MonitorTest, AnAcceptedTaskMustBeSomewhere) {
  run_a();
  queue(task_b);
  EXPECT_EQ(rest({.queued = bit(task_b)}), Names{});
  note(Did::extract, task_b);
  EXPECT_EQ(rest(), Names{"no-lost-task"});
}

TEST_F(MonitorTest, AQueueWithNoWorkerIsExcusedOnlyByAFailedCreation) {
  queue(task_b);
  EXPECT_EQ(rest({.queued = bit(task_b)}), (Names{"no-lost-task", "no-stranding"}));
  advance(RunState::shutdown);
  EXPECT_EQ(rest({.queued = bit(task_b)}), (Names{"no-lost-task", "termination"}));
  monitor().on_note(actor(client), {Did::fail_thread});  // The pool's word is not enough.
  EXPECT_EQ(rest({.queued = bit(task_b)}), (Names{"no-lost-task", "termination"}));
  fail_a_thread();
  EXPECT_EQ(rest({.queued = bit(task_b)}), Names{});

  add_worker();
  EXPECT_EQ(rest({.queued = bit(task_b)}), (Names{"no-stranding", "termination"}));
}

TEST_F(MonitorTest, TheCountMustMatchItsHoldersItsLimitAndTheLiveThreads) {
  add_worker(1);
  EXPECT_EQ(rest(), Names{});
  monitor().judge_rest({.live_workers = 2});
  EXPECT_EQ(violated(), Names{"worker-count"});
  add_worker(1);
  EXPECT_EQ(violated(), Names{"worker-count"});
  monitor().on_note(actor(worker), {Did::release});
  EXPECT_EQ(violated(), Names{"worker-count"});
}

TEST_F(MonitorTest, TheRunStateOnlyAdvancesAndTerminatesThroughItsHook) {
  advance(RunState::stop);
  EXPECT_EQ(violated(), Names{});
  advance(RunState::shutdown);
  EXPECT_EQ(violated(), Names{"run-state"});
  advance(RunState::terminated);
  EXPECT_EQ(violated(), Names{"run-state"});
  hear(Cue::Kind::terminated);
  EXPECT_EQ(violated(), Names{});
  hear(Cue::Kind::terminated);
  EXPECT_EQ(violated(), Names{"run-state"});
}

TEST_F(MonitorTest, OnlyACallThatAsksForItShutsThePoolDownOrStopsIt) {
  write_state(RunState::shutdown, worker);
  EXPECT_EQ(violated(), Names{"run-state"});

  for (const std::string cause : {"shutdown", "shutdown-now"}) {
    make("");
    begin(cause);
    if (cause == "shutdown") write_state(RunState::shutdown, client);
    EXPECT_EQ(violated(), Names{});
    write_state(RunState::stop, client);
    EXPECT_EQ(violated(), cause == "shutdown" ? Names{"run-state"} : Names{});
  }
}

TEST_F(MonitorTest, TheTerminatedHookFollowsEveryTask) {
  run_a();
  hear(Cue::Kind::terminated);
  EXPECT_EQ(violated(), Names{"run-state"});
  start(task_b, Runner::worker);
  EXPECT_EQ(violated(), Names{"run-state"});
}

TEST_F(MonitorTest, FullWidthIsMaxOnlyForThreadsFirst) {
  run_a();
  queue(task_b);
  EXPECT_EQ(rest({.queued = bit(task_b)}), Names{});

  make("", Variant::tomcat);
  run_a();
  queue(task_b);
  EXPECT_EQ(rest({.queued = bit(task_b), .submitted = 2}), Names{"no-stranding"});
}

TEST_F(MonitorTest, AReplacementIsOwedOnlyToATaskQueuedBeforeTheRetirement) {
  for (const bool queued_first : {true, false}) {
    make("", Variant::tomcat);
    run_a();
    add_worker();
    if (queued_first) queue(task_b);
    remove_worker(Did::retire);
    if (!queued_first) queue(task_b);
    EXPECT_EQ(rest({.queued = bit(task_b), .submitted = 2}).contains("replacement-worker"),
              queued_first);
  }
}

TEST_F(MonitorTest, TheCoreFloorIsTheSizeThatTheWorkerRead) {
  add_worker();
  remove_worker(Did::retire);
  EXPECT_EQ(violated(), Names{"core-floor"});

  add_worker();
  monitor().on_setting_read(actor(worker), Setting::core, 0);
  remove_worker(Did::retire);
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, OverlappingSettersMayNotBothSucceed) {
  begin("set-core 3", 1);
  begin("set-max 2", 2);
  monitor().on_setting_written(actor(2), Setting::max, 2);
  monitor().on_setting_written(actor(1), Setting::core, 3);
  end("set-max 2", StepResult::done, 2);
  EXPECT_EQ(rest(), Names{});
  end("set-core 3", StepResult::done, 1);
  EXPECT_EQ(violated(), Names{"size-limits"});
  EXPECT_EQ(rest(), Names{"size-limits"});
}

TEST_F(MonitorTest, ASetterMayBeRefusedOnlyForACallThatOverlapsOrPrecedesIt) {
  begin("set-max 2", 2);
  begin("set-core 3", 1);
  end("set-core 3", StepResult::refused, 1);
  monitor().on_setting_written(actor(2), Setting::max, 2);
  end("set-max 2", StepResult::done, 2);
  EXPECT_EQ(violated(), Names{});

  make("");
  begin("set-core 3");
  end("set-core 3", StepResult::refused);
  EXPECT_EQ(violated(), Names{"size-limits"});
}

TEST_F(MonitorTest, AShutDownPoolMayWaitOnlyForARunningTask) {
  run_a();
  advance(RunState::shutdown);
  EXPECT_EQ(rest(), Names{});
  hear(Cue::Kind::task_end, task_a);
  EXPECT_EQ(rest(), Names{"termination"});
}

TEST_F(MonitorTest, AStopRequestNeedsACauseAndFollowsIt) {
  for (const std::string cause : {"cancel a", "shutdown-now"}) {
    make("");
    run_a();
    monitor().judge_stop_requests(bit(task_a));
    EXPECT_EQ(violated(), Names{"interrupts"});
    begin(cause);
    monitor().judge_stop_requests(0);
    monitor().judge_stop_requests(bit(task_a));
    EXPECT_EQ(violated(), Names{});
    end(cause);
    monitor().judge_stop_requests(0);
    EXPECT_EQ(violated(), Names{"interrupts"});
  }
}

TEST_F(MonitorTest, TheSubmittedCountIsJudgedBetweenSubmissions) {
  make("", Variant::tomcat);
  run_a();
  EXPECT_EQ(rest({.submitted = 1}), Names{});
  EXPECT_EQ(rest({.submitted = 2}), Names{"submitted-count"});
  begin("submit b");
  EXPECT_EQ(rest({.submitted = 2}), Names{});
}

TEST_F(MonitorTest, ARefusalNeedsBothAFullQueueAndMaxWorkers) {
  for (const int workers : {2, 3}) {
    for (const bool full : {false, true}) {
      make("queue = 1");
      if (full) queue(task_b);
      begin("submit a");
      for (int added = 0; added < workers; ++added) add_worker();
      remove_worker(Did::retire);
      end("submit a", StepResult::refused);
      EXPECT_EQ(violated(), full && workers == 3 ? Names{} : Names{"no-false-rejection"});
    }
  }
}

TEST_F(MonitorTest, TheFutureOfAnEndedTaskMustBeReady) {
  run_a();
  EXPECT_EQ(rest({.unready_futures = bit(task_a)}), Names{});
  hear(Cue::Kind::task_end, task_a);
  EXPECT_EQ(rest({.unready_futures = bit(task_a)}), Names{"futures-resolve"});
}

TEST_F(MonitorTest, AnAssertionReadsItsOwnField) {
  judge().judge_assertion(step("assert queued 1"), {.queued = 1});
  EXPECT_EQ(violated(), Names{});
  judge().judge_assertion(step("assert queued 1"), {.active = 1});
  EXPECT_EQ(violated(), Names{"assertion"});
}

TEST_F(MonitorTest, AFailedCreationExcusesAWaitForThePoolButNoOtherBlockedCall) {
  queue(task_b);
  begin("await-termination");
  monitor().judge_blocked({.queued = bit(task_b)}, bit(1));
  EXPECT_EQ(violated(), Names{"deadlock"});
  fail_a_thread();
  monitor().judge_blocked({.queued = bit(task_b)}, bit(1));
  EXPECT_EQ(violated(), Names{});
  begin("submit a", 2);
  monitor().judge_blocked({.queued = bit(task_b)}, bit(1) | bit(2));
  EXPECT_EQ(violated(), Names{"deadlock"});
}

TEST_F(MonitorTest, AWaiterThatSleepsThroughIdlenessIsADeadlockAtThatRest) {
  run_a();
  begin("await-idle");
  EXPECT_EQ(rest(), Names{});
  hear(Cue::Kind::task_end, task_a);
  EXPECT_EQ(rest(), Names{"deadlock"});
}

TEST_F(MonitorTest, AWaiterThatSleepsThroughTerminationIsADeadlockAtThatRest) {
  begin("await-termination");
  monitor().judge_rest({});
  EXPECT_EQ(violated(), Names{});
  hear(Cue::Kind::terminated);
  advance(RunState::terminated);
  monitor().judge_rest({});
  EXPECT_EQ(violated(), Names{"deadlock"});
}

}  // namespace
}  // namespace poolproof::scenario
