// The moves between cores that a pass by sets has found, and whether they might form a cycle. Each
// move between whole states is an instance of one link.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "engine/search/by_sets/interner.hpp"
#include "engine/search/by_sets/split_state.hpp"
#include "engine/trace/budget.hpp"

namespace poolproof::checker::detail {

/// What a move does to the private parts.
struct Rule {
  enum class Kind : std::uint8_t {
    step,
    waking,   ///< A time-out or a spurious wake-up.
    blocked,  ///< The part that is taken has no move.
  };

  Kind kind;
  int thread;
  Tuple taken;
  Tuple given;

  /// Whether the thread that moves was loose, so that its part alone is taken.
  bool is_of_a_part() const { return thread != 0 && !taken.empty(); }
};

class SetGraph {
 public:
  struct Link {
    std::uint32_t rule;
    CoreId to;  ///< Or 0, if it leads nowhere.
  };

  void add(CoreId from, const Rule& rule, CoreId to);

  std::span<const Link> links_from(CoreId core) const {
    return core < links_.size() ? std::span(links_[core]) : std::span<const Link>();
  }
  const Rule& rule_of(const Link& link) const { return rules_[link.rule]; }

  /// If this is false, no cycle of whole states is made of steps alone. It is true once the time is
  /// spent.
  bool may_cycle(Budget& budget) const;

  /// With what may_cycle() will need.
  std::size_t bytes_used() const;

 private:
  struct Step {
    CoreId from;
    CoreId to;
    std::uint32_t rule;
  };

  bool is_step(const Link& link) const {
    return link.to != 0 && rule_of(link).kind == Rule::Kind::step;
  }
  bool may_cycle_among(std::vector<Step> steps, Budget& budget) const;

  Interner rule_numbers_;
  std::deque<Rule> rules_;
  std::deque<std::vector<Link>> links_;  ///< By core.
  std::size_t room_for_links_ = 0;
  std::size_t steps_between_cores_ = 0;
};

}  // namespace poolproof::checker::detail
