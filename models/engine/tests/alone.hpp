// A pass with no bound, on its own. A whole search would hide its mistakes behind the other passes.
#pragma once

#include <optional>
#include <ostream>
#include <set>
#include <string>

#include "engine/search/pass.hpp"

namespace poolproof::checker::test {

/// The outcomes, if the pass by sets covers every schedule.
inline std::optional<std::set<std::string>> by_sets(const Program& program,
                                                    const SearchOptions& options) {
  detail::Search search{program, options};
  for (;;) {
    const detail::PassEnd end = run_set_pass(search, {.merging = detail::Merging::transactions});
    if (end == detail::PassEnd::stale) continue;
    if (end != detail::PassEnd::covered_all) return std::nullopt;
    return std::set<std::string>(search.findings.outcomes.begin(), search.findings.outcomes.end());
  }
}

struct Found {
  std::set<std::string> outcomes;
  std::set<std::string> violated;
  std::uint64_t states = 0;  ///< In the pass that was not stale.
  bool renamed = false;

  bool operator==(const Found& other) const {
    return outcomes == other.outcomes && violated == other.violated;
  }
  friend void PrintTo(const Found& found, std::ostream* out) {  // NOLINT(*-identifier-naming)
    for (const auto& words : {found.violated, found.outcomes}) {
      for (const std::string& word : words) *out << word << "; ";
    }
  }
};

/// What the pass by single states finds.
inline Found by_states(const Program& program, const SearchOptions& options) {
  detail::Search search{program, options};
  search.findings.has_twins = program.nameless;
  const detail::PassPlan plan{std::nullopt, detail::Merging::transactions, [] { return false; }};
  do {
    search.budget.used.states = 0;
  } while (run_state_pass(search, plan) == detail::PassEnd::stale);
  Found found{.outcomes = {search.findings.outcomes.begin(), search.findings.outcomes.end()},
              .states = search.budget.used.states,
              .renamed = search.renames(std::nullopt)};
  for (const auto& [property, trace] : search.findings.violations) found.violated.insert(property);
  return found;
}

}  // namespace poolproof::checker::test
