// A scenario, played on the pool and judged by the properties, as a program for the checker.
#pragma once

#include <poolproof/checker/search.hpp>
#include <poolproof/variant.hpp>

#include "scenario/scenario.hpp"

namespace poolproof::harness {

/// The program keeps its own copy of the scenario, which must be valid for the variant. A setup
/// step that cannot return makes a search throw checker::BadProgram, with the text "LINE: cause".
checker::Program pool_program(const scenario::Scenario& scenario, Variant variant);

}  // namespace poolproof::harness
