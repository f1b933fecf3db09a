// A scenario, played on the pool and judged by the properties, as a program for stock Relacy.
#pragma once

#include <cstdint>

#include "pool/harness/pool_program.hpp"

namespace poolproof::relacy {

/// A fault that the runtime can give the pool, to show that the properties notice it.
enum class Plant : std::uint8_t {
  none,
  cas_as_store,  ///< Each compare-and-set of ctl is a plain store.
};

/// As harness::pool_program, but for the functions of stock/search.hpp.
checker::Program pool_program(const scenario::Scenario& scenario, Variant variant,
                              harness::Outcomes outcomes, Plant plant);

}  // namespace poolproof::relacy
