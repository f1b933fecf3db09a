// Tells Conflicts what each step of the program uses, and asks it which steps may be merged. With
// no Conflicts, none is.
//
// Invariant: an operation's footprint is recorded when its thread comes to it, whether or not it is
// ever performed. Others conflict with a lock even if it blocks for ever.
#pragma once

#include <array>

#include "engine/reduce/conflicts.hpp"
#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

class Merger {
 public:
  using Site = Conflicts::Site;

  Merger(const Memory& memory, Conflicts* conflicts, bool counts_commute)
      : memory_(memory), conflicts_(conflicts), counts_commute_(counts_commute) {}

  /// Records a thread's next operation, and returns its site. Null if nothing is merged.
  Site* arrive(int thread) { return conflicts_ != nullptr ? &site_of(thread) : nullptr; }

  /// Whether the step at that site joins the run of steps in progress.
  bool extend(Site* site) { return site != nullptr && conflicts_->extend(*site); }

  // These start a new run.
  void begin(Move move);
  void begin(Site* site) {
    if (site != nullptr) conflicts_->begin(*site);
  }

  void end() {
    if (conflicts_ != nullptr) conflicts_->end();
  }

  // These describe the step in progress.
  void set_alone(bool alone) { alone_ = alone; }
  void use(Offset object, Use use) {
    if (conflicts_ != nullptr) conflicts_->use(object, use);
  }
  void observe() {
    if (conflicts_ != nullptr) conflicts_->observe();
  }
  void inspect_threads();

  /// A predicate of model::await reads the object.
  void await(Offset object);

 private:
  Site& site_of(int thread);
  Site& time_out_site(Site& of_wait);

  const Memory& memory_;
  Conflicts* conflicts_;
  bool counts_commute_;
  bool alone_ = true;  ///< The step in progress began when no other thread could step.
  std::array<Site*, max_threads> last_sites_{};
};

}  // namespace poolproof::checker::detail
