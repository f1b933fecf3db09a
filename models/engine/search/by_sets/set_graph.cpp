#include "engine/search/by_sets/set_graph.hpp"

#include <algorithm>
#include <utility>

#include "engine/search/components.hpp"

namespace poolproof::checker::detail {
namespace {

Arc way_of(const Rule::Change& change) {
  const auto node_of = [](Place place) {
    return 2 * place.part + (place.level == Rule::no_level ? 1 : 0);
  };
  return {node_of(change.before), node_of(change.after)};
}

}  // namespace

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

// Most links stay at their core, and a copy of them all would be larger than the graph. So the
// components are found without those, and only one component's steps are held at a time.
bool SetGraph::may_cycle(Budget& budget) const {
  std::vector<CoreId> cores;
  std::vector<Arc> arcs;
  arcs.reserve(links_.size() + steps_between_cores_);
  for (CoreId core = 1; core < links_.size(); ++core) {
    cores.push_back(core);
    arcs.emplace_back(core, core);
    for (const Link& link : links_[core]) {
      if (is_step(link) && link.to != core) arcs.emplace_back(core, link.to);
    }
  }
  const Components components(std::move(arcs));
  std::ranges::sort(cores, {}, [&](CoreId core) { return components.of(core); });
  for (auto next = cores.begin(); next != cores.end();) {
    const std::uint32_t component = components.of(*next);
    std::vector<Step> inside;
    for (; next != cores.end() && components.of(*next) == component; ++next) {
      for (const Link& link : links_[*next]) {
        if (!is_step(link) || components.of(link.to) != component) continue;
        inside.push_back({*next, link.to, link.rule});
      }
    }
    if (may_cycle_among(std::move(inside), budget)) return true;
  }
  return false;
}

// A cycle of whole states goes round a cycle of cores, as these steps do. It also gives back each
// part that it takes, so every change that it makes to a thread lies on a cycle of such changes.
// Steps that fail one test are dropped, and the rest take the other test again, until none is left
// or all pass both.
bool SetGraph::may_cycle_among(std::vector<Step> steps, Budget& budget) const {
  if (steps.empty()) return false;
  if (!budget.has_time()) return true;
  std::vector<Arc> arcs;
  for (const Step& step : steps) {
    for (const Rule::Change& change : rules_[step.rule].changes) arcs.push_back(way_of(change));
  }
  const Components places(std::move(arcs));
  const std::size_t dropped = std::erase_if(steps, [&](const Step& step) {
    const auto comes_back = [&](const auto& change) { return places.on_a_cycle(way_of(change)); };
    return !std::ranges::all_of(rules_[step.rule].changes, comes_back);
  });
  if (dropped == 0) return true;
  if (steps.empty()) return false;
  for (auto& [label, inside] : cyclic_components(steps)) {
    if (may_cycle_among(std::move(inside), budget)) return true;
  }
  return false;
}

}  // namespace poolproof::checker::detail
