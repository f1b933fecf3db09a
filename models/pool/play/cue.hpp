// Something that the player or the director did. It is all that a witness or a judge hears of them.
#pragma once

#include "pool/play/ledger.hpp"

namespace poolproof::scenario {

struct Cue {
  enum class Kind : std::uint8_t {
    // From the player, on the thread that it happens to.
    step_begin,    ///< With `step`.
    step_end,      ///< With `step` and `result`.
    task_begin,    ///< With `task` and `runner`.
    task_end,      ///< With `task`, as are the next two.
    task_skipped,  ///< Its before-hook throws.
    handed_back,
    terminated,  ///< The hook runs, or a black box's `join` has returned.
    freed,       ///< The pool's state.
    // From the director.
    rest,
    restless,  ///< Time-outs have fired many times over, and do not run out.
    holds_released,
    closing_shutdown,  ///< With a `step` that stands for the call, as are the next two.
    closing_destroy,
    closing_end,
    destroyed,  ///< The destructor has returned, outside any task.
  };

  Kind kind;
  const PlannedStep* step = nullptr;
  StepResult result = StepResult::done;
  std::size_t task = 0;
  Runner runner = Runner::worker;
};

}  // namespace poolproof::scenario
