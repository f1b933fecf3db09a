// The order in which a queue owes its tasks to the workers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "pool/play/plan.hpp"

namespace poolproof::scenario {

/// The highest priority is first, and equals stand in the order in which they came. Its bytes
/// depend only on that order, so it tells apart no states that the pool's own queue does not.
class Line {
 public:
  explicit Line(const Plan& plan) : plan_(plan) {}

  /// Neither changes anything if the task is in the line already, or is not.
  void join(std::size_t task);
  void leave(std::size_t task);

  [[nodiscard]] Mask tasks() const { return tasks_; }
  [[nodiscard]] int size() const;

  /// The first task, or the empty set.
  [[nodiscard]] Mask head() const { return tasks_ == 0 ? 0 : bit(order_.front()); }

 private:
  const Plan& plan_;
  Mask tasks_ = 0;
  std::array<std::uint8_t, std::numeric_limits<Mask>::digits> order_{};
};

}  // namespace poolproof::scenario
