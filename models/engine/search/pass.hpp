// A pass is one search of the schedules within one bound, or of all. explore.cpp runs several.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/machine/machine.hpp"
#include "engine/reduce/conflicts.hpp"
#include "engine/trace/budget.hpp"

namespace poolproof::checker::detail {

/// What the passes of one search have in common.
struct Search {
  const Program& program;
  const SearchOptions& options;
  Budget budget{options.limits};
  Findings findings;
  Conflicts conflicts;
  Suspects suspects;

  bool uses(const char* reduction) const { return !options.disabled.contains(reduction); }

  MachineOptions machine_options() {
    using Races = MachineOptions::Races;
    return {.races = uses("cache") ? Races::in_the_key : Races::by_vector_clocks,
            .spurious_wakeups = options.spurious_wakeups,
            .counts_commute = uses("counts"),
            .conflicts = uses("local-steps") ? &conflicts : nullptr,
            .suspects = &suspects};
  }

  /// Whether each execution is to be counted or shown.
  bool follows_executions() const { return options.limits.executions || options.on_execution; }

  int jobs() const { return follows_executions() ? 1 : options.jobs; }
};

struct PassPlan {
  std::optional<int> bound;
  Merging merging = Merging::local_steps;
  std::function<bool()> satisfied;  ///< Says that the findings are enough.
};

enum class PassEnd : std::uint8_t {
  covered,      ///< Every schedule within the bound.
  covered_all,  ///< Every schedule at all, because the bound ruled out no move.
  stale,        ///< It learned of a conflict, a suspect or a habit too late, and must be repeated.
  stopped,      ///< By a limit, or because it was satisfied.
};

/// Depth first, a state at a time.
PassEnd run_state_pass(Search& search, const PassPlan& plan);

/// Every schedule, many states at a time. It stops wherever run_state_pass must decide instead.
PassEnd run_set_pass(Search& search, Merging merging);

}  // namespace poolproof::checker::detail
