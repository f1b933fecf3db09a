// What came of playing a scenario, as its own threads and tasks could tell from outside the pool.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/stats.hpp>

#include "pool/play/plan.hpp"

namespace poolproof::scenario {

enum class StepResult : std::uint8_t {
  none,       ///< The step was never reached, or never returned.
  done,       ///< It returned. If it has an answer, that was true.
  no_effect,  ///< `cancel`, `remove` or a wait for the pool returned false.
  skipped,    ///< Its task had not been accepted yet, or the pool had been destroyed.
  refused,    ///< It threw RejectedExecution, or a setter refused its value.
  no_thread,  ///< It threw the error of a thread that failed to start.
  threw,      ///< It threw a task's own exception: from `get`, or from a task run by its caller.
  dropped,    ///< `get` found its task cancelled or dropped.
};

inline constexpr std::array<std::string_view, 8> step_result_names{
    "none", "done", "no-effect", "skipped", "refused", "no-thread", "threw", "dropped"};

enum class Runner : std::uint8_t { worker, caller };

struct TaskRecord {
  std::uint8_t worker_runs = 0;
  std::uint8_t caller_runs = 0;
  bool handed_back = false;
};

struct Ledger {
  explicit Ledger(const Plan& plan) : steps(plan.step_count), tasks(plan.tasks.size()) {}

  std::vector<StepResult> steps;  ///< By PlannedStep::index.
  std::vector<TaskRecord> tasks;
};

std::int64_t value_of(Stat stat, const Stats& stats);

/// "ran", "ran-on-caller", "ran-twice", "handed-back" or "unrun".
std::string_view fate_of(const TaskRecord& task);

/// The outcome on one line: the run state, each task's fate, and each step's result in the order of
/// PlannedStep::index. For example, "TERMINATED; a=ran b=unrun; done refused done".
std::string describe_outcome(const Plan& plan, const Ledger& ledger, RunState state);

}  // namespace poolproof::scenario
