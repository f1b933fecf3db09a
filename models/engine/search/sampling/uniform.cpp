// A random walk: each possible step is as likely as any other.
#include "engine/search/sampling/strategy.hpp"

namespace poolproof::checker::detail {
namespace {

// The throws that are discarded are part of what a seed means, and people keep seeds.
class Uniform final : public Strategy {
  void begin(Dice& dice, std::size_t length) override {
    dice.engine.discard(max_threads);
    for (std::size_t left = dice.below(6); left > 0; --left) dice.below(length);
  }

  Move choose(Dice& dice, std::span<const Move> steps, std::size_t /*steps_so_far*/) override {
    return dice.one_of(steps);
  }

  void woken(Dice& dice, int /*thread*/) override { dice.engine.discard(1); }
};

}  // namespace

std::unique_ptr<Strategy> make_uniform() { return std::make_unique<Uniform>(); }

}  // namespace poolproof::checker::detail
