// Whether a search found what a scenario's [expect] table says.
#pragma once

#include <optional>
#include <set>
#include <string>

#include <poolproof/checker/search.hpp>

#include "report/result.hpp"

namespace poolproof::report {

struct Expectation {
  std::set<std::string> violated;  ///< The exact set, at `bound`.
  std::optional<int> bound;
  bool hardened = false;  ///< A hardened variant may violate nothing else at any bound.
};

/// The outcome of a search up to `bound`, with its verdict, status and note. The caller adds the
/// names, the traces and the details.
Result judge(const checker::SearchResult& search, std::optional<int> bound,
             const Expectation& expectation);

/// Whether this violation alone makes a result unexpected.
bool is_surprise(const checker::Trace& violation, const Expectation& expectation);

/// "bound 2", or "no bound".
std::string bound_text(std::optional<int> bound);

}  // namespace poolproof::report
