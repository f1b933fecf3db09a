// The strongly connected components of a directed graph.
#pragma once

#include <cstdint>
#include <vector>

namespace poolproof::checker::detail {

struct Arc {
  std::uint32_t from;
  std::uint32_t to;
};

inline constexpr std::uint32_t on_no_cycle = ~0U;

/// For each arc, a label for the component that holds both its ends, or else on_no_cycle. Nodes may
/// have any numbers.
std::vector<std::uint32_t> components_of(std::vector<Arc> arcs);

}  // namespace poolproof::checker::detail
