// One search of every schedule, which keeps for each core the set of private parts that go with it.
// It runs a move once for a core and the moving thread's part, whatever the other parts are.
//
// It keeps no paths, so it can only show that nothing is violated. docs/checker.md has the
// argument.
#pragma once

#include "engine/search/pass.hpp"

namespace poolproof::checker::detail {

/// Returns PassEnd::stopped wherever a search of single states must decide instead.
PassEnd run_set_pass(Search& search, Merging merging);

}  // namespace poolproof::checker::detail
