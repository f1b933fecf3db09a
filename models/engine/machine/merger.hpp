// Tells Conflicts what each step of the program uses, and asks it which steps may be merged. With
// no Conflicts, none is.
//
// Invariant: an operation's footprint is recorded when its thread comes to it, whether or not it is
// ever performed. Others conflict with a lock even if it blocks for ever.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/reduce/conflicts.hpp"
#include "engine/reduce/roles.hpp"
#include "engine/semantics/meaning.hpp"
#include "engine/state/findings.hpp"

namespace poolproof::checker::detail {

class Merger {
 public:
  using Site = Conflicts::Site;

  Merger(Memory& memory, Findings& findings, Conflicts* conflicts, bool counts_commute,
         bool renames)
      : memory_(memory),
        findings_(findings),
        conflicts_(conflicts),
        counts_commute_(counts_commute) {
    if (renames) roles_.emplace(memory);
  }

  /// Records a thread's next operation, and returns its site. Null if nothing is merged.
  Site* arrive(int thread) { return conflicts_ != nullptr ? &site_of(thread) : nullptr; }

  /// Whether the step at that site joins the run of steps in progress.
  bool extend(Site* site) { return site != nullptr && conflicts_->extend(*site); }

  // These start a new run.
  void begin(Move move);
  void begin(Site* site) {
    if (site != nullptr) conflicts_->begin(*site);
  }

  /// What the move in progress has used, or the last one.
  Uses uses() const { return conflicts_->uses(); }

  /// The move uses state whose order does not matter to the program, but does to the key.
  void note(Offset object, Use use) {
    if (conflicts_ != nullptr) conflicts_->uses().add(object, use);
  }
  void note_everything() {
    if (conflicts_ != nullptr) conflicts_->uses().add_everything();
  }

  /// The move is over, and perhaps the execution with it.
  void review_destructions(bool ended);

  void end() {
    if (conflicts_ != nullptr) conflicts_->end();
  }

  // These describe the step in progress.
  void set_alone(bool alone) { alone_ = alone; }
  void use(int thread, Offset object, Use use) {
    if (conflicts_ == nullptr) return;
    if (use == Use::destroy) return note_destruction(thread, object);
    conflicts_->use(access(thread, object, use));
  }
  void observe() {
    if (conflicts_ != nullptr) conflicts_->observe();
  }
  void inspect_threads();

  /// A predicate of model::await reads the object.
  void await(int thread, Offset object);

 private:
  struct Destruction {
    const Cell* cell;
    Site* site;
    Conflicts::Access access;
  };

  Conflicts::Access access(int thread, Offset object, Use use);
  void note_destruction(int thread, Offset object);
  Site& site_of(int thread);
  Site& time_out_site(Site& of_wait);

  const Memory& memory_;
  Findings& findings_;
  Conflicts* conflicts_;
  bool counts_commute_;
  std::optional<Roles> roles_;
  bool alone_ = true;  ///< The step in progress began when no other thread could step.
  std::array<Site*, max_threads> last_sites_{};
  std::vector<Destruction> destructions_;  ///< By the move in progress.
};

}  // namespace poolproof::checker::detail
