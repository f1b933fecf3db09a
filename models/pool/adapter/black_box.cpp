// What the verdicts of a black box's scenarios add up to.
#include <poolproof/check/black_box.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "frontends/testkit/search.hpp"
#include "pool/adapter/box_player.hpp"
#include "pool/adapter/fitting.hpp"
#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"
#include "support/table.hpp"

namespace poolproof::check {
namespace {

using scenario::ScenarioFile;
using Search = std::function<Result(const ScenarioFile&, const Body&)>;

scenario::Selection select(const BlackBox& pool, Mode mode, const PoolOptions& options) {
  if (mode == Mode::explore) return scenario::load_all(options.paths);
  return {detail::invent_for(pool, options.search.seed, options.scenarios)};
}

/// Only what the adapter was given.
std::string description(const ScenarioFile& file, const scenario::Plan& plan) {
  scenario::Scenario shown{
      .setup = file.scenario.setup, .tasks = file.scenario.tasks, .threads = file.scenario.threads};
  const int threads = detail::first_size(plan);
  shown.pool = {.core = threads, .max = threads, .queue = plan.pool.queue};
  return fmt::format("In the scenario {}:\n\n{}\n", quote(file.name), to_toml(shown));
}

/// Adds up the scenarios that passed. What they did not cover is said once.
class Passes {
 public:
  void add(std::string_view name, const Result& result) {
    verdict_ = result.report.substr(0, result.report.find('\n') + 1);
    verdicts_ += fmt::format("{}: {}", name, verdict_);
    sum_.verdict = result.verdict;
    sum_.executions += result.executions;
    sum_.states += result.states;
    sum_.outcomes.insert(result.outcomes.begin(), result.outcomes.end());
    for (const std::string& caveat : result.caveats) add_once(sum_.caveats, caveat);
  }

  [[nodiscard]] Result sum(Mode mode, std::size_t count) const {
    Result result = sum_;
    result.report = mode == Mode::explore
                        ? verdicts_
                        : fmt::format("In each of {}, {}", counted(count, "scenario"), verdict_);
    for (const std::string& caveat : result.caveats) result.report += caveat + '\n';
    return result;
  }

 private:
  Result sum_;
  std::string verdict_;  ///< The latest, as a line.
  std::string verdicts_;
};

PoolResult play_all(const BlackBox& pool, Mode mode, scenario::Selection selection,
                    const Search& search) {
  if (!selection.errors.empty()) return {detail::inconclusive(selection.errors.front())};

  PoolResult result{detail::inconclusive("The adapter can play none of the scenarios.")};
  std::erase_if(selection.files, [&](const ScenarioFile& file) {
    const auto need = detail::need_of(scenario::Plan(file.scenario), pool);
    if (need) result.skipped.push_back(fmt::format("{}: needs {}", file.name, *need));
    return need.has_value();
  });

  Passes passes;
  for (const ScenarioFile& file : selection.files) {
    const scenario::Plan plan(file.scenario);
    result.played.push_back(file.name);
    static_cast<Result&>(result) = search(file, [&] { detail::play_from_outside(plan, pool); });
    if (!result.passed()) {
      result.report.insert(0, description(file, plan));
      return result;
    }
    passes.add(file.name, result);
  }
  if (result.passed()) static_cast<Result&>(result) = passes.sum(mode, result.played.size());
  for (const std::string& line : result.skipped) result.report += "skipped " + line + '\n';
  return result;
}

/// "Suite.Test:1:two-await-idle". A byte that a shell might read, or a colon, is written as %XX.
std::string search_name(const Identity& identity, const ScenarioFile& file) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
  std::string name = identity.name + ':';
  for (const char byte : file.name) {
    const bool is_plain = plain.find(byte) != std::string_view::npos;
    name += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", std::uint8_t(byte));
  }
  return name;
}

}  // namespace

PoolResult run_scenarios(const BlackBox& pool, Mode mode, const PoolOptions& options,
                         const Identity& identity) {
  scenario::Selection selection = select(pool, mode, options);
  const char* const variable = std::getenv("POOLPROOF_REPLAY");
  const std::string_view word = variable != nullptr ? variable : "";
  const auto is_replayed = [&](const ScenarioFile& file) {
    return word.starts_with(search_name(identity, file) + ':');
  };
  if (std::ranges::any_of(selection.files, is_replayed)) {
    std::erase_if(selection.files, std::not_fn(is_replayed));
  }
  return play_all(
      pool, mode, std::move(selection), [&](const ScenarioFile& file, const Body& body) {
        return run(body, mode, options.search, {search_name(identity, file), identity.arguments});
      });
}

PoolResult run_scenarios(const BlackBox& pool, Mode mode, const PoolOptions& options,
                         const Runner& runner) {
  return play_all(pool, mode, select(pool, mode, options),
                  [&](const ScenarioFile& /*file*/, const Body& body) {
                    return runner(body, mode, options.search);
                  });
}

}  // namespace poolproof::check
