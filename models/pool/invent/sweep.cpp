#include "pool/invent/sweep.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace poolproof::fuzz {
namespace {

using scenario::Scenario;
using scenario::Step;
using scenario::Verb;

struct Move {
  Verb verb;
  std::optional<Verb> task;  ///< The one step of the task that it gives, if that has a step.
};

constexpr auto moves = std::to_array<Move>({{Verb::execute},
                                            {Verb::execute, Verb::hold},
                                            {Verb::execute, Verb::throw_error},
                                            {Verb::shutdown},
                                            {Verb::shutdown_now},
                                            {Verb::set_core},
                                            {Verb::set_max}});

/// A setter asks for a size that the pool did not start with.
Step step_for(const Move& move, int number, Scenario& scenario) {
  if (move.verb == Verb::set_core) return {move.verb, "", (scenario.pool.core + 1) % 3};
  if (move.verb == Verb::set_max) return {move.verb, "", 3 - scenario.pool.max};
  if (move.verb != Verb::execute) return {move.verb};
  const std::string name(1, static_cast<char>('a' + number));
  if (move.task) scenario.tasks.push_back({name, {{*move.task}}});
  return {move.verb, name};
}

}  // namespace

Sweep::Sweep(int client_steps) {
  for (const auto& [core, max] : {std::pair(0, 1), {1, 1}, {1, 2}, {2, 2}}) {
    for (const std::optional<int> queue : {std::optional<int>(), std::optional(1)}) {
      Scenario start{.pool = {.core = core, .max = max, .queue = queue}};
      starts_.push_back(start);
      start.setup = {{Verb::execute, "busy"}};
      start.tasks = {{"busy", {{Verb::hold}}}};
      starts_.push_back(start);
    }
  }
  for (int steps = 1; steps <= client_steps; ++steps) {
    Race race{{}};
    add_races(race, steps);
  }
}

/// Adds each move to the last thread, and then either goes on in that thread or starts another.
void Sweep::add_races(Race& race, int steps_left) {
  for (std::size_t move = 0; move < moves.size(); ++move) {
    race.back().push_back(static_cast<std::uint8_t>(move));
    const bool sorted = std::ranges::is_sorted(race);
    if (steps_left == 1 && sorted) races_.push_back(race);
    if (steps_left > 1) add_races(race, steps_left - 1);
    if (steps_left > 1 && sorted) {
      race.emplace_back();
      add_races(race, steps_left - 1);
      race.pop_back();
    }
    race.back().pop_back();
  }
}

Scenario Sweep::at(std::uint64_t index) const {
  constexpr std::array<const char*, most_steps> names{"first",  "second", "third",
                                                      "fourth", "fifth",  "sixth"};
  const std::uint64_t race = index / starts_.size();
  // The starts rotate, so that every shard meets all of them.
  Scenario scenario = starts_.at((index + race) % starts_.size());
  int number = 0;
  for (const Thread& thread : races_.at(race)) {
    scenario::Script script{names.at(scenario.threads.size()), {}};
    for (const std::uint8_t move : thread) {
      script.steps.push_back(step_for(moves.at(move), number++, scenario));
    }
    scenario.threads.push_back(std::move(script));
  }
  return scenario;
}

}  // namespace poolproof::fuzz
