// Judges one execution by the properties of docs/properties.md. It is told what the player and the
// pool do, one thing at a time, and is shown the pool at each rest. The functions are by subject:
//
//   monitor.cpp        steps, tasks and the run state
//   monitor_sizes.cpp  the count and the settings
//   monitor_queue.cpp  the queue's order, rejections and drops
//   monitor_waits.cpp  calls that wait
//   monitor_rest.cpp   what is judged at rest
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/detail/ctl.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/errors.hpp>
#include <poolproof/variant.hpp>

#include "pool/play/ledger.hpp"
#include "pool/play/line.hpp"
#include "pool/play/plan.hpp"
#include "pool/play/size_history.hpp"

namespace poolproof::scenario {

enum class Setting : std::uint8_t { core, max, core_timeout };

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
  using Report = void (*)(std::string_view property, std::string_view message);

  static constexpr int most_threads = 32;

  Monitor(const Plan& plan, Variant variant, Report report);

  /// Whether a submission's verdict depends on the exact moment at which the call began.
  [[nodiscard]] bool times_submissions() const;

  /// Whether a verdict depends on the order of that event and other threads', for a reason that
  /// only some scenarios have.
  [[nodiscard]] bool minds_begin(const PlannedStep& step) const;
  [[nodiscard]] bool minds_end(const PlannedStep& step) const;
  [[nodiscard]] bool minds_settling() const;

  /// Whether the scenario can change a Setting, so that their reads and writes must be told.
  [[nodiscard]] bool follows_settings() const { return !reads_.empty(); }

  // From the pool.
  void on_note(int thread, const detail::Note& note);
  void on_attached(detail::Ctl ctl);  ///< The pool is made. From now on each write of ctl is told.
  void on_ctl_written(int thread, detail::Ctl before, detail::Ctl after);
  void on_setting_written(int thread, Setting setting, int value);
  void on_setting_read(int thread, Setting setting, int value);

  // From the player.
  void on_step_begin(int thread, const PlannedStep& step);
  void on_step_end(int thread, const PlannedStep& step, StepResult result);
  void on_task_begin(std::size_t task, Runner runner);
  void on_task_end(std::size_t task);
  void on_task_settled(std::size_t task);  ///< It was handed back, or its before-hook threw.
  void on_terminated();
  void on_freed() { freed_ = true; }

  /// No thread is between reading a setting and acting on it, so older values excuse nothing more.
  void on_rest();

  /// `asked` holds those of running_on_workers() whose tokens ask them to stop.
  void judge_stop_requests(Mask asked) const;
  void judge_assertion(const PlannedStep& step, const Stats& stats) const;
  void judge_rest(const RestView& view) const;

  /// At closing's last rest, with the clients that have not returned, by thread number.
  void judge_blocked(const RestView& view, Mask clients) const;

  [[nodiscard]] RunState state() const { return detail::state_of(ctl_); }
  [[nodiscard]] bool is_freed() const { return freed_; }
  [[nodiscard]] Mask running_on_workers() const { return on_workers_; }
  [[nodiscard]] Mask neither_run_nor_cancelled() const { return ~(started_ | cancelled_); }

 private:
  /// What a thread last read of each Setting, or `unread`.
  using Reads = std::array<int, 3>;
  static constexpr int unread = -1;
  static constexpr Reads no_reads{unread, unread, unread};

  static std::size_t slot(int thread) { return static_cast<std::size_t>(thread); }
  static bool is_sizing(Verb verb);
  static bool may_add_worker(Verb verb);

  [[nodiscard]] int count() const { return detail::count_of(ctl_); }
  [[nodiscard]] int full_width() const { return threads_first_ ? sizes_.max : sizes_.core; }
  [[nodiscard]] bool is_in(int thread, Verb verb) const;
  [[nodiscard]] Mask submission_of(int thread) const;  ///< The task that it is giving, if any.
  [[nodiscard]] Mask cancelled_or_about_to_be() const;

  // monitor.cpp
  void on_submitted(Mask task, StepResult result);
  void settle(Mask task);
  void judge_cause(int thread) const;

  // monitor_sizes.cpp
  void on_reserved(int thread, std::int64_t limit_read);
  void on_released(int thread, detail::Did how);
  void on_retired(int thread);
  void on_no_thread();
  void on_sized(int thread, const PlannedStep& step, StepResult result);
  void judge_count(detail::Ctl ctl) const;
  void judge_settings(const Settings& found) const;

  // monitor_queue.cpp
  void on_enqueued(std::size_t task);
  void on_dequeued(std::size_t task);
  void on_extracted(int thread, std::size_t task);
  void on_left_queue(std::size_t task);
  void on_dropped(int thread, Mask task, DropReason reason);
  void widen_excuses();
  [[nodiscard]] bool may_drop(int thread, Mask task, DropReason reason) const;
  void judge_rejection(Mask call, const char* what) const;

  // monitor_waits.cpp
  void meet_conditions();
  void on_waited(int thread, const PlannedStep& step, StepResult result);
  [[nodiscard]] Mask unfinished() const;
  void judge_get(const PlannedStep& step, StepResult result) const;

  // monitor_rest.cpp
  [[nodiscard]] bool is_excused(const RestView& view) const;
  void judge_tasks(const RestView& view) const;
  void judge_waiters(const RestView& view) const;
  void judge_queue(const RestView& view) const;
  void judge_workers(const RestView& view) const;

  const Plan& plan_;
  const Report report_;
  const bool threads_first_;

  bool attached_ = false;
  bool freed_ = false;
  bool hook_ran_ = false;
  bool creation_failed_ = false;
  bool core_timeout_;
  int failures_due_ = 0;  ///< `fail-spawn` steps that no thread creation has met yet.
  detail::Ctl ctl_ = 0;
  int holders_ = 0;  ///< The count as the pool's notes have it.
  Sizes sizes_;
  Sizes ceiling_;  ///< The greatest that each size has been since the last rest.
  SizeHistory size_history_;
  Line line_;

  Mask submitting_ = 0;
  Mask accepted_ = 0;
  Mask refused_ = 0;  ///< Their submission threw a refusal or a thread-creation error.
  Mask started_ = 0;
  Mask on_workers_ = 0;
  Mask on_callers_ = 0;
  Mask extracted_ = 0;  ///< Taken out of the queue, not to be run, and not yet settled.
  Mask settled_ = 0;    ///< Ended, handed back, removed, cancelled or dropped.
  Mask cancelled_ = 0;  ///< A `cancel` of them has returned true.
  Mask barred_ = 0;     ///< They were still queued at that return.

  Mask may_stop_ = 0;   ///< A call that may ask them to stop has begun.
  Mask must_stop_ = 0;  ///< Such a call has taken effect and returned.

  /// Submissions in progress that have seen each excuse for a rejection, or for growth.
  Mask saw_full_ = 0;
  Mask saw_max_ = 0;
  Mask saw_failure_ = 0;
  Mask saw_running_ = 0;  ///< Only under discard-oldest, as is the next.
  Mask saw_empty_ = 0;
  Mask was_queued_ = 0;

  /// The tasks still queued that the latest worker to retire left behind, and the count it found.
  Mask left_behind_ = 0;
  int count_before_retirement_ = 0;

  // By thread.
  Mask overtaken_ = 0;  ///< A size has been lowered during its call.
  Mask unmet_ = 0;      ///< What its `await-idle` or `core-timeout` promises has not been true yet.
  std::vector<const PlannedStep*> doing_;
  std::vector<Reads> reads_;  ///< If the scenario changes a setting.
};

/// "1 worker", "2 workers"
std::string workers(int count);

}  // namespace poolproof::scenario
