// The reduction "diamonds": tells where a move leads without making it.
//
// A key is a sum over the state's lines. So a move that changes the same lines in the same way adds
// the same to the key. It does so after other threads' moves that do not conflict with it.
//
// Invariant: each level has only moves that would do at its state what they did when they were
// made, unless a line that they change has changed since. Then the sum is no state's key.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/reduce/uses.hpp"
#include "engine/search/visited_set.hpp"

namespace poolproof::checker::detail {

class Diamonds {
 public:
  struct Effect {
    Transition transition;
    Key change;
    Uses uses;
  };

  /// A move has been made at the current state.
  void learn(const Effect& effect) {
    latest_ = effect;
    Effect* const known = find(effect.transition.move);
    if (known == nullptr) return effects_.push_back(effect);
    *known = effect;
  }

  /// The path has a new state, to which the latest move led.
  void descend() {
    const std::size_t end = effects_.size();
    for (std::size_t index = starts_.empty() ? end : starts_.back(); index < end; ++index) {
      const Effect effect = effects_[index];
      const bool same_thread = effect.transition.move.thread == latest_.transition.move.thread;
      if (!same_thread && !latest_.uses.conflicts_with(effect.uses)) effects_.push_back(effect);
    }
    starts_.push_back(end);
  }

  void ascend() {
    effects_.resize(starts_.back());
    starts_.pop_back();
  }

  /// What the move would do at the current state, or null if that is not known.
  Effect* find(Move move) {
    const std::span<Effect> known = std::span(effects_).subspan(starts_.back());
    const auto is_it = [&](const Effect& effect) { return effect.transition.move == move; };
    const auto found = std::ranges::find_if(known, is_it);
    return found != known.end() ? &*found : nullptr;
  }

 private:
  std::vector<Effect> effects_;
  std::vector<std::size_t> starts_;  ///< By state on the path: where its effects begin.
  Effect latest_{};
};

}  // namespace poolproof::checker::detail
