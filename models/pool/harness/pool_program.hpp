// A scenario, played on the pool and judged by the properties, as a program for the checker.
#pragma once

#include <cstdint>

#include <poolproof/checker/search.hpp>
#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"

namespace poolproof::harness {

/// What a search's outcomes are.
enum class Outcomes : std::uint8_t {
  endings,          ///< How each execution ended, in the words of scenario::describe_outcome.
  dropped_futures,  ///< The name of each task whose future failed, uncancelled, since it never ran.
};

/// The program keeps its own copy of the scenario, which must be valid for the variant. A setup
/// step that cannot return makes a search throw checker::BadProgram, with the text "LINE: cause".
checker::Program pool_program(const scenario::Scenario& scenario, Variant variant,
                              Outcomes outcomes = Outcomes::endings);

}  // namespace poolproof::harness
