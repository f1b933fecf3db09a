#include "jvm/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "pool/scenario/format.hpp"
#include "support/table.hpp"

namespace poolproof::jvm {
namespace {

/// A snapshot's values, in order.
std::vector<std::string> values_of(std::string snapshot) {
  std::erase(snapshot, ';');
  return words_of(snapshot);
}

/// A name for each of them.
std::vector<std::string> labels_of(const scenario::Plan& plan) {
  std::vector<std::string> labels{"run state"};
  for (const auto& task : plan.tasks) labels.push_back("task " + task.name);
  const std::size_t first_step = labels.size();
  labels.resize(first_step + plan.step_count);
  const auto label_steps = [&](const scenario::Routine& routine) {
    for (const scenario::PlannedStep& step : routine.steps) {
      labels[first_step + step.index] = routine.name + ": " + to_string(step);
    }
  };
  label_steps(plan.setup);
  std::ranges::for_each(plan.threads, label_steps);
  std::ranges::for_each(plan.tasks, label_steps);
  labels.insert(labels.end(), figure_names.begin(), figure_names.end());
  return labels;
}

}  // namespace

std::string snapshot_of(RunState state, const scenario::Ledger& ledger, const Figures& figures) {
  std::string text = std::string(to_string(state)) + ';';
  for (const scenario::TaskRecord& task : ledger.tasks) text.append(" ").append(fate_of(task));
  text += ';';
  for (const scenario::StepResult result : ledger.steps) {
    text.append(" ").append(word_for(result, scenario::step_result_names));
  }
  return fmt::format("{}; {}", text, fmt::join(figures, " "));
}

std::string cause_of_rest(const scenario::Plan& plan, std::size_t rest) {
  const auto& steps = plan.setup.steps;
  if (rest == 0) return "the pool is made";
  if (rest <= steps.size()) return fmt::format("step {}, `{}`", rest, to_string(steps[rest - 1]));
  return rest == steps.size() + 1 ? "the holds are released" : "the last shutdown";
}

std::string with_task_names(const scenario::Plan& plan, const std::string& outcome) {
  const std::vector<std::string> values = values_of(outcome);
  std::string text = values.at(0) + ';';
  for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
    text += fmt::format(" {}={}", plan.tasks[task].name, values.at(task + 1));
  }
  return text + outcome.substr(outcome.rfind(';'));
}

std::string side_by_side(const scenario::Plan& plan, const std::string& upstream,
                         const std::string& ours) {
  const std::vector<std::string> labels = labels_of(plan);
  const std::vector<std::string> left = values_of(upstream);
  const std::vector<std::string> right = values_of(ours);
  std::vector<Row> rows{{"", "JVM", "ours", ""}};
  for (std::size_t at = 0; at < labels.size(); ++at) {
    rows.push_back({labels[at], left.at(at), right.at(at), left[at] == right[at] ? "" : "differs"});
  }
  return text_table(rows);
}

}  // namespace poolproof::jvm
