// What a move does to a tuple of parts.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/search/by_sets/depot.hpp"
#include "engine/search/by_sets/tuple_sets.hpp"

namespace poolproof::checker::detail {

struct Rule {
  enum class Kind : std::uint8_t {
    step,
    waking,   ///< A time-out or a spurious wake-up.
    rest,     ///< Thread 0's step, once no other can. It takes the whole tuple.
    blocked,  ///< The part that is taken has no move.
  };

  // A thread that has no part has no level either, and one of these in place of its part.
  static constexpr std::uint32_t no_level = ~0U;
  static constexpr Place no_thread{no_level, 0};
  static constexpr Place nameless_in_core{no_level, 1};
  static constexpr Place in_core(int thread) { return {no_level, Part(2 + thread)}; }

  /// Of one thread.
  struct Change {
    Place before;
    Place after;
  };

  Kind kind;
  std::vector<Change> changes;      ///< The moving thread's is first.
  std::vector<std::uint8_t> order;  ///< The new ranks of the parts that it leaves, unless the same.

  /// Whether the thread that moves was loose, so that its part alone is taken.
  bool is_of_a_part() const { return changes.front().before.level != no_level; }

  /// Whether it does no more than put one part in the place of another.
  bool replaces() const {
    return is_of_a_part() && changes.size() == 1 && order.empty() &&
           changes.front().after.level == changes.front().before.level;
  }

  /// The parts that it takes, or those that it gives, by level.
  std::vector<Place> parts(Place Change::* which) const;

  /// `target`, and what the rule makes of those tuples of `source` that have the parts it takes.
  TupleSets::Set apply(TupleSets& sets, TupleSets::Set target, TupleSets::Set source) const;

  void encode(std::vector<std::uint64_t>& words) const;
  static Rule decode(Words words);
};

/// A rule from some core to another.
struct Link {
  Depot::Id rule;
  Depot::Id to;  ///< Or 0, if it leads nowhere.
};

}  // namespace poolproof::checker::detail
