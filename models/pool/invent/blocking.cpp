// Rules under which a scenario cannot block by itself, so that any deadlock is the pool's.
#include <algorithm>
#include <set>
#include <string>

#include "pool/invent/invent.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

using scenario::Scenario;
using scenario::Script;
using scenario::Step;
using scenario::Verb;

bool waits_for_tasks(const Step& step) {
  return step.verb == Verb::get || step.verb == Verb::await_termination ||
         step.verb == Verb::await_idle || step.verb == Verb::destroy;
}

bool can_block(const Step& step, const scenario::PoolShape& pool) {
  return waits_for_tasks(step) || step.verb == Verb::wait || step.verb == Verb::execute_timed ||
         (scenario::gives_task(step.verb) && pool.rejection == Rejection::caller_runs);
}

std::set<std::string> gates_sure_to_open(const Scenario& scenario) {
  std::set<std::string> gates;
  for (const Script& thread : scenario.threads) {
    for (const Step& step : thread.steps) {
      if (can_block(step, scenario.pool)) break;
      if (step.verb == Verb::open) gates.insert(step.name);
    }
  }
  return gates;
}

bool awaits_before_shutdown(const Script& thread) {
  for (const Step& step : thread.steps) {
    if (step.verb == Verb::shutdown || step.verb == Verb::shutdown_now) return false;
    if (step.verb == Verb::await_termination) return true;
  }
  return false;
}

}  // namespace

std::optional<std::string_view> may_block_itself(const Scenario& scenario) {
  for (const Step& step : scenario.setup) {
    if (can_block(step, scenario.pool)) return "a setup step can block";
  }
  for (const Script& task : scenario.tasks) {
    if (std::ranges::any_of(task.steps, waits_for_tasks)) return "a task waits for tasks";
  }
  if (std::ranges::any_of(scenario.threads, awaits_before_shutdown)) {
    return "a thread awaits termination before it has shut the pool down";
  }
  const std::set<std::string> gates = gates_sure_to_open(scenario);
  for (const Step* step : scenario::steps_of(scenario)) {
    if (step->verb == Verb::wait && !gates.contains(step->name)) {
      return "no thread opens a gate before it can block";
    }
  }
  return std::nullopt;
}

}  // namespace poolproof::fuzz
