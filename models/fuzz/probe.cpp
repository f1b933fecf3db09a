#include "fuzz/probe.hpp"

#include <algorithm>
#include <utility>

#include "pool/harness/pool_program.hpp"

namespace poolproof::fuzz {
namespace {

checker::Limits within(const Budget& budget, checker::Limits limits = {}) {
  limits.on_progress = [&budget](const checker::Progress&) { return !budget.spent(); };
  return limits;
}

void absorb(checker::SearchResult& whole, checker::SearchResult part) {
  whole.executions += part.executions;
  whole.seconds += part.seconds;
  if (whole.limit.empty()) whole.limit = part.limit;
  for (checker::Trace& trace : part.violations) {
    const auto known =
        std::ranges::find(whole.violations, trace.property, &checker::Trace::property);
    if (known == whole.violations.end()) {
      whole.violations.push_back(std::move(trace));
    } else if (trace.preemptions < known->preemptions) {
      *known = std::move(trace);
    }
  }
}

}  // namespace

checker::SearchResult probe(const scenario::Scenario& scenario, Variant variant,
                            const Effort& effort, const Budget& budget) {
  const checker::Program program = harness::pool_program(scenario, variant);
  checker::SearchResult whole;
  if (effort.search && !budget.spent()) {
    checker::SearchOptions options = *effort.search;
    options.limits = within(budget, options.limits);
    whole = checker::explore(program, options);
    const auto most = options.limits.executions;
    if (most && whole.executions >= *most) whole.limit.clear();
  }
  for (const auto& [scheduler, runs] : {std::pair(checker::Scheduler::pct, effort.pct_runs),
                                        {checker::Scheduler::random, effort.random_runs}}) {
    if (runs == 0 || budget.spent()) continue;
    const checker::SampleOptions options{
        .scheduler = scheduler, .seed = effort.seed, .runs = runs, .limits = within(budget)};
    absorb(whole, checker::sample(program, options));
  }
  if (budget.spent()) whole.limit.clear();
  return whole;
}

}  // namespace poolproof::fuzz
