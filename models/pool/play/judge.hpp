// The properties of docs/properties.md, as far as they can be judged from outside a pool. The
// checker, the adapter and the soak all use these definitions. Monitor adds what the inside shows.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/errors.hpp>

#include "pool/play/cue.hpp"
#include "pool/play/size_history.hpp"

namespace poolproof::scenario {

enum class Subject : std::uint8_t { our_pool, black_box };

/// What is known of a task, as a set of these.
using Facts = unsigned;
namespace fact {
inline constexpr Facts accepted = 1U << 0U;
inline constexpr Facts refused = 1U << 1U;  ///< Or its submission threw a thread-creation error.
inline constexpr Facts started = 1U << 2U;
inline constexpr Facts on_worker = 1U << 3U;  ///< Only while it runs, as is the next.
inline constexpr Facts on_caller = 1U << 4U;
inline constexpr Facts ended = 1U << 5U;
inline constexpr Facts let_go = 1U << 6U;     ///< Handed back, dropped, or its before-hook threw.
inline constexpr Facts cancelled = 1U << 7U;  ///< A `cancel` of it has returned true.
inline constexpr Facts barred = 1U << 8U;     ///< It was still queued at that return.
inline constexpr Facts may_stop = 1U << 9U;   ///< A `cancel` of it has begun.
inline constexpr Facts two_fates = 1U << 10U;

inline constexpr Facts running = on_worker | on_caller;
inline constexpr Facts fate = started | refused | let_go;
inline constexpr Facts settled = ended | let_go | cancelled;
}  // namespace fact

/// A pool at rest.
struct Rest {
  RunState state = RunState::running;
  Sizes sizes;
  bool threads_first = false;
  std::int64_t count = 0;
  std::int64_t alive = 0;   ///< Workers.
  std::int64_t active = 0;  ///< Those of them that have a task.
  std::int64_t queued = 0;
  Mask queued_tasks = 0;                  ///< If it is known which they are.
  bool freed_with_tasks = false;          ///< The pool's state has gone, and its queue with it.
  bool in_setter = false;                 ///< Some thread is.
  std::optional<std::int64_t> submitted;  ///< Unless a submission is in progress.

  [[nodiscard]] int full_width() const { return threads_first ? sizes.max : sizes.core; }
};

/// What is known as a wait returns.
struct WaitView {
  std::optional<RunState> state;  ///< With none, the terminated hook stands for TERMINATED.
  Mask unfinished = 0;            ///< Tasks that have kept the pool busy all through the call.
  bool may_be_dropped = true;     ///< Of the task of a `get`.
};

/// What was true at some moment of a submission.
struct Excuses {
  bool shut_down = false;
  bool no_thread = false;
  bool queue_full = false;
  bool at_max = false;
};

/// Real threads may call it at once. It orders none of their memory, so it hides no race from
/// ThreadSanitizer. Under the checker, all that it remembers is part of the state.
class Judge {
 public:
  using Report = std::function<void(std::string_view property, std::string_view message)>;

  Judge(const Plan& plan, Subject subject, Report reporter);

  /// For any number of tasks that no scenario names. Nothing that takes or gives a Mask applies.
  Judge(std::size_t tasks, Rejection policy, Report reporter);

  // judge.cpp: each task's life.
  void hear(const Cue& cue);
  void on_no_thread() { no_thread_.store(true, std::memory_order_relaxed); }

  /// `submitting` is the task that the dropping thread is giving to the pool.
  void on_dropped(std::size_t task, DropReason reason, std::optional<std::size_t> submitting);
  void condemn_drop(std::size_t task, DropReason reason) const;

  /// Returns what was known before.
  Facts record(std::size_t task, Facts facts);

  void judge_rejection(std::size_t task, const char* what, const Excuses& excuses) const;
  void judge_stop_request(std::size_t task) const;  ///< The task's token asks it to stop.
  void judge_lost(Mask still_held) const;
  void judge_fates() const;  ///< Once the pool has gone.

  // judge_moments.cpp: a rest, and a wait's return.
  void judge_rest(const Rest& rest) const;
  void judge_assertion(const PlannedStep& step, const Stats& stats) const;
  void judge_wait(const Cue& end, const WaitView& view) const;

  /// A failed thread creation can leave tasks with no worker, in any pool.
  [[nodiscard]] bool excuses(const Rest& rest) const;

  /// Whether any of the facts is known.
  [[nodiscard]] bool knows(std::size_t task, Facts facts) const {
    return (facts_[task].load(std::memory_order_relaxed) & facts) != 0;
  }
  [[nodiscard]] Mask with(Facts any) const;
  [[nodiscard]] bool lacked_thread() const { return no_thread_.load(std::memory_order_relaxed); }
  [[nodiscard]] int terminations() const { return terminations_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_black_box() const { return subject_ == Subject::black_box; }

  const Report report;

 private:
  [[nodiscard]] std::string name_of(std::size_t task) const;
  [[nodiscard]] bool may_drop(DropReason reason, bool own, bool in_submission) const;
  void blame(std::size_t task, std::string_view property, const char* message) const;
  void blame_all(Facts any, Facts none, std::string_view property, const char* message,
                 Mask spared = 0) const;
  void on_submitted(std::size_t task, StepResult result);
  void on_task_begin(std::size_t task, Runner runner);
  void on_terminated();
  void judge_queue(const Rest& rest) const;
  void judge_get(const PlannedStep& step, StepResult result, const WaitView& view) const;

  const Plan* plan_ = nullptr;
  Subject subject_ = Subject::our_pool;
  const Rejection policy_;
  std::vector<std::atomic<Facts>> facts_;  ///< One word each, so that of two facts one is first.
  std::atomic<bool> no_thread_{false};
  std::atomic<int> terminations_{0};
  std::atomic<bool> all_may_stop_{false};
};

/// "1 worker", "2 workers"
std::string workers(std::int64_t count);

}  // namespace poolproof::scenario
