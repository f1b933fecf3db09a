// Recognises upstream's known defects in a counterexample.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <poolproof/checker/trace.hpp>
#include <poolproof/variant.hpp>

namespace poolproof::harness {

/// The ids, as in docs/findings.md, that these counterexamples match, sorted. Each matches at most
/// one: it must break that defect's property by that defect's steps, on a variant that lacks its
/// repair. It reads the narrator's words, so it serves both engines.
std::vector<std::string> defects_shown(std::span<const checker::Trace> traces, Variant variant);

}  // namespace poolproof::harness
