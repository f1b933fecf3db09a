// One execution of a scenario on our pool, under either checker.
#pragma once

#include "pool/harness/insider.hpp"
#include "pool/harness/pool_program.hpp"
#include "pool/play/director.hpp"

namespace poolproof::harness {

/// The Stage is an Insider's, and also has live_clients() and record_outcome().
template <class Stage>
class Performance {
 public:
  /// Makes the pool.
  Performance(const scenario::Plan& plan, Variant variant)
      : plan_(plan), insider_(plan, variant), player_(plan, stage_, insider_), director_(player_) {
    Stage::Runtime::name_this_thread("main");
    player_.make_pool(variant);
    insider_.attach(player_);
  }

  /// Says whether the pool has gone, and every other thread. If not, this must not be destroyed.
  bool play(Outcomes outcomes) {
    director_.play();
    const scenario::Mask blocked = stage_.live_clients();
    insider_.monitor().judge_blocked(insider_.view(), blocked);
    if (outcomes == Outcomes::endings) {
      Stage::record_outcome(describe_outcome(plan_, player_.ledger(), insider_.monitor().state()));
    }
    const bool may_destroy = blocked == 0 && insider_.judge.with(scenario::fact::on_worker) == 0;
    if (may_destroy) director_.destroy();
    if (outcomes == Outcomes::dropped_futures) record_dropped_futures();
    return may_destroy && stage_.live_workers() == 0;
  }

 private:
  void record_dropped_futures() const {
    for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
      if (insider_.judge.knows(task, scenario::fact::started | scenario::fact::cancelled)) continue;
      const auto& future = player_.future_of(task);
      if (future.valid() && Insider<Stage>::Inspector::is_ready(future)) {
        Stage::record_outcome(plan_.tasks[task].name);
      }
    }
  }

  const scenario::Plan& plan_;
  Stage stage_;
  Insider<Stage> insider_;
  typename Insider<Stage>::Player player_;
  scenario::Director<Stage> director_;
};

}  // namespace poolproof::harness
