// Whether the checker reaches every outcome that the JVM showed for a racing scenario.
#pragma once

#include <set>
#include <string>

#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"
#include "report/result.hpp"
#include "support/budget.hpp"

namespace poolproof::jvm {

/// Searches at the scenario's bound, and at higher ones while an outcome of `seen` is unreached.
/// Fills in all of the result but its names and its time. Throws checker::BadProgram.
report::Result judge_outcomes(const scenario::Scenario& scenario, Variant variant,
                              const std::set<std::string>& seen, const Budget& budget);

}  // namespace poolproof::jvm
