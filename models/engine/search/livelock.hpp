// Looks among the recorded edges for a cycle in which every thread that can step does.
#pragma once

#include <optional>
#include <vector>

#include "engine/search/state_graph.hpp"

namespace poolproof::checker::detail {

/// A way from the first state into a cycle, and once round it.
struct Lasso {
  std::vector<Stride> stem;
  std::vector<Stride> cycle;
};

std::optional<Lasso> find_livelock(const StateGraph& graph);

}  // namespace poolproof::checker::detail
