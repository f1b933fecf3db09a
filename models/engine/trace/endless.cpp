#include "engine/trace/endless.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "engine/machine/fair_schedule.hpp"

namespace poolproof::checker::detail {
namespace {

std::vector<Move> dependable_moves(Machine& machine) {
  std::vector<Move> moves;
  machine.list_all_moves(moves);
  std::erase_if(moves, [](Move move) { return !is_dependable(move); });
  return moves;
}

}  // namespace

// The thread that has moved last is tried last, or one that counts its turns would be all there is.
Prospect prospect_of(Machine& machine, std::size_t most_states) {
  struct Fork {
    Machine::Snapshot snapshot;
    std::vector<Move> untried;  ///< The next is at the back.
  };
  const Machine::Trial trial(machine);
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  std::vector<Fork> path;
  for (int last = 0; !machine.ended();) {
    if (seen.size() == most_states) return Prospect::unknown;
    if (const Key key = machine.key(); seen.emplace(key.low, key.high).second) {
      path.push_back({machine.save(), dependable_moves(machine)});
      std::ranges::stable_sort(path.back().untried, {}, [&](Move move) {
        return (last + max_threads - move.thread) % max_threads;
      });
    }
    while (!path.empty() && path.back().untried.empty()) path.pop_back();
    if (path.empty()) return Prospect::doomed;
    const Move move = path.back().untried.back();
    path.back().untried.pop_back();
    machine.restore(path.back().snapshot);
    machine.take(move);
    last = move.thread;
  }
  return Prospect::can_end;
}

std::size_t go_round_fairly(Machine& machine, std::size_t most_moves) {
  for (FairSchedule turns; most_moves > 0 && !machine.ended(); --most_moves) {
    if (turns.repeats(machine.key())) return turns.period();
    const std::vector<Move> moves = dependable_moves(machine);
    if (moves.empty()) break;
    ThreadSet movers = 0;
    for (const Move move : moves) movers |= only(move.thread);
    machine.take(*std::ranges::find(moves, turns.next(movers), &Move::thread));
  }
  return 0;
}

void report_doom(Machine& machine) {
  const std::size_t period = go_round_fairly(machine, max_steps);
  if (period != 0) return machine.report_livelock(machine.choices().size() - period, 0);
  if (!machine.ended()) machine.give_up("the limit on steps");
}

}  // namespace poolproof::checker::detail
