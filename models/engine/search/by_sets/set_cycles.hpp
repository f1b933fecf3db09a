// Whether the states that a pass by sets has found have a cycle that is made of steps alone.
#pragma once

#include <span>

#include "engine/search/by_sets/set_graph.hpp"
#include "engine/trace/budget.hpp"

namespace poolproof::checker::detail {

/// `reached` has each core's tuples. It also says true if it runs out of time or memory.
bool has_cycle(const SetGraph& graph, TupleSets& sets, std::span<const TupleSets::Set> reached,
               Budget& budget);

}  // namespace poolproof::checker::detail
