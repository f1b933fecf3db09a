// Takes a scenario through setup, the racing threads, the holds and closing, on any stage and any
// pool. docs/scenarios.md says what each part promises.
#pragma once

#include <fmt/core.h>
#include <functional>
#include <utility>

#include "pool/play/player.hpp"
#include "pool/scenario/format.hpp"

namespace poolproof::scenario {

/// Make it before the pool. Then call play(), and destroy() unless a thread is blocked for good.
template <class Stage>
class Director {
 public:
  explicit Director(Player<Stage>& player)
      : player_(player), plan_(player.plan), stage_(player.stage), witness_(player.witness) {
    stage_.enter(Phase::setup);
  }

  void play() {
    set_up();
    race();
    // A black box shows nothing of its shutdown at rest, so its closing stays part of the race.
    if (is_black_box()) return player_.shut_down();
    stage_.enter(Phase::closing);
    close_with(Verb::shutdown);
    come_to_rest();
    expire();  // A timed submission may still be waiting, and is not blocked for good.
  }

  void destroy() {
    stage_.join_clients();
    if (is_black_box()) return player_.destroy_pool();
    if (player_.has_pool()) {
      close_with(Verb::destroy);
      witness_.hear({Cue::Kind::destroyed});
    }
    come_to_rest();
  }

  // The parts of a setup, for a caller that must stop between them.

  /// Starts a client that takes that many prompts, so that one that blocks stops nothing else.
  void hire(std::size_t prompts) {
    stage_.atomically([&] { ++idle_; });
    stage_.start_client(plan_.setup.name, [this, prompts] {
      for (std::size_t taken = 0; taken < prompts; ++taken) {
        stage_.await([this] { return prompt_ != nullptr; }, {});
        std::exchange(prompt_, nullptr)();
        stage_.atomically([&] { ++idle_; });
      }
    });
  }

  /// Has an idle client do it. Come to rest before the next.
  void prompt(std::function<void()> action) {
    stage_.atomically([&] {
      --idle_;
      prompt_ = std::move(action);
    });
  }

  bool has_idle_client() {
    return stage_.atomically([&] { return idle_ > 0; });
  }

  void come_to_rest() {
    stage_.await_rest([this] { witness_.look(); });
    witness_.hear({Cue::Kind::rest});
  }

  /// Lets time-outs fire until none is pending. In our pool each ends a worker or a wait, or brings
  /// the next renewal due, so it needs a few for each thread. A black box may poll for ever.
  void expire() {
    for (int left = is_black_box() ? 16 : 129; left > 0; --left) {
      if (!stage_.offer_time_out()) return;
      come_to_rest();
    }
    witness_.hear({Cue::Kind::restless});
  }

 private:
  [[nodiscard]] bool is_black_box() const { return witness_.judge.is_black_box(); }

  void set_up() {
    come_to_rest();
    if (!is_black_box() && !plan_.setup.steps.empty()) hire(plan_.setup.steps.size());
    for (const PlannedStep& step : plan_.setup.steps) {
      is_black_box() ? set_up_here(step) : set_up_by_client(step);
      if (step.verb == Verb::expire) expire();
    }
  }

  /// A step that blocks may be the black box's fault, and so is a deadlock and not bad input.
  void set_up_here(const PlannedStep& step) {
    player_.perform(step);
    come_to_rest();
  }

  void set_up_by_client(const PlannedStep& step) {
    prompt([this, &step] { player_.perform(step); });
    come_to_rest();
    if (!has_idle_client()) refuse(step, "cannot return");
    if (step.verb != Verb::assert_stat) return;
    const std::optional<Stats> stats = player_.stats();
    if (!stats) refuse(step, "comes after the pool is destroyed");
    witness_.judge.judge_assertion(step, *stats);
  }

  [[noreturn]] static void refuse(const PlannedStep& step, const char* cause) {
    Stage::refuse(fmt::format("{}: the setup step `{}` {}", step.line, to_string(step), cause));
  }

  void race() {
    for (const Routine& routine : plan_.threads) {
      stage_.start_client(routine.name, [this, &routine] {
        stage_.await([this] { return racing_; }, {});
        for (const PlannedStep& step : routine.steps) {
          player_.perform(step);
          if (step.verb == Verb::destroy) witness_.hear({Cue::Kind::destroyed});
        }
      });
    }
    stage_.await_rest([] {});
    stage_.enter(Phase::race);
    stage_.atomically([&] { racing_ = true; });
    settle();
    if (!plan_.uses(Verb::hold)) return;
    witness_.hear({Cue::Kind::holds_released});
    player_.release_holds();
    settle();
  }

  /// At each rest, a search branches between each pending time-out and going on.
  void settle() {
    do {
      come_to_rest();
    } while (stage_.offer_time_out());
  }

  void close_with(Verb verb) {
    const PlannedStep step{{.verb = verb}};
    witness_.hear(
        {verb == Verb::shutdown ? Cue::Kind::closing_shutdown : Cue::Kind::closing_destroy, &step});
    verb == Verb::shutdown ? player_.shut_down() : player_.destroy_pool();
    witness_.hear({Cue::Kind::closing_end, &step});
  }

  Player<Stage>& player_;
  const Plan& plan_;
  Stage& stage_;
  Witness& witness_;

  // Shared between threads, through the stage.
  std::function<void()> prompt_;
  int idle_ = 0;
  bool racing_ = false;
};

}  // namespace poolproof::scenario
