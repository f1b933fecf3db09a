// Random scripts: scenarios that are all setup.
#pragma once

#include <cstdint>

#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"

namespace poolproof::jvm {

/// A valid script that the variant and its upstream can both play. It depends on the arguments
/// alone. Its steps may block, which the checker's own setup would refuse.
scenario::Scenario script_for(Variant variant, std::uint32_t seed, std::uint32_t number);

}  // namespace poolproof::jvm
