// Every scenario up to a size, over a fixed set of small pools and of steps.
#pragma once

#include <cstdint>
#include <vector>

#include "pool/scenario/scenario.hpp"

namespace poolproof::fuzz {

/// Scenarios that differ only in the order of their threads, or in names, are one scenario.
class Sweep {
 public:
  static constexpr int most_steps = 6;

  /// Those of 1 to `client_steps` steps in all, shared among any number of threads.
  explicit Sweep(int client_steps);

  [[nodiscard]] std::uint64_t size() const { return starts_.size() * races_.size(); }

  /// The shortest come first.
  [[nodiscard]] scenario::Scenario at(std::uint64_t index) const;

 private:
  using Thread = std::vector<std::uint8_t>;  ///< Its steps, by their places in the set.
  using Race = std::vector<Thread>;          ///< Sorted.

  void add_races(Race& race, int steps_left);

  std::vector<scenario::Scenario> starts_;  ///< Each pool with each setup.
  std::vector<Race> races_;
};

}  // namespace poolproof::fuzz
