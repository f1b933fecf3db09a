#include "pool/play/plan.hpp"

#include <map>

namespace poolproof::scenario {

Plan::Plan(const Scenario& scenario) : pool(scenario.pool) {
  std::map<std::string, std::size_t> task_numbers;
  std::map<std::string, std::size_t> gate_numbers;
  for (const Step* step : steps_of(scenario)) {
    if (!gives_task(step->verb)) continue;
    task_numbers.emplace(step->name, tasks.size());
    tasks.push_back({{step->name}});
  }

  const auto fill = [&](Routine& routine, const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      std::size_t target = 0;
      if (step.verb == Verb::open || step.verb == Verb::wait) {
        target = gate_numbers.emplace(step.name, gate_numbers.size()).first->second;
      } else if (!step.name.empty()) {
        target = task_numbers.at(step.name);
        if (!gives_task(step.verb)) tasks[target].is_looked_up = true;
      }
      verbs |= bit(static_cast<std::size_t>(step.verb));
      routine.steps.push_back({step, target, step_count++});
    }
  };
  fill(setup, scenario.setup);
  for (const Script& script : scenario.threads) {
    fill(threads.emplace_back(Routine{script.name}), script.steps);
  }
  for (const Script& script : scenario.tasks) {
    PlannedTask& task = tasks[task_numbers.at(script.name)];
    fill(task, script.steps);
    for (const Step& step : script.steps) {
      if (step.verb == Verb::priority) task.priority = step.number;
      if (step.verb == Verb::throw_error || step.verb == Verb::throw_rejected) task.throws = true;
      if (step.verb == Verb::throw_before) task.throws_before = true;
      if (step.verb == Verb::throw_after) task.throws_after = true;
    }
  }
}

std::string Plan::names_of(Mask some_tasks) const {
  std::string names;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    if ((some_tasks & bit(task)) == 0) continue;
    names += (names.empty() ? "`" : ", `") + tasks[task].name + '`';
  }
  return names;
}

}  // namespace poolproof::scenario
