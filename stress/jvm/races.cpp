// Whether the checker reaches every outcome that the JVM showed for a racing scenario.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "jvm/compare.hpp"
#include "pool/harness/pool_program.hpp"
#include "support/table.hpp"

namespace poolproof::jvm {
namespace {

// Past this, one search with no bound is cheaper than more with one.
constexpr int highest_bound = 4;

std::vector<std::string> without(const std::set<std::string>& all,
                                 const std::set<std::string>& some) {
  std::vector<std::string> rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

}  // namespace

report::Result judge_outcomes(const scenario::Scenario& scenario, Variant variant,
                              const std::set<std::string>& seen, const Budget& budget) {
  const checker::Program program = harness::pool_program(scenario, variant);
  checker::SearchOptions options{.bound = scenario.bound};
  options.limits.on_progress = [&](const auto&) { return !budget.spent(); };
  checker::SearchResult search = checker::explore(program, options);
  while (search.complete && options.bound && !std::ranges::includes(search.outcomes, seen)) {
    options.bound =
        options.bound < highest_bound ? std::optional(*options.bound + 1) : std::nullopt;
    search = checker::explore(program, options);
  }

  const std::vector<std::string> unreached = without(seen, search.outcomes);
  report::Result result{.bound = options.bound};
  result.coverage = fmt::format("{} of {} at bound {}", seen.size() - unreached.size(),
                                counted(search.outcomes.size(), "outcome"),
                                options.bound ? std::to_string(*options.bound) : "none");
  result.extra = {{"outcomes_seen", std::vector(seen.begin(), seen.end())},
                  {"outcomes_unseen", without(search.outcomes, seen)},
                  {"outcomes_unreached", unreached}};
  if (unreached.empty() && search.complete) {
    result.verdict = report::Verdict::sampled;
    result.status = report::Status::expected;
  } else if (search.complete) {
    result.verdict = report::Verdict::violated;
    result.status = report::Status::unexpected;
    result.violated = {"reachable-outcomes"};
  } else {
    result.note = "stopped by " + std::string(budget.spent() ? budget.cause() : search.limit);
  }
  if (!unreached.empty()) {
    result.details = fmt::format("The JVM showed, and the checker did not reach:\n  {}\n",
                                 fmt::join(unreached, "\n  "));
  }
  return result;
}

}  // namespace poolproof::jvm
