#include "fuzz/probe.hpp"

#include <algorithm>
#include <utility>

namespace poolproof::fuzz {
namespace {

checker::Limits within(const Budget& budget, checker::Limits limits = {}) {
  limits.on_progress = [&budget](const checker::Progress&) { return !budget.spent(); };
  return limits;
}

void absorb(checker::SearchResult& whole, checker::SearchResult part) {
  whole.executions += part.executions;
  whole.states += part.states;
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
                            const Effort& effort, const Budget& budget, relacy::Engine engine) {
  const checker::Program program = engine.program(scenario, variant);
  checker::SearchResult whole;
  if (effort.search && !budget.spent()) {
    checker::SearchOptions options = *effort.search;
    options.limits = within(budget, options.limits);
    whole = engine.explore(program, options);
    const auto most = options.limits.executions;
    if (most && whole.executions >= *most) whole.limit.clear();
  }
  for (const auto& [scheduler, runs] : {std::pair(checker::Scheduler::pct, effort.pct_runs),
                                        {checker::Scheduler::random, effort.random_runs}}) {
    if (runs == 0 || budget.spent()) continue;
    // Relacy samples in one way only, and would draw the same schedules twice.
    const bool again = engine.is_relacy() && scheduler == checker::Scheduler::pct;
    const std::uint64_t seed = again ? ~effort.seed : effort.seed;
    const checker::SampleOptions options{
        .scheduler = scheduler, .seed = seed, .runs = runs, .limits = within(budget)};
    absorb(whole, engine.sample(program, options));
  }
  if (budget.spent()) whole.limit.clear();
  return whole;
}

}  // namespace poolproof::fuzz
