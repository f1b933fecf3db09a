// The pass by sets, on its own. A whole search would hide its mistakes behind the other passes.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "engine/search/pass.hpp"

namespace poolproof::checker::test {

/// The outcomes, if the pass covers every schedule.
inline std::optional<std::set<std::string>> by_sets(const Program& program,
                                                    const SearchOptions& options) {
  detail::Search search{program, options};
  for (;;) {
    const detail::PassEnd end = run_set_pass(search, detail::Merging::transactions);
    if (end == detail::PassEnd::stale) continue;
    if (end != detail::PassEnd::covered_all) return std::nullopt;
    return std::set<std::string>(search.findings.outcomes.begin(), search.findings.outcomes.end());
  }
}

}  // namespace poolproof::checker::test
