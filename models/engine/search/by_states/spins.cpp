#include "engine/search/by_states/spins.hpp"

#include <algorithm>

#include "engine/machine/fair_schedule.hpp"

namespace poolproof::checker::detail {
namespace {

// In steps. The standard library spins for 20 before it sleeps, and some queues for 10,000.
constexpr std::int32_t short_spin = 32;
constexpr std::int32_t long_spin = 500;
constexpr std::int32_t endless_spin = 30'000;
constexpr std::int32_t time_out_weight = 8;
constexpr std::int32_t never_again = -1'000'000'000;

constexpr std::size_t longest_cycle = 128;  // In moves.
constexpr std::size_t steps_of_a_spin_shown = 400;

std::int32_t weight_of(Move move, std::size_t steps) {
  return std::int32_t(steps) + (move.kind == MoveKind::time_out ? time_out_weight : 0);
}

}  // namespace

Key Spins::arrive(std::size_t depth, Transition transition) {
  levels_.resize(depth);
  levels_.push_back(depth == 0 ? Level() : Level(levels_.back()));
  Level& level = levels_.back();
  const Move move = transition.move;
  const bool goes_on = move.thread == level.move.thread && move.kind == MoveKind::step;
  level.key = machine_.key();
  level.move = move;
  // What has changed since a thread was seen to spin may have ended its loop. That others spin
  // matters only to whether a time-out may fire.
  if (!goes_on) level.spinning &= ~only(move.thread);
  if (machine_.was_fruitful() || !machine_.waits_for_idleness())
    level.spinning &= only(move.thread);
  if (machine_.was_fruitful()) {
    level.counting = level.parked = level.hurried = 0;
    level.idle = {};
  } else {
    level.idle[move.thread] += weight_of(move, transition.steps);
  }

  if (!includes(level.spinning, move.thread)) find_cycle();
  machine_.set_stuck(level.spinning, level.parked);
  if (!includes(level.spinning | level.counting, move.thread)) find_counting(move.thread);
  if (includes(level.counting, move.thread)) park(move.thread);
  if (level.parked != 0 && !machine_.has_dependable_move()) {  // Then the limit on steps decides.
    for (const int thread : ThreadsIn{level.parked}) level.idle[thread] = never_again;
    level.counting = level.parked = 0;
    machine_.set_stuck(level.spinning, 0);
  }
  if (level.parked == 0 && is_amid_long_spin(move.thread)) {
    machine_.set_stuck(level.spinning, ~only(move.thread));
    findings_.hurried_spin = true;
  }
  Key key = level.key;
  key += {level.spinning * 0x9E3779B97F4A7C15U + level.parked, level.parked};
  return key;
}

void Spins::find_cycle() {
  Level& level = levels_.back();
  const Move step{level.move.thread};
  const std::size_t last = levels_.size() - 1;
  for (std::size_t index = last; index > 0 && last - index < longest_cycle; --index) {
    if (levels_[index].move != step) return;
    if (levels_[index - 1].key != level.key) continue;
    level.spinning = only(step.thread);
    if (machine_.waits_for_idleness()) level.spinning |= levels_[index - 1].spinning;
    return;
  }
}

void Spins::find_counting(int thread) {
  Level& level = levels_.back();
  if (level.idle[thread] < short_spin) return;
  const Request& request = machine_.world().request_of(thread);
  const std::tuple site(thread, request.depth, request.cell);
  const std::int32_t ahead = endless_sites_.contains(site) ? endless_spin : idle_ahead(thread);
  level.idle[thread] = ahead < endless_spin ? -ahead : 0;
  if (long_spin < ahead && ahead < endless_spin - 1) level.hurried |= only(thread);
  if (ahead != endless_spin) return;
  endless_sites_.insert(site);
  level.counting |= only(thread);
}

bool Spins::is_amid_long_spin(int thread) const {
  const Level& level = levels_.back();
  const bool can_go_on = includes(machine_.ready() | machine_.due_to_wake(), thread);
  return includes(level.hurried, thread) && level.idle[thread] < -short_spin && can_go_on;
}

// It would stop the others too if it were parked with a mutex that it takes in each turn.
void Spins::park(int thread) {
  Level& level = levels_.back();
  const bool holds_none = machine_.world().threads[thread].held[0] == 0;
  if (!holds_none && level.idle[thread] < short_spin) return;
  level.parked |= only(thread);
  machine_.set_stuck(level.spinning, level.parked);
}

std::int32_t Spins::idle_ahead(int thread) {
  const Machine::Trial trial(machine_);
  const std::size_t start = machine_.choices().size();
  FairSchedule repeats;
  Choices shown;
  for (std::int32_t idle = 0; idle < endless_spin;) {
    if (repeats.repeats(machine_.key())) return endless_spin - 1;
    moves_.clear();
    machine_.list_moves(moves_);
    const auto move = std::ranges::find(moves_, thread, &Move::thread);
    if (move == moves_.end() || !is_dependable(*move)) return idle;
    const std::size_t before = machine_.choices().size();
    machine_.take(*move, Pace::until_blocked);
    if (machine_.ended() || machine_.was_fruitful()) return idle;
    idle += weight_of(*move, machine_.choices().size() - before);
    if (before < start + steps_of_a_spin_shown) shown = machine_.choices();
  }
  if (findings_.counted_spin.empty()) findings_.counted_spin = shown;
  return endless_spin;
}

}  // namespace poolproof::checker::detail
