// A scenario as text. docs/scenarios.md describes the format.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "pool/scenario/scenario.hpp"
#include "support/text.hpp"

namespace poolproof::scenario {

// The words for each enumeration, in its order.
inline constexpr std::array<std::string_view, 4> rejection_names{"abort", "caller-runs", "discard",
                                                                 "discard-oldest"};
inline constexpr std::array<std::string_view, 2> order_names{"fifo", "priority"};
inline constexpr std::array<std::string_view, 7> stat_names{
    "pool_size", "active", "queued", "completed", "largest", "task_count", "submitted"};

/// The verb as a file spells it: "shutdown-now", "throw rejected".
std::string_view spelling(Verb verb);

/// Reads one step, such as "execute late". Throws BadInput.
Step parse_step(std::string_view text);

/// Reads and validates a scenario. Throws BadInput with the text "FILE:LINE: cause".
/// Names that differ only in letter case or Unicode form all get the spelling that came first.
Scenario parse(std::string_view text, std::string_view file = "scenario");

/// parse_step() reads this back as an equal step.
std::string to_string(const Step& step);

/// parse() reads this back as an equal scenario, if the scenario is valid.
std::string to_toml(const Scenario& scenario);

}  // namespace poolproof::scenario
