// What only the inside of our pool shows. It is told what the player and the pool do, one thing at
// a time, and is shown the pool at each rest. It gives the judge the facts that the judge's clauses
// need, and has the clauses that no one outside could apply. The functions are by subject:
//
//   monitor.cpp        steps, tasks, waits and the run state
//   monitor_sizes.cpp  the count and the settings
//   monitor_queue.cpp  the queue's order, rejections and drops
//   monitor_rest.cpp   what is judged at rest
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <poolproof/detail/ctl.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/variant.hpp>

#include "pool/play/actor.hpp"
#include "pool/play/judge.hpp"
#include "pool/play/line.hpp"

namespace poolproof::scenario {

struct Settings {
  Sizes sizes;
  bool core_timeout = false;
};

/// Facts taken from the pool's own fields and from the runtime, not from what the pool has said.
struct RestView {
  Mask queued = 0;
  std::int64_t submitted = 0;
  int live_workers = 0;
  Mask unready_futures = 0;
  std::optional<Settings> settings;  ///< Until the pool's state is freed.
};

/// All that it remembers is in its own fields, which makes it part of the checker's state. So it
/// forgets whatever can no longer matter. What excuses the pool comes from the scenario: a limit, a
/// failed thread or a shutdown counts only if a step accounts for it.
class Monitor {
 public:
  Monitor(const Plan& plan, Variant variant, Judge& judge);

  /// Whether the scenario can change a Setting, so that their reads and writes must be told.
  [[nodiscard]] bool follows_settings() const { return follows_settings_; }

  // From the pool.
  void on_note(Actor actor, const detail::Note& note);
  void on_attached(detail::Ctl ctl);  ///< The pool is made. From now on each write of ctl is told.
  void on_ctl_written(Actor actor, detail::Ctl before, detail::Ctl after);
  void on_setting_written(Actor actor, Setting setting, int value);
  void on_setting_read(Actor actor, Setting setting, int value) const;

  void hear(Actor actor, const Cue& cue);

  /// `asked` holds those of the tasks on workers whose tokens ask them to stop.
  void judge_stop_requests(Mask asked) const;
  void judge_rest(const RestView& view) const;

  /// At closing's last rest, with the clients that have not returned, by thread number.
  void judge_blocked(const RestView& view, Mask clients) const;

  [[nodiscard]] RunState state() const { return detail::state_of(ctl_); }

 private:
  // From here on, a thread is its Actor's seat.
  static std::size_t slot(int thread) { return static_cast<std::size_t>(thread); }

  [[nodiscard]] int count() const { return detail::count_of(ctl_); }
  [[nodiscard]] bool is_in(int thread, Verb verb) const;
  [[nodiscard]] Mask submission_of(int thread) const;  ///< The task that it is giving, if any.
  [[nodiscard]] Mask cancelled_or_about_to_be() const;

  // monitor.cpp
  void on_step_begin(int thread, const PlannedStep& step);
  void on_step_end(int thread, const Cue& end);
  void on_submitted(std::size_t task, StepResult result);
  void settle(Mask task);
  void judge_cause(int thread) const;
  void meet_conditions();
  void on_waited(int thread, const Cue& end);
  [[nodiscard]] Mask unfinished() const;

  // monitor_sizes.cpp
  void on_reserved(int thread, std::int64_t limit_read);
  void on_released(Actor actor, detail::Did how);
  void on_retired(Actor actor);
  void on_no_thread();
  void on_rest();
  void on_sized(int thread, const PlannedStep& step, StepResult result);
  void judge_count(detail::Ctl ctl) const;
  void judge_settings(const Settings& found) const;

  // monitor_queue.cpp
  void on_enqueued(std::size_t task);
  void on_dequeued(std::size_t task);
  void on_extracted(int thread, std::size_t task);
  void on_left_queue(std::size_t task);
  void on_dropped(int thread, std::size_t task, DropReason reason);
  void widen_excuses();
  [[nodiscard]] bool may_drop(int thread, Mask task, DropReason reason) const;
  void judge_rejection(std::size_t task, const char* what) const;

  // monitor_rest.cpp
  [[nodiscard]] Rest rest_of(const RestView& view) const;
  void judge_tasks(const RestView& view, const Rest& rest) const;
  void judge_waiters(const RestView& view) const;
  void judge_replacement(const Rest& rest) const;
  void judge_workers(const RestView& view) const;

  const Plan& plan_;
  Judge& judge_;
  const Judge::Report& report_;
  const bool threads_first_;
  const bool follows_settings_;

  bool attached_ = false;
  bool freed_ = false;
  bool core_timeout_;
  int failures_due_ = 0;  ///< `fail-spawn` steps that no thread creation has met yet.
  detail::Ctl ctl_ = 0;
  int holders_ = 0;  ///< The count as the pool's notes have it.
  Sizes sizes_;
  Sizes ceiling_;  ///< The greatest that each size has been since the last rest.
  SizeHistory size_history_;
  Line line_;

  Mask submitting_ = 0;
  Mask extracted_ = 0;  ///< Taken out of the queue, not to be run, and not yet settled.
  Mask must_stop_ = 0;  ///< A call that asks them to stop has taken effect and returned.

  /// Submissions in progress that have seen each excuse for a rejection, or for growth.
  Mask saw_full_ = 0;
  Mask saw_max_ = 0;
  Mask saw_failure_ = 0;
  Mask saw_running_ = 0;  ///< Only under discard-oldest, as is the next.
  Mask saw_empty_ = 0;
  Mask was_queued_ = 0;  ///< Only in a queue-first pool.

  /// The tasks still queued that the latest worker to retire left behind, and the count it found.
  Mask left_behind_ = 0;
  int count_before_retirement_ = 0;

  // By thread.
  Mask overtaken_ = 0;  ///< A size has been lowered during its call.
  Mask unmet_ = 0;      ///< What its `await-idle` or `core-timeout` promises has not been true yet.
  std::vector<const PlannedStep*> doing_;
};

}  // namespace poolproof::scenario
