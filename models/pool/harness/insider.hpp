// The witness of our pool under the checker. It joins the player and the pool's seam to the
// monitor, and tells the checker which steps the properties can tell apart by their order.
#pragma once

#include <source_location>

#include "pool/harness/checked_stage.hpp"
#include "pool/harness/pool_runtime.hpp"
#include "pool/play/monitor.hpp"
#include "pool/play/pool_player.hpp"

namespace poolproof::harness {

using Inspector = detail::Inspector<PoolRuntime>;
using Player = scenario::PoolPlayer<PoolRuntime, CheckedStage>;

class Insider final : public scenario::Witness {
 public:
  /// Becomes the current() one.
  Insider(const scenario::Plan& plan, Variant variant);

  static Insider* current() { return static_cast<Insider*>(checker::model::context()); }

  /// Starts to watch the pool that the player has just made.
  void attach(const Player& player);

  void on_note(const detail::Note& note, std::source_location where);
  void hear(const Cue& cue) override;

  /// Null until attach(), and once the pool's state is freed.
  [[nodiscard]] const Inspector::Pool* pool() const { return pool_; }
  [[nodiscard]] scenario::Monitor& monitor() { return monitor_; }
  [[nodiscard]] scenario::RestView view() const;

 private:
  [[nodiscard]] bool begins_alone(const scenario::PlannedStep& step) const;
  [[nodiscard]] bool is_ordered(const Cue& cue) const;
  void judge_stop_requests() const;

  const scenario::Plan& plan_;
  scenario::Monitor monitor_;
  const Player* player_ = nullptr;
  const Inspector::Pool* pool_ = nullptr;
};

}  // namespace poolproof::harness
