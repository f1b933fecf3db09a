// Performs a scenario's steps. An environment is a Stage, a Player of some pool, and a Witness.
#pragma once

#include <cstdint>
#include <optional>

#include "pool/play/witness.hpp"

namespace poolproof::scenario {

enum class Phase : std::uint8_t { setup, race, closing };

/// A Stage is where the threads run: the checker, or the operating system. It has a StopToken, and:
///
///   atomically(f)           Returns f(), atomically with every other f.
///   step(f)                 The same, at a point where threads may switch.
///   await(ready, token)     Blocks until ready(), atomically too, or until the token asks to stop.
///
/// and for the director:
///
///   enter(phase)            No time-out fires in the setup, unless it is offered.
///   start_client(name, f)   Starts a thread that is none of the pool's.
///   join_clients()          Before the pool is destroyed, if their handles were kept.
///   await_rest(look)        Returns once look() has been called with every other thread at rest.
///   offer_time_out()        At rest, may let pending time-outs fire. Says whether it did.
///   refuse(message)         Static. The scenario is bad input. It does not return.
///
/// This class has the steps that need no pool. One that derives from it adds the calls of a pool.
template <class Stage>
class Player {
 public:
  using StopToken = typename Stage::StopToken;

  Player(const Plan& its_plan, Stage& its_stage, Witness& its_witness)
      : plan(its_plan), stage(its_stage), witness(its_witness) {}
  virtual ~Player() = default;

  /// `expire` and `assert` are the director's to perform, and do nothing here.
  void perform(const PlannedStep& step, const StopToken& token = {}) {
    witness.hear({Cue::Kind::step_begin, &step});
    const StepResult result = attempt(step, token);
    witness.hear({Cue::Kind::step_end, &step, result});
  }

  void release_holds() {
    stage.atomically([&] { holds_released_ = true; });
  }

  // For closing.
  virtual void shut_down() = 0;
  virtual void destroy_pool() = 0;
  virtual bool has_pool() { return true; }  ///< No `destroy` step has begun.

  /// For `assert`. Nothing once the pool is destroyed.
  virtual std::optional<Stats> stats() { return std::nullopt; }

  const Plan& plan;
  Stage& stage;
  Witness& witness;

 protected:
  virtual StepResult attempt(const PlannedStep& step, const StopToken& token) {
    const Mask gate = bit(step.target);
    if (step.verb == Verb::open) stage.step([&] { open_gates_ |= gate; });
    if (step.verb == Verb::wait) stage.await([&] { return (open_gates_ & gate) != 0; }, token);
    if (step.verb == Verb::hold) stage.await([&] { return holds_released_; }, token);
    return StepResult::done;
  }

  /// The body of a task. Returns its last verb: the caller throws, if that asks for it.
  Verb run_task(std::size_t task, Runner runner, const StopToken& token) {
    witness.hear({.kind = Cue::Kind::task_begin, .task = task, .runner = runner});
    Verb last = Verb::priority;
    for (const PlannedStep& step : plan.tasks[task].steps) {
      perform(step, token);
      last = step.verb;
      if (last == Verb::throw_error || last == Verb::throw_rejected) break;
    }
    // Other threads may run while a task does, however short it is.
    if (last != Verb::hold && last != Verb::wait) stage.step([] {});
    witness.hear({.kind = Cue::Kind::task_end, .task = task});
    return last;
  }

 private:
  // Shared between threads, through the stage.
  Mask open_gates_ = 0;
  bool holds_released_ = false;
};

}  // namespace poolproof::scenario
