// Random scenarios, from rapidcheck.
#pragma once

#include <cstdint>

#include "pool/scenario/scenario.hpp"

namespace poolproof::fuzz {

enum class Scale : std::uint8_t {
  tiny,   ///< Small enough to search with no reduction.
  usual,  ///< Up to three threads and about a dozen steps.
};

/// A valid scenario that cannot block by itself. It depends on the arguments alone.
scenario::Scenario invent(std::uint64_t seed, std::uint64_t run, Scale scale = Scale::usual);

}  // namespace poolproof::fuzz
