// Retells the checker's operations in the pool's own language.
#pragma once

#include <memory>

#include <poolproof/checker/search.hpp>
#include <poolproof/variant.hpp>

#include "pool/harness/observation.hpp"
#include "pool/play/plan.hpp"

namespace poolproof::harness {

std::unique_ptr<checker::Observer> make_narrator(std::shared_ptr<const scenario::Plan> plan,
                                                 Variant variant, Sight sight);

}  // namespace poolproof::harness
