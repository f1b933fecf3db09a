// One depth-first search of the schedules within a bound.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "budget.hpp"
#include "conflicts.hpp"
#include "machine.hpp"
#include "state_graph.hpp"

namespace poolproof::checker::detail {

/// What the passes of one search have in common.
struct Search {
  const Program& program;
  const SearchOptions& options;
  Budget budget{options.limits};
  Findings findings;
  Conflicts conflicts;

  bool uses(const char* reduction) const { return !options.disabled.contains(reduction); }

  /// Counting or showing each execution needs them all in one process.
  int jobs() const { return options.limits.executions || options.on_execution ? 1 : options.jobs; }
};

struct PassPlan {
  std::optional<int> bound;
  Merging merging = Merging::local_steps;
  std::function<bool()> satisfied;  ///< Says that the findings are enough.
};

enum class PassEnd : std::uint8_t {
  covered,      ///< Every schedule within the bound.
  covered_all,  ///< Every schedule at all, because the bound ruled out no move.
  stale,        ///< It learned of a conflict too late, and must be repeated.
  stopped,      ///< By a limit, or because it was satisfied.
};

PassEnd run_pass(Search& search, const PassPlan& plan);

}  // namespace poolproof::checker::detail
