// The monitor's limits are the scenario's, whatever the pool says that it has read.
#include "pool/play/tests/history.hpp"

namespace poolproof::scenario {
namespace {

constexpr int boast = 99;  // A limit that would excuse anything.

TEST_F(MonitorTest, TheCountMayNotPassTheScenariosMax) {
  for (int added = 0; added < 3; ++added) add_worker(boast);
  EXPECT_EQ(violated(), Names{});
  add_worker(boast);
  EXPECT_EQ(violated(), Names{"worker-count"});
}

TEST_F(MonitorTest, ALoweredMaxBindsEveryCallThatBeginsAfterIt) {
  for (const bool overlaps : {true, false}) {
    make("");
    add_worker();
    add_worker();
    if (overlaps) begin("prestart");
    begin("set-max 2", owner);
    monitor().on_setting_written(actor(owner), Setting::max, 2);
    end("set-max 2", StepResult::done, owner);
    if (!overlaps) begin("prestart");
    add_worker(boast, client);
    EXPECT_EQ(violated(), overlaps ? Names{} : Names{"worker-count"});
  }
}

TEST_F(MonitorTest, ALoweredMaxBindsAWorkerFromTheNextRest) {
  for (const bool rests : {false, true}) {
    make("");
    add_worker();
    add_worker();
    begin("set-max 2");
    monitor().on_setting_written(actor(client), Setting::max, 2);
    end("set-max 2");
    if (rests) rest();
    add_worker(boast);
    EXPECT_EQ(violated(), rests ? Names{"worker-count"} : Names{});
  }
}

TEST_F(MonitorTest, AQueueFirstPoolPassesCoreForATaskOnlyIfTheQueueWasFull) {
  for (const bool threads_first : {false, true}) {
    for (const bool full : {false, true}) {
      make("queue = 1", threads_first ? Variant::tomcat : Variant::jdk);
      add_worker();
      if (full) queue(task_b);
      begin("submit a");
      add_worker(3, client);
      EXPECT_EQ(violated(), threads_first || full ? Names{} : Names{"worker-count"});
    }
  }
}

TEST_F(MonitorTest, AWorkerStartedForAQueuedTaskMayPassCore) {
  begin("submit a");
  note(Did::enqueue, task_a);
  add_worker();
  add_worker(3, client);
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, WhatAWorkerReadBeforeARestExcusesNoRetirement) {
  add_worker();
  monitor().on_setting_read(actor(worker), Setting::core, 0);
  EXPECT_EQ(rest(), Names{});
  remove_worker(Did::retire);
  EXPECT_EQ(violated(), Names{"core-floor"});
}

TEST_F(MonitorTest, AWorkerThatLeavesForNoOtherCauseHasRetired) {
  for (const bool throws : {false, true}) {
    make(throws ? "[tasks]\na = ['throw']" : "");
    add_worker();
    remove_worker(Did::release);
    EXPECT_EQ(violated(), throws ? Names{} : Names{"core-floor"});
  }
}

TEST_F(MonitorTest, ASettingChangesOnlyToWhatTheWritersCallAsksFor) {
  begin("set-core 3");
  monitor().on_setting_written(actor(client), Setting::core, 3);
  EXPECT_EQ(violated(), Names{});
  monitor().on_setting_written(actor(client), Setting::core, 0);
  EXPECT_EQ(violated(), Names{"size-limits"});
  monitor().on_setting_written(actor(client), Setting::max, 3);
  EXPECT_EQ(violated(), Names{"size-limits"});
  monitor().on_setting_written(actor(worker), Setting::core, 3);
  EXPECT_EQ(violated(), Names{"size-limits"});
}

TEST_F(MonitorTest, CoreTimeoutHasTakenEffectWhenItReturns) {
  call("core-timeout on");
  EXPECT_EQ(violated(), Names{"size-limits"});
  begin("core-timeout on");
  monitor().on_setting_written(actor(client), Setting::core_timeout, 1);
  end("core-timeout on");
  call("core-timeout on");
  EXPECT_EQ(violated(), Names{});
}

TEST_F(MonitorTest, ThePoolsSettingsAreTheScenarios) {
  EXPECT_EQ(rest({.settings = Settings{{1, 3}, false}}), Names{});
  EXPECT_EQ(rest({.settings = Settings{{1, 4}, false}}), Names{"size-limits"});
  EXPECT_EQ(rest({.settings = Settings{{1, 3}, true}}), Names{"size-limits"});
}

}  // namespace
}  // namespace poolproof::scenario
