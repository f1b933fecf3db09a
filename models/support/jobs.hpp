// Runs jobs in child processes, so that one that crashes or hangs takes nothing else with it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "support/budget.hpp"

namespace poolproof::inline support {

/// A job's count of its work so far, which its parent can see.
using WorkCounter = std::atomic<std::uint64_t>;

struct JobEnd {
  std::optional<std::string> output;  ///< What the job returned, if it did.
  std::string failure;                ///< Otherwise why not: "was killed by signal 9 (Killed)".
};

struct Jobs {
  std::size_t count = 0;
  int at_once = 1;

  /// Runs in a child. It should return soon after the budget is spent, or it is killed.
  std::function<std::string(std::size_t index, WorkCounter& work)> run;

  /// Called in the parent as each job ends, and for each that the budget left no time to start.
  std::function<void(std::size_t index, const JobEnd& end)> on_end;

  /// Optional. Called in the parent about ten times a second, with the sum of all jobs' work.
  std::function<void(std::size_t ended, std::uint64_t work)> on_progress;

  /// How long a job may go on after the budget is spent.
  double grace_seconds = 5;
};

/// Starts the jobs in order and returns when all have ended. The caller has no other thread.
void run_jobs(const Jobs& jobs, const Budget& budget);

/// The cores that this process may use.
int available_cores();

}  // namespace poolproof::inline support
