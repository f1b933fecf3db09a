// Which thread steps next in a sampled execution. A new way to decide that is one file in this
// folder, with a value of Scheduler and a line in make_strategy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <span>

#include "engine/machine/machine.hpp"

namespace poolproof::checker::detail {

/// The standard distributions differ between libraries, and a seed must mean the same everywhere.
struct Dice {
  std::mt19937_64 engine;

  std::size_t below(std::size_t count) { return count <= 1 ? 0 : engine() % count; }
  Move one_of(std::span<const Move> moves) { return moves[below(moves.size())]; }
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  /// An execution starts. `length` is a guess at its number of steps.
  virtual void begin(Dice& dice, std::size_t length) = 0;

  /// One of `steps`, of which there is at least one. A thread's are next to each other.
  virtual Move choose(Dice& dice, std::span<const Move> steps, std::size_t steps_so_far) = 0;

  /// In place of a step, the sampler ends this thread's wait.
  virtual void woken(Dice& dice, int thread) = 0;
};

std::unique_ptr<Strategy> make_pct();
std::unique_ptr<Strategy> make_uniform();

inline std::unique_ptr<Strategy> make_strategy(Scheduler scheduler) {
  return scheduler == Scheduler::pct ? make_pct() : make_uniform();
}

}  // namespace poolproof::checker::detail
