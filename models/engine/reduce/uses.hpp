// All that a move has used, in a form that is quick to compare.
//
// Invariant: two objects may share a bit, which only makes more moves look dependent.
#pragma once

#include <cstdint>

#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

class Uses {
 public:
  void add(Offset object, Use use) {
    const std::uint64_t bit = std::uint64_t{1} << (object * 0x9E3779B1U >> 26U);
    used_ |= bit;
    if (use != Use::read && use != Use::doze) changed_ |= bit;
  }

  void add(const Uses& more) {
    used_ |= more.used_;
    changed_ |= more.changed_;
  }

  /// The move may have read anything, and changed anything.
  void add_everything() { used_ = changed_ = ~std::uint64_t{0}; }

  /// Even a read may change what a write does: a wait counts as one, and a notification wakes it.
  bool conflicts_with(const Uses& other) const {
    const bool is_everything = ~changed_ == 0 || ~other.changed_ == 0;
    return is_everything || (changed_ & other.used_) != 0 || (used_ & other.changed_) != 0;
  }

 private:
  std::uint64_t used_ = 0;
  std::uint64_t changed_ = 0;
};

}  // namespace poolproof::checker::detail
