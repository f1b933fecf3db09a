// One given schedule, in words. It runs with no reduction and with vector clocks, so a violation
// that a search reports has been seen twice, in two ways.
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

class Replayer {
 public:
  Replayer(const Program& program, const std::string& property, Narrator narrator,
           Suspects& suspects)
      : property_(property),
        narrator_(std::move(narrator)),
        machine_(program, findings_,
                 {.suspects = &suspects, .narrator = &narrator_, .halt_on = property_}) {}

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
  Findings findings_;
  Narrator narrator_;
  Machine machine_;
  std::vector<Move> moves_;

  // Since the cycle began.
  ThreadSet ready_ = 0;
  ThreadSet stepped_ = 0;
  bool only_steps_ = true;
};

/// Runs the choices in silence until they have nothing more to teach, or no longer fit.
Suspects suspects_in(const Program& program, const Choices& choices) {
  Suspects suspects;
  if (program.native == nullptr) return suspects;
  Findings findings;
  Machine machine(program, findings, {.suspects = &suspects});
  if (machine.ended()) return suspects;
  const Machine::Snapshot start = machine.save();
  std::vector<Move> moves;
  do {
    machine.restore(start);
    for (const std::int32_t choice : choices) {
      if (choice == cycle_mark) continue;
      moves.clear();
      if (!machine.ended()) machine.list_all_moves(moves);
      if (std::ranges::count(moves, move_of(choice)) == 0) break;
      machine.take(move_of(choice));
    }
  } while (!machine.trusted());
  return suspects;
}

}  // namespace

SearchResult conclude(const Program& program, const Findings& findings, const Budget& budget) {
  SearchResult result{.limit = findings.limit.empty() ? budget.exhausted : findings.limit,
                      .outcomes = {findings.outcomes.begin(), findings.outcomes.end()},
                      .executions = budget.used.executions,
                      .states = budget.used.states,
                      .weaker_orders = findings.weaker_orders,
                      .trusted_owner = findings.trusted_owner,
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

Trace replay(const Program& program, const Choices& choices, const std::string& property) {
  detail::Suspects suspects = detail::suspects_in(program, choices);
  return detail::Replayer(program, property, detail::Narrator(program), suspects).run(choices);
}

void follow(const Program& program, const Choices& choices, const Listener& listener) {
  detail::Suspects suspects = detail::suspects_in(program, choices);
  detail::Replayer(program, "", detail::Narrator(listener), suspects).run(choices);
}

}  // namespace poolproof::checker
