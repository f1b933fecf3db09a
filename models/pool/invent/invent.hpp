// Scenarios that nobody wrote: random ones, and smaller ones than a given one.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pool/scenario/scenario.hpp"

namespace poolproof::fuzz {

enum class Scale : std::uint8_t {
  tiny,   ///< Small enough to search with no reduction.
  usual,  ///< Up to three threads and about a dozen steps.
};

/// A valid scenario that cannot block by itself. It depends on the arguments alone.
scenario::Scenario invent(std::uint64_t seed, std::uint64_t run, Scale scale = Scale::usual);

/// Valid scenarios that are one cut smaller: with fewer threads, then fewer or plainer steps, then
/// a smaller or plainer pool. No chain of them is endless. If `scenario` cannot block by itself,
/// nor can they.
std::vector<scenario::Scenario> smaller_than(const scenario::Scenario& scenario);

/// The rule that the scenario breaks, if any. docs/fuzzing.md gives the argument.
std::optional<std::string_view> may_block_itself(const scenario::Scenario& scenario);

}  // namespace poolproof::fuzz
