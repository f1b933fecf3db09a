// Whoever watches a scenario being played, and tells the judge.
#pragma once

#include <utility>
#include <vector>

#include "pool/play/judge.hpp"

namespace poolproof::scenario {

/// As it stands, it passes on what anyone can see. An environment overrides it to add what it alone
/// can see, to narrate, or to say which cues must keep their order.
class Witness {
 public:
  Witness(const Plan& plan, Subject subject, Judge::Report report)
      : judge(plan, subject, std::move(report)), awaited_(plan.step_count) {}
  virtual ~Witness() = default;

  virtual void hear(const Cue& cue) {
    judge.hear(cue);
    const bool idle = cue.step != nullptr && cue.step->verb == Verb::await_idle;
    if (cue.kind == Cue::Kind::step_end) {
      const Mask awaited = idle ? std::exchange(awaited_[cue.step->index], 0) : 0;
      judge.judge_wait(cue, {.unfinished = awaited & ~judge.with(fact::ended | fact::let_go)});
    } else if (idle) {
      // Our pool may let an accepted task go before anyone hears of that.
      awaited_[cue.step->index] =
          judge.with(judge.is_black_box() ? fact::accepted : fact::on_worker);
    }
  }

  /// At what may be a rest. It wakes no thread. The cue of a rest follows its last look.
  virtual void look() {}

  Judge judge;

 private:
  std::vector<Mask> awaited_;  ///< By step: the tasks that an `await-idle` must outlast.
};

}  // namespace poolproof::scenario
