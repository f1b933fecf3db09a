// Each clause of each property, shown a history that breaks it and a near one that does not.
#include "scenario/play/monitor.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "scenario/format.hpp"

namespace poolproof::scenario {
namespace {

using detail::ctl_of;
using detail::Did;
using Names = std::set<std::string>;

Names reported;

constexpr std::size_t task_a = 0;
constexpr std::size_t task_b = 1;
constexpr int worker = 5;

class MonitorTest : public testing::Test {
 protected:
  MonitorTest() { make(""); }

  void make(const std::string& options, Variant variant = Variant::jdk) {
    plan_.emplace(parse("setup = ['assert queued 1']\n[pool]\ncore = 1\nmax = 3\n" + options +
                        "\n[threads]\nt = ['submit a', 'submit b', 'cancel a', 'shutdown-now', "
                        "'set-core 3', 'set-max 2', 'await-termination', 'fail-spawn']"));
    monitor_.emplace(*plan_, variant, [](std::string_view property, std::string_view) {
      reported.emplace(property);
    });
    monitor_->on_attached(ctl_ = 0);
    reported.clear();
  }

  static Names violated() { return std::exchange(reported, {}); }
  Monitor& monitor() { return *monitor_; }

  const PlannedStep& step(const std::string& text) {
    for (const Routine* routine : {&plan_->setup, plan_->threads.data()}) {
      for (const PlannedStep& candidate : routine->steps) {
        if (to_string(candidate) == text) return candidate;
      }
    }
    throw std::out_of_range(text);
  }

  void begin(const std::string& text, int thread = 1) {
    monitor().on_step_begin(thread, step(text));
  }
  void end(const std::string& text, StepResult result = StepResult::done, int thread = 1) {
    monitor().on_step_end(thread, step(text), result);
  }
  void note(Did what, std::size_t task, std::int64_t value = 0) {
    monitor().on_note(1, {what, tag_of(task), value});
  }
  void write_ctl(detail::Ctl ctl) { monitor().on_ctl_written(std::exchange(ctl_, ctl), ctl); }
  void advance(RunState state) { write_ctl(ctl_of(state, detail::count_of(ctl_))); }

  void add_worker(int limit = 3) {
    write_ctl(ctl_ + 1);
    monitor().on_note(1, {Did::reserve, 0, limit});
  }
  void remove_worker(Did how) {
    write_ctl(ctl_ - 1);
    monitor().on_note(worker, {how});
  }
  void run_a() {
    add_worker();
    begin("submit a");
    end("submit a");
    monitor().on_task_begin(task_a, Runner::worker);
  }
  void queue_b() {
    begin("submit b");
    note(Did::enqueue, task_b);
    end("submit b");
  }

  /// At rest with as many threads as ctl counts.
  Names rest(RestView view = {}) {
    view.live_workers = detail::count_of(ctl_);
    monitor().judge_rest(view);
    return violated();
  }

