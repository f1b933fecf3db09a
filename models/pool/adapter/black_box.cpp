// Which scenarios a black box can play, and what their verdicts add up to.
#include <poolproof/check/black_box.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "frontends/testkit/search.hpp"
#include "pool/adapter/outsider.hpp"
#include "pool/invent/invent.hpp"
#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"
#include "support/table.hpp"

namespace poolproof::check {
namespace {

using scenario::Scenario;
using scenario::Step;
using scenario::Verb;

bool can_play(const BlackBox& pool, Verb verb) {
  if (verb == Verb::await_idle) return pool.await_idle != nullptr;
  if (verb == Verb::throw_error || verb == Verb::throw_rejected) return pool.survives_exceptions;
  constexpr std::array basic{Verb::execute, Verb::shutdown, Verb::await_termination,
                             Verb::open,    Verb::wait,     Verb::hold,
                             Verb::expire,  Verb::prestart, Verb::assert_stat};
  return std::ranges::count(basic, verb) > 0;
}

/// The first thing that the scenario needs and the pool lacks.
std::optional<std::string> need_of(const Scenario& scenario, const BlackBox& pool) {
  for (const Step* step : steps_of(scenario)) {
    if (!can_play(pool, step->verb)) return fmt::format("`{}`", spelling(step->verb));
  }
  if (scenario.pool.queue) return "a limit on the queue";
  if (scenario.pool.order != QueueOrder::fifo) return "a priority queue";
  return std::nullopt;
}

/// An invented scenario, with each step that the pool lacks made a plainer one or left out.
Scenario cut_to_fit(Scenario scenario, const BlackBox& pool) {
  const auto fit = [&](std::vector<Step>& steps) {
    for (Step& step : steps) {
      if (gives_task(step.verb)) step.verb = Verb::execute;
      if (step.verb == Verb::shutdown_now) step.verb = Verb::shutdown;
    }
    std::erase_if(steps, [&](const Step& step) { return !can_play(pool, step.verb); });
  };
  fit(scenario.setup);
  for (auto* scripts : {&scenario.threads, &scenario.tasks}) {
    for (scenario::Script& script : *scripts) fit(script.steps);
    std::erase_if(*scripts, [](const scenario::Script& script) { return script.steps.empty(); });
  }
  scenario.pool = {.core = scenario.pool.max, .max = scenario.pool.max};
  return scenario;
}

std::vector<scenario::ScenarioFile> invent_for(const BlackBox& pool, const PoolOptions& options) {
  std::vector<scenario::ScenarioFile> files;
  for (std::uint64_t run = 0; files.size() < options.scenarios; ++run) {
    const Scenario scenario = cut_to_fit(fuzz::invent(options.search.seed, run), pool);
    if (scenario.threads.empty() || validate(scenario)) continue;
    files.push_back({.name = fmt::format("invented-{}", run), .scenario = scenario});
  }
  return files;
}

/// Only what the adapter was given.
std::string description(const scenario::ScenarioFile& file) {
  Scenario shown{
      .setup = file.scenario.setup, .tasks = file.scenario.tasks, .threads = file.scenario.threads};
  shown.pool.core = shown.pool.max = file.scenario.pool.max;
  return fmt::format("In the scenario {}:\n\n{}\n", quote(file.name), to_toml(shown));
}

}  // namespace

PoolResult run_scenarios(const BlackBox& pool, Mode mode, const PoolOptions& options,
                         const Runner& runner) {
  scenario::Selection selection = mode == Mode::explore
                                      ? scenario::load_all(options.paths)
                                      : scenario::Selection{invent_for(pool, options)};
  if (!selection.errors.empty()) return {detail::inconclusive(selection.errors.front())};

  PoolResult result{detail::inconclusive("The adapter can play none of the scenarios.")};
  std::erase_if(selection.files, [&](const scenario::ScenarioFile& file) {
    const auto need = need_of(file.scenario, pool);
    if (need) result.skipped.push_back(fmt::format("{}: needs {}", file.name, *need));
    return need.has_value();
  });

  std::string passes;
  for (const scenario::ScenarioFile& file : selection.files) {
    const scenario::Plan plan(file.scenario);
    result.played.push_back(file.name);
    static_cast<Result&>(result) =
        runner([&] { detail::play_from_outside(plan, pool); }, mode, options.search);
    if (!result.passed()) {
      result.report.insert(0, description(file));
      return result;
    }
    passes += file.name + ": " + result.report;
  }
  if (result.passed()) {
    result.report = mode == Mode::explore
                        ? passes
                        : fmt::format("In each of {}, {}",
                                      counted(result.played.size(), "scenario"), result.report);
  }
  for (const std::string& line : result.skipped) result.report += "skipped " + line + '\n';
  return result;
}

}  // namespace poolproof::check
