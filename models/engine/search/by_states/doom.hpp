// Looks for a state of a native program from which it can never end.
//
// A pass has seen most of its states lead to an end. For the others, the bound may have hidden the
// way, so each is searched from with no bound.
#pragma once

#include "engine/search/by_states/livelock.hpp"

namespace poolproof::checker::detail {

/// `edges` are all of a finished pass's moves, and one that ends an execution leads to state 0.
/// Records a deadlock if some state is doomed, and a limit if that cannot be told.
void look_for_doom(const Program& program, const VisitedSet& states, std::span<const Edge> edges,
                   Findings& findings);

}  // namespace poolproof::checker::detail
