#include "engine/search/by_sets/set_graph.hpp"

#include "engine/search/components.hpp"

namespace poolproof::checker::detail {

void SetGraph::add(CoreId from, Link link) {
  if (link.rule >= rules_.size()) rules_.resize(link.rule + 1);
  if (rules_[link.rule].changes.empty()) rules_[link.rule] = Rule::decode(depot_[link.rule]);

  if (from >= links_.size()) links_.resize(from + 1);
  std::vector<Link>& links = links_[from];
  room_for_links_ -= links.capacity();
  // Links take much of the memory, so their room grows by a quarter instead of doubling.
  if (links.size() == links.capacity()) links.reserve(links.size() * 5 / 4 + 4);
  links.push_back(link);
  room_for_links_ += links.capacity();
  if (link.to != 0 && link.to != from) ++steps_between_cores_;
}

std::size_t SetGraph::bytes_used() const {
  return 2 * depot_.bytes_used() + links_.size() * (sizeof(std::vector<Link>) + 32) +
         room_for_links_ * sizeof(Link) + steps_between_cores_ * Components::bytes_per_arc;
}

}  // namespace poolproof::checker::detail
