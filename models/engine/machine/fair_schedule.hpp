// A schedule that starves no thread, and notices when it has gone round in a circle.
//
// Invariant: order_ holds every thread once, the one that stepped longest ago first.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

class FairSchedule {
 public:
  FairSchedule();

  /// The ready thread that has waited longest.
  int next(ThreadSet ready);

  /// Call before each step. True if this state has come before, with the threads in the same order:
  /// then the last period() steps, taken by spinning(), are a livelock.
  bool repeats(const Key& key);

  std::size_t period() const { return period_; }
  ThreadSet spinning() const { return spinning_; }

 private:
  using Order = std::array<std::uint8_t, max_threads>;

  Order order_{};

  // Brent's method: compare with one saved state, and save again after twice as long.
  Order saved_order_{};
  Key saved_key_;
  std::size_t period_ = 0;
  std::size_t patience_ = 0;
  ThreadSet spinning_ = 0;
};

}  // namespace poolproof::checker::detail
