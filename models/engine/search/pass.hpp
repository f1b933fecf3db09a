// A pass is one search of the schedules within one bound, or of all. explore.cpp runs several.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/machine/machine.hpp"
#include "engine/reduce/conflicts.hpp"
#include "engine/state/moved_stack.hpp"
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

  /// Whether the program has been seen to need old stores.
  bool is_weak() const {
    return findings.weaker_orders && program.memory_model == MemoryModel::rc11;
  }

  bool is_movable() const {
    return program.nameless && program.movable && program.native == nullptr &&
           MovedStack::is_possible;
  }

  /// Whether states are compared by their Shape, which knows nothing of old stores. Under a bound,
  /// or with no two threads to exchange and no parts to move, that costs more than it saves.
  bool renames(std::optional<int> bound) const {
    return !bound && (findings.has_twins || is_movable()) && uses("symmetry") && uses("cache") &&
           !is_weak() && !findings.needs_names;
  }

  /// Whether a pass by sets can keep to that.
  bool moves_parts() const { return renames(std::nullopt) && is_movable(); }

  MachineOptions machine_options(std::optional<int> bound) {
    using Races = MachineOptions::Races;
    return {.races = uses("cache") ? Races::in_the_key : Races::by_vector_clocks,
            .spurious_wakeups = options.spurious_wakeups,
            .counts_commute = uses("counts"),
            .drops_statistics = uses("statistics"),
            .renames = renames(bound),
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
  /// A pass by sets stops early unless each of its first moves stands for this many states.
  std::uint64_t least_gain = 0;
};

enum class PassEnd : std::uint8_t {
  covered,      ///< Every schedule within the bound.
  covered_all,  ///< Every schedule at all, because the bound ruled out no move.
  stale,        ///< It learned of a conflict, a suspect or a habit too late, and must be repeated.
  stopped,      ///< By a limit, or because it was satisfied.
  glimpsed,     ///< A pass by sets has met a new violation, to which it knows no path.
};

/// Makes about so many random moves, for the sake of what Conflicts learns from them.
void scout(Search& search, const PassPlan& plan, std::uint64_t moves);

/// Depth first, a state at a time.
PassEnd run_state_pass(Search& search, const PassPlan& plan);

/// Every schedule, many states at a time. It stops wherever run_state_pass must decide instead.
PassEnd run_set_pass(Search& search, const PassPlan& plan);

}  // namespace poolproof::checker::detail
