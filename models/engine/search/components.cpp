#include "engine/search/components.hpp"

#include <algorithm>
#include <utility>

namespace poolproof::checker::detail {
namespace {

constexpr std::uint32_t no_arc = ~0U;

/// Numbers the nodes from 0, if they would leave wide gaps. Returns a number above them all.
std::size_t close_gaps(std::vector<Arc>& arcs) {
  std::size_t limit = 0;
  for (const Arc& arc : arcs) limit = std::max<std::size_t>(limit, std::max(arc.from, arc.to) + 1);
  if (limit <= 2 * arcs.size()) return limit;
  std::vector<std::uint32_t> nodes;
  for (const Arc& arc : arcs) nodes.insert(nodes.end(), {arc.from, arc.to});
  std::ranges::sort(nodes);
  for (Arc& arc : arcs) {
    arc.from = std::ranges::lower_bound(nodes, arc.from) - nodes.begin();
    arc.to = std::ranges::lower_bound(nodes, arc.to) - nodes.begin();
  }
  return nodes.size();
}

/// Walks depth first from each root in turn, and calls `leave(node, root)` after a node's
/// successors.
template <class Leave>
void walk(const std::vector<Arc>& arcs, const std::vector<std::uint32_t>& roots, Leave leave) {
  std::vector<std::uint32_t> first_arc(roots.size(), no_arc);
  std::vector<std::uint32_t> next_arc(arcs.size());
  for (std::uint32_t arc = 0; arc < arcs.size(); ++arc) {
    next_arc[arc] = std::exchange(first_arc[arcs[arc].from], arc);
  }
  std::vector<bool> seen(roots.size());
  std::vector<std::uint32_t> path;
  const auto enter = [&](std::uint32_t node) {
    if (!seen[node]) path.push_back(node);
    seen[node] = true;
  };
  for (const std::uint32_t root : roots) {
    for (enter(root); !path.empty();) {
      if (std::uint32_t& arc = first_arc[path.back()]; arc != no_arc) {
        enter(arcs[std::exchange(arc, next_arc[arc])].to);
      } else {
        leave(path.back(), root);
        path.pop_back();
      }
    }
  }
}

}  // namespace

// Kosaraju's two passes.
std::vector<std::uint32_t> components_of(std::vector<Arc> arcs) {
  std::vector<std::uint32_t> labels(close_gaps(arcs));
  for (std::uint32_t node = 0; node < labels.size(); ++node) labels[node] = node;
  std::vector<std::uint32_t> order;
  walk(arcs, labels, [&](std::uint32_t node, std::uint32_t /*root*/) { order.push_back(node); });
  std::ranges::reverse(order);
  for (Arc& arc : arcs) std::swap(arc.from, arc.to);
  walk(arcs, order, [&](std::uint32_t node, std::uint32_t root) { labels[node] = root; });

  std::vector<std::uint32_t> components;
  components.reserve(arcs.size());
  for (const Arc& arc : arcs) {
    components.push_back(labels[arc.from] == labels[arc.to] ? labels[arc.to] : on_no_cycle);
  }
  return components;
}

}  // namespace poolproof::checker::detail
