// Runs numbered trials in child processes, keeps the first violation of each property, and shrinks
// and saves it. What it finds does not depend on the number of processes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/findings.hpp"
#include "fuzz/probe.hpp"
#include "support/files.hpp"

namespace poolproof::fuzz {

struct Trial {
  std::string subject;  ///< Findings are grouped by this, the variant and the property.
  scenario::Scenario scenario;
  std::vector<scenario::Tuned> variants;  ///< Those that cannot play the scenario are passed over.
  Effort effort;
  std::string file;  ///< Where the scenario is from, or nothing if it was invented.
};

struct Campaign {
  int jobs = 1;
  std::string folder;
  bool no_shrink = false;
  bool stop_at_first = false;
  std::vector<std::string> until;  ///< If given, it stops once every tally has all of these.
  std::vector<Tally> tallies;      ///< One for each subject and variant that a trial may have.
};

/// A child process that outlasts the budget by this much is killed.
inline constexpr double patience_seconds = 20;

/// For the progress line, with some executions that the tallies lack as yet.
std::string progress_of(const Campaign& campaign, std::string_view doing,
                        std::uint64_t more_executions);

/// All that it could save.
Paths possible_files(const Campaign& campaign);

/// Runs trials 0 to `count` - 1, or until the budget is spent, and returns how many ran. They fill
/// in the tallies, and add their errors to `report`.
std::uint64_t run_trials(Campaign& campaign, std::uint64_t count,
                         const std::function<Trial(std::uint64_t number)>& source,
                         const Budget& budget, report::Report& report);

}  // namespace poolproof::fuzz
