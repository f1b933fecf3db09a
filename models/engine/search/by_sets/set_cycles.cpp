// A cycle of whole states goes round a cycle of cores. It also gives back each part that it takes,
// so every change that it makes to a thread lies on a cycle of such changes. Steps that fail one
// of these two tests are dropped, and the rest take the other again. That is quick, and mostly
// leaves none. If some pass both, the tuples themselves decide.
#include "engine/search/by_sets/set_cycles.hpp"

#include <algorithm>
#include <map>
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

struct CycleFinder {
  struct CoreStep {
    CoreId from;
    CoreId to;
    const Rule* rule;
  };

  bool is_step(Link link) const {
    return link.to != 0 && graph.rule_of(link).kind != Rule::Kind::waking;
  }

  // Most links stay at their core, and a copy of them all would be larger than the graph. So the
  // components are found without those, and only one component's steps are held at a time.
  bool find() const {
    std::vector<CoreId> cores;
    std::vector<Arc> arcs;
    for (CoreId core = 1; core <= graph.last_core(); ++core) {
      cores.push_back(core);
      arcs.emplace_back(core, core);
      for (const Link link : graph.links_from(core)) {
        if (is_step(link) && link.to != core) arcs.emplace_back(core, link.to);
      }
    }
    const Components components(std::move(arcs));
    std::ranges::sort(cores, {}, [&](CoreId core) { return components.of(core); });
    for (auto next = cores.begin(); next != cores.end();) {
      const std::uint32_t component = components.of(*next);
      std::vector<CoreStep> inside;
      for (; next != cores.end() && components.of(*next) == component; ++next) {
        for (const Link link : graph.links_from(*next)) {
          if (!is_step(link) || components.of(link.to) != component) continue;
          inside.push_back({*next, link.to, &graph.rule_of(link)});
        }
      }
      if (find_among(std::move(inside))) return true;
    }
    return false;
  }

  bool find_among(std::vector<CoreStep> steps) const {
    if (steps.empty()) return false;
    if (!budget.has_time()) return true;
    std::vector<Arc> arcs;
    for (const CoreStep& step : steps) {
      for (const Rule::Change& change : step.rule->changes) arcs.push_back(way_of(change));
    }
    const Components places(std::move(arcs));
    const std::size_t dropped = std::erase_if(steps, [&](const CoreStep& step) {
      const auto comes_back = [&](const auto& change) { return places.on_a_cycle(way_of(change)); };
      return !std::ranges::all_of(step.rule->changes, comes_back);
    });
    if (dropped == 0) return find_by_tuples(steps);
    if (steps.empty()) return false;
    for (auto& [label, inside] : cyclic_components(steps)) {
      if (find_among(std::move(inside))) return true;
    }
    return false;
  }

  // A state that no step leads to is on no cycle. Once all such have gone, what is left is on one
  // or comes after one.
  bool find_by_tuples(const std::vector<CoreStep>& steps) const {
    struct Node {
      TupleSets::Set left;
      std::vector<const CoreStep*> ways_in;
      std::vector<CoreId> successors;
      bool is_due = true;
    };
    std::map<CoreId, Node> nodes;
    for (const CoreStep& step : steps) {
      nodes.try_emplace(step.from, Node{reached[step.from]})
          .first->second.successors.push_back(step.to);
      nodes.try_emplace(step.to, Node{reached[step.to]}).first->second.ways_in.push_back(&step);
    }
    for (bool has_shrunk = true; has_shrunk;) {
      if (!budget.has_time() || sets.full() ||
          sets.bytes_used() > budget.limits().memory_bytes / 2) {
        return true;
      }
      has_shrunk = false;
      for (auto& [core, node] : nodes) {
        if (!std::exchange(node.is_due, false)) continue;
        TupleSets::Set led_to = TupleSets::empty;
        for (const CoreStep* step : node.ways_in) {
          led_to = step->rule->apply(sets, led_to, nodes.at(step->from).left);
        }
        if (std::exchange(node.left, led_to) == led_to) continue;
        has_shrunk = true;
        for (const CoreId successor : node.successors) nodes.at(successor).is_due = true;
      }
    }
    return std::ranges::any_of(
        nodes, [](const auto& entry) { return entry.second.left != TupleSets::empty; });
  }

  const SetGraph& graph;
  TupleSets& sets;
  std::span<const TupleSets::Set> reached;
  Budget& budget;
};

}  // namespace

bool has_cycle(const SetGraph& graph, TupleSets& sets, std::span<const TupleSets::Set> reached,
               Budget& budget) {
  return CycleFinder{graph, sets, reached, budget}.find();
}

}  // namespace poolproof::checker::detail
