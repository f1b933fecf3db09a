#include "pool/play/ledger.hpp"

namespace poolproof::scenario {

std::int64_t value_of(Stat stat, const Stats& stats) {
  const std::array fields{stats.pool_size, stats.active,     stats.queued,   stats.completed,
                          stats.largest,   stats.task_count, stats.submitted};
  return fields.at(static_cast<std::size_t>(stat));
}

std::string_view fate_of(const TaskRecord& task) {
  if (task.worker_runs + task.caller_runs > 1) return "ran-twice";
  if (task.worker_runs > 0) return "ran";
  if (task.caller_runs > 0) return "ran-on-caller";
  return task.handed_back ? "handed-back" : "unrun";
}

std::string describe_outcome(const Plan& plan, const Ledger& ledger, RunState state) {
  std::string text(to_string(state));
  text += ';';
  for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
    text.append(" ").append(plan.tasks[task].name).append("=").append(fate_of(ledger.tasks[task]));
  }
  text += ';';
  for (const StepResult result : ledger.steps) {
    text.append(" ").append(step_result_names.at(static_cast<std::size_t>(result)));
  }
  return text;
}

}  // namespace poolproof::scenario
