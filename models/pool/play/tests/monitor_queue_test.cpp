// The queue's order, and each reason for a drop.
#include "pool/play/tests/history.hpp"

namespace poolproof::scenario {
namespace {

TEST_F(MonitorTest, AWorkerTakesTheOldestTaskThatIsLeft) {
  for (const std::size_t taken : {task_b, task_c}) {
    make("");
    for (const std::size_t task : {task_a, task_b, task_c}) queue(task);
    note(Did::extract, task_a);
    note(Did::dequeue, taken, worker);
    EXPECT_EQ(violated(), taken == task_b ? Names{} : Names{"queue-order"});
  }
}

TEST_F(MonitorTest, AWorkerTakesTheOldestOfTheHighestPriority) {
  for (const std::size_t taken : {task_a, task_b, task_c}) {
    make("order = 'priority'\n[tasks]\nb = ['priority 1']\nc = ['priority 1']");
    for (const std::size_t task : {task_a, task_b, task_c}) queue(task);
    note(Did::dequeue, taken, worker);
    EXPECT_EQ(violated(), taken == task_b ? Names{} : Names{"queue-order"});
  }
}

TEST_F(MonitorTest, AQueueHasACapacityAndAHandOffHasNoOrder) {
  make("queue = 1");
  queue(task_a);
  EXPECT_EQ(violated(), Names{});
  queue(task_b);
  EXPECT_EQ(violated(), Names{"queue-order"});

  make("queue = 0");
  queue(task_a);
  queue(task_b);
  note(Did::dequeue, task_b, worker);
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, AtRestTheQueueHoldsWhatWentIn) {
  run_a();
  queue(task_b);
  EXPECT_EQ(rest({.queued = bit(task_b)}), Names{});
  EXPECT_EQ(rest({.queued = bit(task_b) | bit(task_c)}), Names{"queue-order"});
}

TEST_F(MonitorTest, APolicyDropsOnlyTheTaskThatIsBeingSubmitted) {
  for (const DropReason reason : {DropReason::shut_down, DropReason::discarded}) {
    make("rejection = 'discard'");
    queue(task_b);
    queue(task_c);
    advance(RunState::shutdown);
    drop(task_c, reason);
    EXPECT_EQ(violated(), Names{"no-lost-task"});
    begin("submit a");
    drop(task_b, reason);
    EXPECT_EQ(violated(), Names{"no-lost-task"});
    drop(task_a, reason);
    EXPECT_EQ(violated(), Names{});

    make("rejection = 'abort'");
    advance(RunState::shutdown);
    begin("submit a");
    drop(task_a, reason);
    EXPECT_EQ(violated(), Names{"no-lost-task"});
  }
}

/// A full pool, with `b` and then `c` queued.
class Eviction : public MonitorTest {
 protected:
  void fill(const std::string& policy) {
    make("queue = 2\nrejection = '" + policy + "'");
    for (int added = 0; added < 3; ++added) add_worker();
    queue(task_b);
    queue(task_c);
  }
  Names evict(std::size_t task) {
    note(Did::extract, task);
    drop(task, DropReason::evicted);
    return violated();
  }
};

TEST_F(Eviction, TakesOnlyTheHeadAndOnlyUnderDiscardOldest) {
  for (const std::string policy : {"discard-oldest", "discard"}) {
    for (const std::size_t task : {task_b, task_c}) {
      fill(policy);
      begin("submit a");
      EXPECT_EQ(evict(task),
                policy == "discard-oldest" && task == task_b ? Names{} : Names{"no-lost-task"});
    }
  }
}

TEST_F(Eviction, NeedsASubmissionThatBeganBeforeTheShutdown) {
  for (const bool in_time : {true, false}) {
    fill("discard-oldest");
    if (in_time) begin("submit a");
    advance(RunState::shutdown);
    if (!in_time) begin("submit a");
    EXPECT_EQ(evict(task_b), in_time ? Names{} : Names{"no-lost-task"});
  }
}

TEST_F(Eviction, IsGivenUpOnlyIfThereWasNothingToEvict) {
  for (const bool emptied : {true, false}) {
    fill("discard-oldest");
    begin("submit a");
    note(Did::dequeue, task_b, worker);
    if (emptied) note(Did::dequeue, task_c, worker);
    drop(task_a, DropReason::discarded);
    EXPECT_EQ(violated(), emptied ? Names{} : Names{"no-lost-task"});
  }
}

TEST_F(MonitorTest, APurgeDropsOnlyCancelledTasks) {
  call("cancel a");
  call("shutdown-now");
  drop(task_a, DropReason::cancelled);
  EXPECT_EQ(violated(), Names{"no-lost-task"});
  begin("purge");
  drop(task_a, DropReason::cancelled);
  EXPECT_EQ(violated(), Names{});
  drop(task_b, DropReason::cancelled);
  EXPECT_EQ(violated(), Names{"no-lost-task"});
}

TEST_F(MonitorTest, ARemovalDropsOnlyItsOwnTask) {
  begin("remove a");
  drop(task_a, DropReason::removed);
  EXPECT_EQ(violated(), Names{});
  drop(task_b, DropReason::removed);
  EXPECT_EQ(violated(), Names{"no-lost-task"});
}

TEST_F(MonitorTest, OnlyTheDestructorAbandonsATaskAndOnlyAfterAFailedCreation) {
  for (const std::string cause : {"destroy", "shutdown"}) {
    for (const bool failed : {true, false}) {
      make("");
      if (failed) fail_a_thread();
      begin(cause);
      drop(task_a, DropReason::abandoned);
      EXPECT_EQ(violated(), failed && cause == "destroy" ? Names{} : Names{"no-lost-task"});
    }
  }
}

}  // namespace
}  // namespace poolproof::scenario
