// The player's stage under the checker. It joins the player and the pool's seam to the monitor, and
// tells the checker which steps the properties can tell apart by their order.
#pragma once

#include <source_location>
#include <vector>

#include <poolproof/checker/model.hpp>

#include "pool/harness/observation.hpp"
#include "pool/harness/pool_runtime.hpp"
#include "pool/play/monitor.hpp"
#include "pool/play/player.hpp"

namespace poolproof::harness {

using Inspector = detail::Inspector<PoolRuntime>;

class Stage {
 public:
  using StopToken = PoolRuntime::StopToken;

  /// Becomes the current() one.
  Stage(const scenario::Plan& plan, Variant variant);

  static Stage* current() { return static_cast<Stage*>(checker::model::context()); }

  template <class F>
  void step(F function) {
    checker::model::pause();
    function();
  }

  template <class F>
  void atomically(F function) {
    checker::model::observe();
    function();
  }

  template <class Ready>
  void await(Ready ready, const StopToken& token) {
    checker::model::await([&] { return ready() || token.peek(); });
  }

  void on_step_begin(const scenario::PlannedStep& step);
  void on_step_end(const scenario::PlannedStep& step, scenario::StepResult result);
  void on_task_begin(std::size_t task, scenario::Runner runner, const StopToken& token);
  void on_task_end(std::size_t task);
  void on_task_skipped(std::size_t task);
  void on_handed_back(std::size_t task);
  void on_terminated();
  void on_freed();
  void on_note(const detail::Note& note, std::source_location where);

  /// Starts to watch a pool that has just been made.
  void attach(const Inspector::Pool& pool);
  void judge_stop_requests() const;

  /// Null until attach(), and once the pool's state is freed.
  [[nodiscard]] const Inspector::Pool* pool() const { return pool_; }
  [[nodiscard]] scenario::Monitor& monitor() { return monitor_; }

 private:
  scenario::Monitor monitor_;
  const Inspector::Pool* pool_ = nullptr;
  std::vector<const StopToken*> tokens_;  ///< Of the tasks that are running on workers.
};

/// Shows an Observer a remark that cue_in() reads.
void cue(Cue::Kind kind, std::size_t subject = 0, std::uint8_t detail = 0);

}  // namespace poolproof::harness
