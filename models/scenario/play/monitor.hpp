// Judges one execution by the properties of docs/properties.md. It is told what the player and the
// pool do, one thing at a time, and is shown the pool at each rest.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/detail/ctl.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/errors.hpp>
#include <poolproof/variant.hpp>

#include "scenario/play/ledger.hpp"
#include "scenario/play/plan.hpp"
#include "scenario/play/size_history.hpp"

namespace poolproof::scenario {

/// Facts taken from the pool's own fields and from the runtime, not from what the pool has said.
struct RestView {
  Mask queued = 0;
  std::int64_t submitted = 0;
  int live_workers = 0;
  Mask unready_futures = 0;
};

enum class Setting : std::uint8_t { core, max, core_timeout };

/// All that it remembers is in its own fields, which makes it part of the checker's state. So it
/// forgets whatever can no longer matter.
class Monitor {
 public:
  using Report = void (*)(std::string_view property, std::string_view message);

  static constexpr int most_threads = 32;

  Monitor(const Plan& plan, Variant variant, Report report);

  /// Whether a submission's verdict depends on the exact moment at which the call began.
  [[nodiscard]] bool times_submissions() const;

  /// Whether the scenario can change a Setting, so that their reads and writes must be told.
  [[nodiscard]] bool follows_settings() const { return !reads_.empty(); }

  // From the pool.
  void on_note(int thread, const detail::Note& note);
  void on_attached(detail::Ctl ctl);  ///< The pool is made. From now on each write of ctl is told.
  void on_ctl_written(detail::Ctl before, detail::Ctl after);
  void on_setting_written(Setting setting, int value);
  void on_setting_read(int thread, Setting setting, int value);

  // From the player.
  void on_step_begin(int thread, const PlannedStep& step);
  void on_step_end(int thread, const PlannedStep& step, StepResult result);
  void on_task_begin(std::size_t task, Runner runner);
  void on_task_end(std::size_t task);
  void on_task_settled(std::size_t task);  ///< It was handed back, or its before-hook threw.
  void on_terminated();
  void on_freed() { freed_ = true; }

  /// `asked` holds those of running_on_workers() whose tokens ask them to stop.
  void judge_stop_requests(Mask asked) const;
  void judge_assertion(const PlannedStep& step, const Stats& stats) const;
  void judge_rest(const RestView& view) const;

  /// At closing's last rest, with the clients that have not returned, by thread number.
  void judge_blocked(const RestView& view, Mask clients) const;

  [[nodiscard]] RunState state() const { return detail::state_of(ctl_); }
  [[nodiscard]] bool is_freed() const { return freed_; }
  [[nodiscard]] Mask running_on_workers() const { return on_workers_; }

 private:
  /// What a thread last read of each Setting.
  using Reads = std::array<int, 3>;

  [[nodiscard]] int count() const { return detail::count_of(ctl_); }
  [[nodiscard]] int full_width() const { return threads_first_ ? sizes_.max : sizes_.core; }
  [[nodiscard]] Reads initial_reads() const;
  [[nodiscard]] bool is_excused(const RestView& view) const;

  void on_retired(int thread);
  void on_left_queue(Mask task);
  void on_dropped(int thread, Mask task, DropReason reason);
  void on_submitted(Mask task, StepResult result);
  void widen_excuses();

  void judge_count(detail::Ctl ctl) const;
  void judge_rejection(Mask call, const char* what) const;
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
  detail::Ctl ctl_ = 0;
  int holders_ = 0;  ///< The count as the pool's notes have it.
  Sizes sizes_;
  SizeHistory size_history_;

  Mask submitting_ = 0;
  Mask accepted_ = 0;
  Mask refused_ = 0;  ///< Their submission threw a refusal or a thread-creation error.
  Mask queued_ = 0;
  Mask started_ = 0;
  Mask on_workers_ = 0;
  Mask on_callers_ = 0;
  Mask settled_ = 0;  ///< Ended, handed back, removed, cancelled or dropped.

  Mask may_stop_ = 0;   ///< A call that may ask them to stop has begun.
  Mask must_stop_ = 0;  ///< Such a call has taken effect and returned.

  /// Submissions in progress that have seen each excuse for a rejection.
  Mask saw_full_ = 0;
  Mask saw_max_ = 0;
  Mask saw_failure_ = 0;

  /// The tasks still queued that the latest worker to retire left behind, and the count it found.
  Mask left_behind_ = 0;
  int count_before_retirement_ = 0;

  std::vector<const PlannedStep*> doing_;  ///< By thread.
  std::vector<Reads> reads_;               ///< By thread, if the scenario changes a setting.
};

/// "1 worker", "2 workers"
std::string workers(int count);

}  // namespace poolproof::scenario
