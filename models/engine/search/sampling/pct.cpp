// Probabilistic concurrency testing (Burckhardt et al., 2010): the ready thread with the highest
// priority runs, and at a few random steps it drops below all others.
#include <algorithm>
#include <array>
#include <vector>

#include "engine/search/sampling/strategy.hpp"

namespace poolproof::checker::detail {
namespace {

class Pct final : public Strategy {
  void begin(Dice& dice, std::size_t length) override {
    for (std::int64_t& priority : priorities_) priority = std::int64_t(dice.below(1U << 30U));
    change_points_.resize(dice.below(max_change_points + 1));
    for (std::size_t& step : change_points_) step = dice.below(length);
    lowest_ = 0;
  }

  Move choose(Dice& dice, std::span<const Move> steps, std::size_t steps_so_far) override {
    const auto priority = [&](Move move) { return priorities_[move.thread]; };
    if (std::ranges::count(change_points_, steps_so_far) != 0) {
      --lowest_;
      priorities_[std::ranges::max(steps, {}, priority).thread] = lowest_;
    }
    const auto first = std::ranges::max_element(steps, {}, priority);
    const auto picks = std::ranges::count(steps, first->thread, &Move::thread);
    return dice.one_of({first, first + picks});
  }

  // A wake-up matters most if its thread then runs, so it often gets the highest priority.
  void woken(Dice& dice, int thread) override {
    if (dice.below(2) == 0) priorities_[thread] = std::ranges::max(priorities_) + 1;
  }

  static constexpr std::size_t max_change_points = 5;

  std::array<std::int64_t, max_threads> priorities_{};
  std::int64_t lowest_ = 0;
  std::vector<std::size_t> change_points_;
};

}  // namespace

std::unique_ptr<Strategy> make_pct() { return std::make_unique<Pct>(); }

}  // namespace poolproof::checker::detail
