// Recognises upstream's known defects in a counterexample.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <poolproof/checker/trace.hpp>
#include <poolproof/variant.hpp>

#include "pool/findings/table.hpp"

namespace poolproof::findings {

/// The defect whose property it breaks by that defect's steps, on a variant that lacks the repair.
/// Null if there is none. It reads the narrator's words, so it serves both engines.
const Finding* match(const checker::Trace& trace, Variant variant);

/// The ids of those that these counterexamples match, sorted.
std::vector<std::string> ids_matched(std::span<const checker::Trace> traces, Variant variant);

}  // namespace poolproof::findings
