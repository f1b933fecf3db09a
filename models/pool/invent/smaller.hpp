// The scenarios that are one cut smaller than a given one.
#pragma once

#include <vector>

#include "pool/scenario/scenario.hpp"

namespace poolproof::fuzz {

/// Valid scenarios with fewer threads, then fewer or plainer steps, then a smaller or plainer pool.
/// No chain of them is endless. If `scenario` cannot block by itself, nor can they.
std::vector<scenario::Scenario> smaller_than(const scenario::Scenario& scenario);

}  // namespace poolproof::fuzz
