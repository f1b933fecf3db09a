#include "pool/adapter/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pool/invent/invent.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::check::detail {
namespace {

using scenario::Plan;
using scenario::PlannedStep;
using scenario::Scenario;
using scenario::Step;
using scenario::Verb;

bool can_play(const BlackBox& pool, Verb verb) {
  switch (verb) {
    case Verb::shutdown:
    case Verb::await_termination:
      return pool.shutdown != nullptr;
    case Verb::await_idle:
      return pool.await_idle != nullptr;
    case Verb::get:
      return pool.offers.futures;
    case Verb::cancel:
    case Verb::remove:
      return pool.offers.cancel;
    case Verb::shutdown_now:
      return pool.offers.shutdown_now;
    case Verb::set_core:
    case Verb::set_max:
      return pool.offers.resize;
    case Verb::throw_error:
    case Verb::throw_rejected:
      return pool.survives_exceptions || pool.offers.futures;
    case Verb::set_keep_alive:
    case Verb::core_timeout:
    case Verb::renew_threads:
    case Verb::fail_spawn:
    case Verb::fail_spawn_null:
    case Verb::throw_before:
    case Verb::throw_after:
    case Verb::priority:
      return false;
    default:
      return true;
  }
}

bool can_bound(const BlackBox& pool, int capacity) {
  return capacity == 0 ? pool.offers.hand_off : pool.offers.when_full != WhenFull::never;
}

std::vector<PlannedStep> tasks_steps(const Plan& plan) {
  std::vector<PlannedStep> steps;
  for (const auto& task : plan.tasks) std::ranges::copy(task.steps, std::back_inserter(steps));
  return steps;
}

std::vector<PlannedStep> all_steps(const Plan& plan) {
  std::vector<PlannedStep> steps = plan.setup.steps;
  for (const auto& each : plan.threads) std::ranges::copy(each.steps, std::back_inserter(steps));
  std::ranges::copy(tasks_steps(plan), std::back_inserter(steps));
  return steps;
}

/// Whether a submission that waits for room might be what keeps the queue full.
bool may_wait_for_ever(const Plan& plan, int capacity) {
  const int threads = plan.uses(Verb::set_core, Verb::set_max) ? 1 : first_size(plan);
  const auto given = std::ranges::count_if(plan.setup.steps, scenario::gives_task, &Step::verb);
  return given > threads + capacity ||
         std::ranges::any_of(tasks_steps(plan), scenario::gives_task, &Step::verb);
}

/// Whether one task waits at a gate that a task opens.
bool needs_two_at_once(const Plan& plan) {
  scenario::Mask opened = 0;
  scenario::Mask awaited = 0;
  for (const PlannedStep& step : tasks_steps(plan)) {
    if (step.verb == Verb::open) opened |= scenario::bit(step.target);
    if (step.verb == Verb::wait) awaited |= scenario::bit(step.target);
  }
  return (opened & awaited) != 0;
}

std::optional<std::string> need_of_queue(const Plan& plan, int capacity, const BlackBox& pool) {
  if (!can_bound(pool, capacity)) return capacity == 0 ? "a hand-off" : "a limit on the queue";
  if (pool.offers.when_full == WhenFull::waits && may_wait_for_ever(plan, capacity)) {
    return "a full queue to refuse";
  }
  return std::nullopt;
}

/// Each step that the pool lacks is made a plainer one, or left out.
void cut_to_fit(std::vector<Step>& steps, const BlackBox& pool) {
  for (Step& step : steps) {
    if (step.verb == Verb::execute_timed) step.verb = Verb::execute;
    if (step.verb == Verb::submit && !pool.offers.futures) step.verb = Verb::execute;
    if (step.verb == Verb::shutdown_now && !pool.offers.shutdown_now) step.verb = Verb::shutdown;
  }
  std::erase_if(steps, [&](const Step& step) {
    return step.verb == Verb::purge || !can_play(pool, step.verb);
  });
}

Scenario cut_to_fit(Scenario scenario, const BlackBox& pool) {
  cut_to_fit(scenario.setup, pool);
  for (auto* scripts : {&scenario.threads, &scenario.tasks}) {
    for (scenario::Script& script : *scripts) cut_to_fit(script.steps, pool);
    std::erase_if(*scripts, [](const scenario::Script& script) { return script.steps.empty(); });
  }
  const std::optional<int> capacity = scenario.pool.queue;
  scenario.pool = {.core = scenario.pool.max, .max = scenario.pool.max};
  if (capacity && can_bound(pool, *capacity)) {
    scenario.pool.queue = capacity;
    // Either way of waiting blocks a submitter for as long as that policy can.
    if (pool.offers.when_full == WhenFull::waits) scenario.pool.rejection = Rejection::caller_runs;
  }
  return scenario;
}

}  // namespace

int size_after(const Step& step) { return std::max(step.number, 1); }

int first_size(const Plan& plan) {
  return plan.uses(Verb::set_core) ? std::max(plan.pool.core, 1) : plan.pool.max;
}

bool keeps_future(const Plan& plan, const PlannedStep& step, const BlackBox& pool) {
  return pool.offers.futures && (step.verb == Verb::submit || plan.tasks[step.target].is_looked_up);
}

std::optional<std::string> need_of(const Plan& plan, const BlackBox& pool) {
  for (const PlannedStep& step : all_steps(plan)) {
    if (!can_play(pool, step.verb)) return fmt::format("`{}`", spelling(step.verb));
    const bool escapes = scenario::gives_task(step.verb) && plan.tasks[step.target].throws &&
                         !keeps_future(plan, step, pool);
    if (escapes && !pool.survives_exceptions) return "`throw`";
  }
  if (std::ranges::count(tasks_steps(plan), Verb::destroy, &Step::verb) > 0) {
    return "a task to destroy the pool";
  }
  if (pool.offers.queue_per_thread && needs_two_at_once(plan)) return "two tasks to run at once";
  if (plan.pool.order != QueueOrder::fifo) return "a priority queue";
  return plan.pool.queue ? need_of_queue(plan, *plan.pool.queue, pool) : std::nullopt;
}

std::vector<scenario::ScenarioFile> invent_for(const BlackBox& pool, std::uint64_t seed,
                                               std::uint64_t count) {
  std::vector<scenario::ScenarioFile> files;
  for (std::uint64_t run = 0; files.size() < count; ++run) {
    Scenario scenario = cut_to_fit(fuzz::invent(seed, run), pool);
    if (scenario.threads.empty()) continue;
    // The inventor seldom waits, and a wait that races a submission is where most pools go wrong.
    if (pool.await_idle != nullptr && run % 3 == 0) {
      scenario.threads.back().steps.push_back({Verb::await_idle});
    }
    if (validate(scenario) || fuzz::may_block_itself(scenario)) continue;
    if (need_of(Plan(scenario), pool)) continue;
    files.push_back({.name = fmt::format("invented-{}", run), .scenario = scenario});
  }
  return files;
}

}  // namespace poolproof::check::detail
