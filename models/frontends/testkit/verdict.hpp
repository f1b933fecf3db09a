// What a search found, in words.
#pragma once

#include <string_view>

#include <poolproof/check/search.hpp>

#include "frontends/testkit/search.hpp"

namespace poolproof::check::detail {

/// The body's own outcomes start with a mark, so that none is taken for one of the checker's.
inline constexpr char users_outcome = '=';

Result wrong_option(std::string_view cause);

/// Follows the schedule to its violation. Throws checker::Diverged.
Result violation(const checker::Program& program, const Schedule& schedule,
                 const Identity& identity);

/// `remark` is a sentence on the violation.
Result verdict_on(const checker::SearchResult& found, const checker::Program& program,
                  const Request& request, const std::string& remark = "");

/// The one that a verdict shows.
const checker::Trace& simplest(const std::vector<checker::Trace>& violations);

/// " with at most 2 preemptions", or nothing.
std::string within(std::optional<int> bound);

}  // namespace poolproof::check::detail
