// From the choices that a search kept to the traces that it reports.
#pragma once

#include <poolproof/checker/search.hpp>

#include "engine/machine/machine.hpp"
#include "engine/trace/budget.hpp"

namespace poolproof::checker::detail {

/// Tries, with a fixed effort, to violate each property with fewer preemptions than its trace has.
void shorten(const Program& program, Findings& findings, int fewest_possible);

/// Replays each violation, and fills in all of the result but what was covered.
SearchResult conclude(const Program& program, const Findings& findings, const Budget& budget);

}  // namespace poolproof::checker::detail
