#include "jvm/suspects.hpp"

#include <utility>

#include "pool/invent/invent.hpp"

namespace poolproof::jvm {

Comparison judge_script(scenario::Scenario& script, Variant variant, Upstream& upstream,
                        const Budget& budget) {
  const std::vector<std::string> whole = upstream.snapshots(script, variant);
  Comparison comparison = follow(script, variant, whole, budget, Effort::quick);
  if (comparison.agrees()) return comparison;

  // It takes each cut after which the script is still suspect.
  scenario::Scenario small = script;
  std::vector<std::string> snapshots = whole;
  for (bool shrunk = true; std::exchange(shrunk, false);) {
    for (scenario::Scenario& smaller : fuzz::smaller_than(small)) {
      std::vector<std::string> seen = upstream.snapshots(smaller, variant);
      const bool is_suspect = !follow(smaller, variant, seen, budget, Effort::quick).agrees();
      if (budget.spent()) break;
      if (!is_suspect) continue;
      small = std::move(smaller);
      snapshots = std::move(seen);
      shrunk = true;
      break;
    }
  }
  comparison = follow(small, variant, snapshots, budget);
  if (comparison.agreement != Agreement::differs) return follow(script, variant, whole, budget);
  script = std::move(small);
  return comparison;
}

}  // namespace poolproof::jvm
