// Rules under which a scenario cannot block by itself, so that any deadlock is the pool's.
#pragma once

#include <optional>
#include <string_view>

#include "pool/scenario/scenario.hpp"

namespace poolproof::fuzz {

/// The rule that the scenario breaks, if any. docs/fuzzing.md gives the argument.
std::optional<std::string_view> may_block_itself(const scenario::Scenario& scenario);

}  // namespace poolproof::fuzz
