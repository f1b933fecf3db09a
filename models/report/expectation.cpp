#include "report/expectation.hpp"

#include <fmt/format.h>

#include <limits>
#include <vector>

#include "support/budget.hpp"

namespace poolproof::report {
namespace {

int reach_of(std::optional<int> bound) { return bound.value_or(std::numeric_limits<int>::max()); }

std::string limit_note(const checker::SearchResult& search) {
  const std::string cause = search.limit.empty() ? "the first violation" : search.limit;
  std::string note = "stopped by " + cause;
  if (search.covered_bound) note += fmt::format(", with bound {} covered", *search.covered_bound);
  if (is_time_or_memory(cause)) note += "; `pool-check fuzz` samples deeper schedules";
  return note;
}

}  // namespace

std::string bound_text(std::optional<int> bound) {
  return bound ? fmt::format("bound {}", *bound) : "no bound";
}

bool is_surprise(const checker::Trace& violation, const Expectation& expectation) {
  return !expectation.violated.contains(violation.property) &&
         (expectation.hardened || violation.preemptions <= reach_of(expectation.bound));
}

Result judge(const checker::SearchResult& search, std::optional<int> bound,
             const Expectation& expectation) {
  Result result{.verdict = search.complete ? Verdict::holds : Verdict::inconclusive,
                .status = search.complete ? Status::expected : Status::undecided,
                .bound = bound,
                .complete = search.complete,
                .executions = search.executions,
                .seconds = search.seconds,
                .coverage = bound_text(bound)};
  std::set<std::string> missing = expectation.violated;
  std::vector<std::string> surprises;
  std::vector<std::string> beyond;
  for (const checker::Trace& violation : search.violations) {
    result.verdict = Verdict::violated;
    result.violated.push_back(violation.property);
    if (missing.erase(violation.property) > 0) continue;
    (is_surprise(violation, expectation) ? surprises : beyond).push_back(violation.property);
  }

  const int covered = search.complete ? reach_of(bound) : search.covered_bound.value_or(-1);
  const bool shown_missing = !missing.empty() && covered >= reach_of(expectation.bound);
  if (shown_missing || !surprises.empty()) result.status = Status::unexpected;

  std::vector<std::string> notes;
  const auto note = [&](const std::string& label, const auto& properties) {
    if (!properties.empty())
      notes.push_back(fmt::format("{}: {}", label, fmt::join(properties, ", ")));
  };
  const std::string own_bound = bound_text(expectation.bound);
  note("not expected", surprises);
  note("only above the file's " + own_bound, beyond);
  note(shown_missing ? "expected but not found" : "not reached, but expected with " + own_bound,
       missing);
  if (!search.complete) notes.push_back(limit_note(search));
  result.note = fmt::format("{}", fmt::join(notes, "; "));
  return result;
}

}  // namespace poolproof::report
