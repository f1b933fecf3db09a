// Cutting a finding down: in threads, steps and sizes, and then in preemptions.
#pragma once

#include <cstddef>
#include <utility>

#include <poolproof/checker/trace.hpp>
#include <poolproof/variant.hpp>

#include "pool/relacy/engine.hpp"
#include "pool/scenario/scenario.hpp"
#include "support/budget.hpp"

namespace poolproof::fuzz {

/// A scenario, and an execution of it that breaks a property.
struct Witness {
  scenario::Scenario scenario;
  checker::Trace trace;
};

/// Preemptions, then steps. The less it is, the quicker the witness is to shrink.
std::pair<int, std::size_t> weight_of(const Witness& witness);

/// The same scenario for this variant alone, at the trace's bound, and expecting its property.
Witness as_found(Witness witness, const NamedVariant& variant);

/// Like as_found(), but as small as it can be made before the budget is spent, and expecting all
/// that is violated at its bound. Runs in this process. Given time, it repeats exactly.
Witness shrink(Witness witness, const NamedVariant& variant, const Budget& budget,
               relacy::Engine engine = {});

}  // namespace poolproof::fuzz
