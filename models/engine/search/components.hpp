// The strongly connected components of a directed graph. An arc lies on a cycle just when both its
// ends are in one component.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace poolproof::checker::detail {

/// From the first node to the second. Nodes may have any numbers.
using Arc = std::pair<std::uint32_t, std::uint32_t>;

class Components {
 public:
  static constexpr std::size_t bytes_per_arc = 20;  ///< While they are being found.

  explicit Components(std::vector<Arc> arcs);

  /// The label of a node that is an end of some arc.
  std::uint32_t of(std::uint32_t node) const { return labels_[index_of(node)]; }
  bool on_a_cycle(Arc arc) const { return of(arc.first) == of(arc.second); }

 private:
  std::uint32_t index_of(std::uint32_t node) const;

  std::vector<std::uint32_t> sparse_nodes_;  ///< Sorted. Empty if numbers can serve as indices.
  std::vector<std::uint32_t> labels_;
};

/// The edges that lie on a cycle, by component. An edge is anything with a `from` and a `to`.
template <class Edges>
auto cyclic_components(const Edges& edges) {
  std::vector<Arc> arcs;
  arcs.reserve(edges.size());
  for (const auto& edge : edges) arcs.emplace_back(edge.from, edge.to);
  const Components components(std::move(arcs));
  std::map<std::uint32_t, std::vector<typename Edges::value_type>> found;
  for (const auto& edge : edges) {
    if (components.on_a_cycle({edge.from, edge.to})) found[components.of(edge.to)].push_back(edge);
  }
  return found;
}

}  // namespace poolproof::checker::detail