 private:
  std::optional<Plan> plan_;
  std::optional<Monitor> monitor_;
  detail::Ctl ctl_ = 0;
};

TEST_F(MonitorTest, ATaskMustNotStartTwice) {
  run_a();
  monitor().on_task_end(task_a);
  EXPECT_EQ(violated(), Names{});
  monitor().on_task_begin(task_a, Runner::worker);
  EXPECT_EQ(violated(), Names{"at-most-once"});
}

TEST_F(MonitorTest, ASubmissionThatThrowsExcludesAStartInEitherOrder) {
  begin("submit a");
  end("submit a", StepResult::no_thread);
  EXPECT_EQ(violated(), Names{});
  monitor().on_task_begin(task_a, Runner::worker);
  EXPECT_EQ(violated(), Names{"at-most-once"});

  begin("submit b");
  monitor().on_task_begin(task_b, Runner::worker);
  end("submit b", StepResult::no_thread);
  EXPECT_EQ(violated(), Names{"at-most-once"});
}

TEST_F(MonitorTest, AnAcceptedTaskMustBeSomewhere) {
  run_a();
  queue_b();
  EXPECT_EQ(rest({.queued = bit(task_b)}), Names{});
  EXPECT_EQ(rest(), Names{"no-lost-task"});
}

TEST_F(MonitorTest, OnlyThePolicyMayDropATask) {
  advance(RunState::shutdown);
  note(Did::drop, task_a, static_cast<int>(DropReason::shut_down));
  EXPECT_EQ(violated(), Names{"no-lost-task"});

  make("rejection = 'discard'");
  advance(RunState::shutdown);
  note(Did::drop, task_a, static_cast<int>(DropReason::shut_down));
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, AQueueWithNoWorkerIsExcusedOnlyByAFailedCreation) {
  queue_b();
  EXPECT_EQ(rest({.queued = bit(task_b)}), (Names{"no-lost-task", "no-stranding"}));
  advance(RunState::shutdown);
  EXPECT_EQ(rest({.queued = bit(task_b)}), (Names{"no-lost-task", "termination"}));
  monitor().on_note(1, {Did::fail_thread});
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
  monitor().on_note(worker, {Did::release});
  EXPECT_EQ(violated(), Names{"worker-count"});
}

TEST_F(MonitorTest, TheRunStateOnlyAdvancesAndTerminatesThroughItsHook) {
  advance(RunState::stop);
  EXPECT_EQ(violated(), Names{});
  advance(RunState::shutdown);
  EXPECT_EQ(violated(), Names{"run-state"});
  advance(RunState::terminated);
  EXPECT_EQ(violated(), Names{"run-state"});
  monitor().on_terminated();
  EXPECT_EQ(violated(), Names{});
  monitor().on_terminated();
  EXPECT_EQ(violated(), Names{"run-state"});
}

TEST_F(MonitorTest, TheTerminatedHookFollowsEveryTask) {
  run_a();
  monitor().on_terminated();
  EXPECT_EQ(violated(), Names{"run-state"});
  monitor().on_task_begin(task_b, Runner::worker);
  EXPECT_EQ(violated(), Names{"run-state"});
}

TEST_F(MonitorTest, FullWidthIsMaxOnlyForThreadsFirst) {
  run_a();
  queue_b();
  EXPECT_EQ(rest({.queued = bit(task_b)}), Names{});

  make("", Variant::tomcat);
  run_a();
  queue_b();
  EXPECT_EQ(rest({.queued = bit(task_b), .submitted = 2}), Names{"no-stranding"});
}

TEST_F(MonitorTest, AReplacementIsOwedOnlyToATaskQueuedBeforeTheRetirement) {
  for (const bool queued_first : {true, false}) {
    make("", Variant::tomcat);
    run_a();
    add_worker();
    if (queued_first) queue_b();
    remove_worker(Did::retire);
    if (!queued_first) queue_b();
    EXPECT_EQ(rest({.queued = bit(task_b), .submitted = 2}).contains("replacement-worker"),
              queued_first);
  }
}

TEST_F(MonitorTest, TheCoreFloorIsTheSizeThatTheWorkerRead) {
  add_worker();
  remove_worker(Did::retire);
  EXPECT_EQ(violated(), Names{"core-floor"});

  add_worker();
  monitor().on_setting_read(worker, Setting::core, 0);
  remove_worker(Did::retire);
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, OverlappingSettersMayNotBothSucceed) {
  begin("set-core 3", 1);
  begin("set-max 2", 2);
  monitor().on_setting_written(Setting::max, 2);
  monitor().on_setting_written(Setting::core, 3);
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
  monitor().on_setting_written(Setting::max, 2);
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
  monitor().on_task_end(task_a);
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
      if (full) queue_b();
      begin("submit a");
      for (int added = 0; added < workers; ++added) add_worker();
      remove_worker(Did::release);
      end("submit a", StepResult::refused);
      EXPECT_EQ(violated(), full && workers == 3 ? Names{} : Names{"no-false-rejection"});
    }
  }
}

TEST_F(MonitorTest, TheFutureOfAnEndedTaskMustBeReady) {
  run_a();
  EXPECT_EQ(rest({.unready_futures = bit(task_a)}), Names{});
  monitor().on_task_end(task_a);
  EXPECT_EQ(rest({.unready_futures = bit(task_a)}), Names{"futures-resolve"});
}

TEST_F(MonitorTest, AnAssertionReadsItsOwnField) {
  monitor().judge_assertion(step("assert queued 1"), {.queued = 1});
  EXPECT_EQ(violated(), Names{});
  monitor().judge_assertion(step("assert queued 1"), {.active = 1});
  EXPECT_EQ(violated(), Names{"assertion"});
}

TEST_F(MonitorTest, AFailedCreationExcusesAWaitForThePoolButNoOtherBlockedCall) {
  queue_b();
  begin("await-termination");
  monitor().judge_blocked({.queued = bit(task_b)}, bit(1));
  EXPECT_EQ(violated(), Names{"deadlock"});
  monitor().on_note(2, {Did::fail_thread});
  monitor().judge_blocked({.queued = bit(task_b)}, bit(1));
  EXPECT_EQ(violated(), Names{});
  begin("submit a", 2);
  monitor().judge_blocked({.queued = bit(task_b)}, bit(1) | bit(2));
  EXPECT_EQ(violated(), Names{"deadlock"});
}

TEST_F(MonitorTest, AWaiterThatSleepsThroughTerminationIsADeadlockAtThatRest) {
  begin("await-termination");
  monitor().judge_rest({});
  EXPECT_EQ(violated(), Names{});
  monitor().on_terminated();
  advance(RunState::terminated);
  monitor().judge_rest({});
  EXPECT_EQ(violated(), Names{"deadlock"});
}

}  // namespace
}  // namespace poolproof::scenario
