#include "engine/search/components.hpp"

#include <algorithm>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace poolproof::checker::detail {

Components::Components(std::vector<Arc> arcs) {
  std::uint32_t nodes = 0;
  for (const auto& [from, to] : arcs) nodes = std::max({nodes, from + 1, to + 1});
  // A few arcs of a large graph must not cost as much as all of it.
  if (nodes > 2 * arcs.size()) {
    for (const auto& [from, to] : arcs) sparse_nodes_.insert(sparse_nodes_.end(), {from, to});
    std::ranges::sort(sparse_nodes_);
    for (Arc& arc : arcs) arc = {index_of(arc.first), index_of(arc.second)};
    nodes = sparse_nodes_.size();
  }
  using None = boost::no_property;
  using Graph =
      boost::compressed_sparse_row_graph<boost::directedS, None, None, None, std::uint32_t>;
  const Graph graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), nodes);
  arcs = std::vector<Arc>();  // The algorithm needs the room.
  labels_.resize(nodes);
  const auto indices = get(boost::vertex_index, graph);
  boost::strong_components(graph, boost::make_iterator_property_map(labels_.begin(), indices));
}

std::uint32_t Components::index_of(std::uint32_t node) const {
  if (sparse_nodes_.empty()) return node;
  return std::ranges::lower_bound(sparse_nodes_, node) - sparse_nodes_.begin();
}

}  // namespace poolproof::checker::detail
