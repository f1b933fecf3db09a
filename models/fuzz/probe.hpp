// One look at one scenario on one variant: a search, sampled schedules, or both.
#pragma once

#include <cstdint>
#include <optional>

#include <poolproof/checker/search.hpp>
#include <poolproof/variant.hpp>

#include "pool/relacy/engine.hpp"
#include "pool/scenario/scenario.hpp"
#include "support/budget.hpp"

namespace poolproof::fuzz {

/// It is counted in executions, so that a probe repeats exactly.
struct Effort {
  std::optional<checker::SearchOptions> search;
  std::uint64_t pct_runs = 0;
  std::uint64_t random_runs = 0;
  std::uint64_t seed = 0;
};

/// A search that gives up after so many executions.
inline checker::SearchOptions short_search(std::optional<int> bound, std::uint64_t executions) {
  return {.bound = bound, .limits = {.executions = executions}};
}

/// The parts' results, joined. `complete` is the search's, and `limit` names only a limit other
/// than the effort and the budget. Runs in this process, and throws checker::BadProgram.
checker::SearchResult probe(const scenario::Scenario& scenario, Variant variant,
                            const Effort& effort, const Budget& budget, relacy::Engine engine = {});

}  // namespace poolproof::fuzz
