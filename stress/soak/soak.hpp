// Runs rounds under a watchdog, in one child process for each variant and scenario.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/result.hpp"
#include "soak/rounds.hpp"
#include "support/budget.hpp"

namespace poolproof::soak {

struct Settings {
  std::vector<std::string> files;     ///< With none, the rounds are random mixes.
  std::vector<std::string> variants;  ///< With none, the hardened ones.
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> tasks;  ///< For each variant and scenario, as is the next.
  std::optional<std::uint64_t> rounds;
  double watchdog_seconds = 60;
  Plant plant = Plant::none;
};

/// The budget is shared evenly. Throws BadInput.
report::Report run(const Settings& settings, const Budget& budget);

}  // namespace poolproof::soak
