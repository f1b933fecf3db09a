#include "pool/play/line.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace poolproof::scenario {

int Line::size() const { return std::popcount(tasks_); }

void Line::join(std::size_t task) {
  if ((tasks_ & bit(task)) != 0) return;
  auto place = static_cast<std::size_t>(size());
  for (; place > 0; --place) {
    const std::uint8_t ahead = order_.at(place - 1);
    if (plan_.tasks[ahead].priority >= plan_.tasks[task].priority) break;
    order_.at(place) = ahead;
  }
  order_.at(place) = static_cast<std::uint8_t>(task);
  tasks_ |= bit(task);
}

void Line::leave(std::size_t task) {
  const std::span waiting(order_.data(), static_cast<std::size_t>(size()));
  std::ranges::fill(std::ranges::remove(waiting, task), std::uint8_t{0});
  tasks_ &= ~bit(task);
}

}  // namespace poolproof::scenario
