#include "pool/play/plan.hpp"

#include <map>

#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {
namespace {

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan) {}

  void add_task(const std::string& name) {
    tasks_.emplace(name, plan_.tasks.size());
    plan_.tasks.emplace_back().name = name;
  }

  void fill(Routine& routine, const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      plan_.verbs |= bit(static_cast<std::size_t>(step.verb));
      routine.steps.push_back({step, target_of(step), plan_.step_count++});
    }
  }

  void fill_task(const Script& script) {
    PlannedTask& task = plan_.tasks[tasks_.at(script.name)];
    fill(task, script.steps);
    for (const Step& step : script.steps) {
      if (step.verb == Verb::priority) task.priority = step.number;
      if (step.verb == Verb::throw_error || step.verb == Verb::throw_rejected) task.throws = true;
      if (step.verb == Verb::throw_before) task.throws_before = true;
      if (step.verb == Verb::throw_after) task.throws_after = true;
    }
  }

 private:
  std::size_t target_of(const Step& step) {
    if (step.verb == Verb::open || step.verb == Verb::wait) {
      return gates_.emplace(step.name, gates_.size()).first->second;
    }
    if (step.name.empty()) return 0;
    const std::size_t task = tasks_.at(step.name);
    if (!gives_task(step.verb)) plan_.tasks[task].is_looked_up = true;
    return task;
  }

  Plan& plan_;
  std::map<std::string, std::size_t> tasks_;
  std::map<std::string, std::size_t> gates_;
};

}  // namespace

Plan::Plan(const Scenario& scenario) : pool(scenario.pool), setup{"setup", {}} {
  Planner planner(*this);
  for (const Step* step : steps_of(scenario)) {
    if (gives_task(step->verb)) planner.add_task(step->name);
  }
  planner.fill(setup, scenario.setup);
  for (const Script& script : scenario.threads) {
    planner.fill(threads.emplace_back(Routine{script.name, {}}), script.steps);
  }
  for (const Script& script : scenario.tasks) planner.fill_task(script);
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
