// A fixture that tells a monitor a made-up history, and says which properties it found broken.
#pragma once

#include <gtest/gtest.h>
#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "pool/play/monitor.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {

using detail::Did;
using Names = std::set<std::string>;

inline constexpr std::size_t task_a = 0;
inline constexpr std::size_t task_b = 1;
inline constexpr std::size_t task_c = 2;

/// Threads. Steps and notes are the client's, unless a test says otherwise.
inline constexpr int client = 1;
inline constexpr int other_client = 2;
inline constexpr int owner = 3;
inline constexpr int worker = 5;

class MonitorTest : public testing::Test {
 protected:
  MonitorTest() { make(""); }

  /// Starts again, with core 1 and max 3. `options` go under [pool], and may add other tables.
  void make(const std::string& options, Variant variant = Variant::jdk) {
    plan_.emplace(parse("setup = ['assert queued 1']\n[pool]\ncore = 1\nmax = 3\n" + options + R"(
        [threads]
        t = ['submit a', 'submit b', 'submit c', 'get a', 'cancel a', 'remove a', 'purge',
             'shutdown', 'shutdown-now', 'destroy', 'set-core 0', 'set-core 3', 'set-max 2',
             'core-timeout on', 'prestart', 'await-termination', 'await-idle'])"));
    const auto report = [](std::string_view property, std::string_view) {
      reported_.emplace(property);
    };
    judge_.emplace(*plan_, Subject::our_pool, report);
    monitor_.emplace(*plan_, variant, *judge_);
    monitor_->on_attached(ctl_ = 0);
    reported_.clear();
    notes_ = {};
  }

  /// Since the last call.
  static Names violated() { return std::exchange(reported_, {}); }
  Judge& judge() { return *judge_; }
  Monitor& monitor() { return *monitor_; }

  /// A worker has no number.
  Actor actor(int thread) { return {thread == worker ? -1 : thread, notes_.at(thread)}; }

  const PlannedStep& step(const std::string& text) {
    for (const Routine* routine : {&plan_->setup, plan_->threads.data()}) {
      for (const PlannedStep& candidate : routine->steps) {
        if (to_string(candidate) == text) return candidate;
      }
    }
    throw std::out_of_range(text);
  }

  void begin(const std::string& text, int thread = client) {
    monitor().hear(actor(thread), {Cue::Kind::step_begin, &step(text)});
  }
  void end(const std::string& text, StepResult result = StepResult::done, int thread = client) {
    monitor().hear(actor(thread), {Cue::Kind::step_end, &step(text), result});
  }
  void call(const std::string& text, StepResult result = StepResult::done, int thread = client) {
    begin(text, thread);
    end(text, result, thread);
  }
  void hear(Cue::Kind kind, std::size_t task = 0) {
    monitor().hear(actor(worker), {.kind = kind, .task = task});
  }
  void start(std::size_t task, Runner runner) {
    monitor().hear(actor(worker), {.kind = Cue::Kind::task_begin, .task = task, .runner = runner});
  }
  void note(Did what, std::size_t task, int thread = client) {
    monitor().on_note(actor(thread), {what, tag_of(task)});
  }
  void drop(std::size_t task, DropReason reason) {
    monitor().on_note(actor(client), {Did::drop, tag_of(task), static_cast<int>(reason)});
  }
  void write_state(RunState state, int thread) {
    write_ctl(detail::ctl_of(state, detail::count_of(ctl_)), thread);
  }

  /// Inside a call that may do so, and that asks no task to stop.
  void advance(RunState state) {
    begin("destroy", owner);
    write_state(state, owner);
    end("destroy", StepResult::done, owner);
  }

  void fail_a_thread() {
    const PlannedStep failure{{.verb = Verb::fail_spawn}};
    monitor().hear(actor(owner), {Cue::Kind::step_begin, &failure});
    monitor().hear(actor(owner), {Cue::Kind::step_end, &failure});
    monitor().on_note(actor(owner), {Did::fail_thread});
  }

  /// `limit` is what the pool says that the thread has read.
  void add_worker(int limit = 3, int thread = worker) {
    notes_[worker] = {};  // It is a new thread.
    write_ctl(ctl_ + 1, thread);
    monitor().on_note(actor(thread), {Did::reserve, 0, limit});
  }
  void remove_worker(Did how) {
    write_ctl(ctl_ - 1, worker);
    monitor().on_note(actor(worker), {how});
  }
  void run_a() {
    add_worker();
    call("submit a");
    start(task_a, Runner::worker);
  }
  void queue(std::size_t task) {
    const std::string text = "submit " + plan_->tasks.at(task).name;
    begin(text, other_client);
    note(Did::enqueue, task, other_client);
    end(text, StepResult::done, other_client);
  }

  /// At rest with as many threads as ctl counts.
  Names rest(RestView view = {}) {
    view.live_workers = detail::count_of(ctl_);
    monitor().judge_rest(view);
    std::ranges::for_each(notes_, Actor::forget_reads_in);
    hear(Cue::Kind::rest);
    return violated();
  }

 private:
  void write_ctl(detail::Ctl ctl, int thread) {
    monitor().on_ctl_written(actor(thread), std::exchange(ctl_, ctl), ctl);
  }

  static inline Names reported_;
  std::optional<Plan> plan_;
  std::optional<Judge> judge_;
  std::optional<Monitor> monitor_;
  std::array<ThreadNotes, worker + 1> notes_{};
  detail::Ctl ctl_ = 0;
};

}  // namespace poolproof::scenario
