// A scenario with its names resolved to numbers, ready to play.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {

/// A set of tasks, or of gates, by number.
using Mask = std::uint64_t;

constexpr Mask bit(std::size_t number) { return Mask{1} << number; }

/// The pool knows a task by its tag, which is never 0.
constexpr std::uint32_t tag_of(std::size_t task) { return static_cast<std::uint32_t>(task + 1); }
constexpr std::size_t task_of(std::uint32_t tag) { return tag - 1; }

/// Whether the step waits for the pool, or for one of its tasks.
constexpr bool is_wait(Verb verb) {
  return verb == Verb::get || verb == Verb::await_termination || verb == Verb::await_idle;
}

constexpr bool is_sizing(Verb verb) {
  return verb == Verb::set_core || verb == Verb::set_max || verb == Verb::renew_threads;
}

constexpr bool may_add_worker(Verb verb) {
  return gives_task(verb) || is_sizing(verb) || verb == Verb::prestart;
}

struct PlannedStep : Step {
  std::size_t target = 0;  ///< The number of its task or gate.
  std::size_t index = 0;   ///< Its own number, among all the steps of the plan.
};

struct Routine {
  std::string name;
  std::vector<PlannedStep> steps;
};

struct PlannedTask : Routine {
  int priority = 0;
  bool throws = false;  ///< It ends with an exception of its own.
  bool throws_before = false;
  bool throws_after = false;
  bool is_looked_up = false;  ///< Some `get`, `cancel` or `remove` names it.
};

struct Plan {
  /// The scenario must be valid.
  explicit Plan(const Scenario& scenario);

  /// Whether any step has any of the verbs.
  [[nodiscard]] bool uses(auto... some) const {
    return (verbs & (bit(static_cast<std::size_t>(some)) | ...)) != 0;
  }

  /// "`a`", or "`a`, `b`".
  [[nodiscard]] std::string names_of(Mask some_tasks) const;

  PoolShape pool;
  Routine setup{"setup"};
  std::vector<Routine> threads;
  std::vector<PlannedTask> tasks;  ///< In the order in which the file gives them to the pool.
  std::size_t step_count = 0;
  Mask verbs = 0;
};

}  // namespace poolproof::scenario
