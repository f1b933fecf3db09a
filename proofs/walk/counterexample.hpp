// Looks for a path of the table, from its initial state, to a state in which a theorem is false.
// For liveness it may also end in a loop that a fair scheduler can repeat for ever.
// It tries small pools and few calls, so finding none shows nothing.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/claims.hpp"
#include "support/budget.hpp"
#include "walk/state.hpp"

namespace poolproof::proofs {

struct Move {
  const Step* step;
  std::size_t thread;
  std::size_t child;  ///< The stack for a thread that the step starts.
};

/// It points into the table that it is a path of.
struct Path {
  Parameters parameters;
  std::vector<Move> moves;
  std::size_t looping = 0;  ///< How many of the last moves repeat for ever.
};

std::optional<Path> find_counterexample(const Table& table, const Theorem& theorem,
                                        const Budget& budget);

/// A line for each step, apart from returns to a caller, and then the last state.
std::string to_text(const Table& table, const Path& path);

}  // namespace poolproof::proofs
