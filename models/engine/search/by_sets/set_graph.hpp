// The moves between cores that a pass by sets has found. Each move between whole states is an
// instance of one link.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "engine/search/by_sets/rule.hpp"
#include "engine/search/by_sets/split_state.hpp"

namespace poolproof::checker::detail {

class SetGraph {
 public:
  explicit SetGraph(const Depot& rules) : depot_(rules) {}

  void add(CoreId from, Link link);

  std::span<const Link> links_from(CoreId core) const {
    return core < links_.size() ? std::span(links_[core]) : std::span<const Link>();
  }
  const Rule& rule_of(Link link) const { return rules_[link.rule]; }

  /// The last core that has a link, or 0.
  CoreId last_core() const { return links_.empty() ? 0 : links_.size() - 1; }

  /// With what has_cycle() will need.
  std::size_t bytes_used() const;

 private:
  const Depot& depot_;
  std::vector<Rule> rules_;              ///< By id: those that a link has.
  std::deque<std::vector<Link>> links_;  ///< By core.
  std::size_t room_for_links_ = 0;
  std::size_t steps_between_cores_ = 0;
};

}  // namespace poolproof::checker::detail
