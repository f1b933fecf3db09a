// One given schedule, in words. It runs with no reduction, and with vector clocks if those can
// serve, so a violation that a search reports has been seen twice.
#include <algorithm>
#include <span>
#include <string>

#include <poolproof/checker/search.hpp>

#include "engine/machine/machine.hpp"
#include "engine/trace/endless.hpp"
#include "engine/trace/traces.hpp"

namespace poolproof::checker {
namespace detail {
namespace {

// Stale bytes on a stack can take a few turns of a cycle to settle.
constexpr int max_turns = 16;

/// What a machine must know before it starts, to follow some choices.
struct Lessons {
  Suspects suspects;
  Findings findings;
};

/// Runs the choices in silence until they have nothing more to teach, or no longer fit.
Lessons lessons_in(const Program& program, const Choices& choices) {
  Lessons lessons{.findings = {.weaker_orders = is_weak(choices)}};
  Program quiet = program;
  if (!lessons.findings.weaker_orders) quiet.memory_model = MemoryModel::sc;
  lessons.findings.habits.learn(Habits::relaxes);  // Another execution may have shown that.
  std::vector<Move> moves;
  for (bool learns = program.native != nullptr || is_weak(choices); learns;) {
    Machine machine(quiet, lessons.findings, {.suspects = &lessons.suspects});
    for (const std::int32_t choice : choices) {
      if (choice == cycle_mark) continue;
      moves.clear();
      if (!machine.ended()) machine.list_all_moves(moves);
      if (std::ranges::count(moves, move_of(choice)) == 0) break;
      machine.take(move_of(choice));
    }
    learns = !machine.trusted() || machine.has_new_habits();
  }
  lessons.findings = {.weaker_orders = is_weak(choices), .habits = lessons.findings.habits};
  return lessons;
}

class Replayer {
 public:
  Replayer(const Program& program, const std::string& property, Narrator narrator, Lessons lessons)
      : property_(property),
        suspects_(std::move(lessons.suspects)),
        findings_(std::move(lessons.findings)),
        narrator_(std::move(narrator)),
        machine_(program, findings_,
                 {.drops_statistics = property == "deadlock",  // A count would break a cycle.
                  .suspects = &suspects_,
                  .narrator = &narrator_,
                  .halt_on = property_}) {}

  Trace run(const Choices& choices) {
    const auto mark = std::ranges::find(choices, cycle_mark);
    follow({choices.begin(), mark});
    if (mark != choices.end() && !found()) go_round({mark + 1, choices.end()});

    Trace trace{.preemptions = machine_.preemptions(), .choices = choices};
    if (found()) {
      trace = findings_.violations.at(property_);
    } else if (!property_.empty()) {
      throw Diverged("the execution no longer violates " + property_);
    }
    trace.events = narrator_.take_events();
    return trace;
  }

 private:
  bool found() const { return findings_.violations.contains(property_); }

  void follow(std::span<const std::int32_t> choices) {
    for (const std::int32_t choice : choices) {
      if (found()) return;
      moves_.clear();
      if (!machine_.ended()) machine_.list_all_moves(moves_);
      const auto move =
          std::ranges::find(moves_, choice, [&](Move each) { return machine_.choice_for(each); });
      if (move == moves_.end()) {
        throw Diverged("the execution departs from its trace at choice " +
                       std::to_string(machine_.choices().size() + 1));
      }
      ready_ |= machine_.ready();
      stepped_ |= only(move->thread);
      if (move->kind != MoveKind::step) only_steps_ = false;
      machine_.take(*move);
    }
  }

  // Shows one turn, and then checks that the cycle is fair and does come back to a state.
  void go_round(std::span<const std::int32_t> cycle) {
    const std::size_t cycle_start = machine_.choices().size();
    ready_ = 0;
    stepped_ = 0;
    only_steps_ = true;
    follow(cycle);
    if (machine_.ended() || cycle.empty()) return;
    narrator_.fall_silent();
    const Machine::Snapshot shown = machine_.save();
    std::vector<Key> seen{shown.memory.key};
    for (int turn = 0; turn < max_turns; ++turn) {
      follow(cycle);
      if (machine_.ended()) return;
      seen.push_back(machine_.key());
      if (std::ranges::count(seen, seen.back()) == 1) continue;
      machine_.restore(shown);
      const bool is_fair = (ready_ & ~stepped_) == 0;
      const bool for_ever = (only_steps_ && is_fair) ||
                            (machine_.is_native() && prospect_of(machine_) == Prospect::doomed);
      if (for_ever) machine_.report_livelock(cycle_start, stepped_);
      return;
    }
  }

  std::string property_;
  Suspects suspects_;
  Findings findings_;
  Narrator narrator_;
  Machine machine_;
  std::vector<Move> moves_;

  // Since the cycle began.
  ThreadSet ready_ = 0;
  ThreadSet stepped_ = 0;
  bool only_steps_ = true;
};

}  // namespace

SearchResult conclude(const Program& program, const Findings& findings, const Budget& budget) {
  SearchResult result{.limit = findings.limit.empty() ? budget.exhausted : findings.limit,
                      .outcomes = {findings.outcomes.begin(), findings.outcomes.end()},
                      .executions = budget.used.executions,
                      .states = budget.used.states,
                      .weaker_orders = findings.weaker_orders,
                      .trusted_owner = findings.trusted_owner,
                      .hurried_spin = findings.hurried_spin,
                      .forgot_stores = findings.forgot_stores,
                      .rationed_stores = findings.rationed_stores,
                      .counted_spin = findings.counted_spin};
  for (const auto& [property, trace] : findings.violations) {
    try {
      result.violations.push_back(replay(program, trace.choices, property));
    } catch (const Diverged& cause) {
      throw Diverged(std::string("the program does not repeat under the same schedule: ") +
                     cause.what());
    }
  }
  result.seconds = budget.seconds();
  return result;
}

}  // namespace detail

bool is_weak(const Choices& choices) {
  return std::ranges::any_of(choices, [](std::int32_t choice) {
    return choice != detail::cycle_mark && is_late(detail::move_of(choice));
  });
}

Trace replay(const Program& program, const Choices& choices, const std::string& property) {
  return detail::Replayer(program, property, detail::Narrator(program),
                          detail::lessons_in(program, choices))
      .run(choices);
}

void follow(const Program& program, const Choices& choices, const Listener& listener) {
  detail::Replayer(program, "", detail::Narrator(listener), detail::lessons_in(program, choices))
      .run(choices);
}

}  // namespace poolproof::checker
