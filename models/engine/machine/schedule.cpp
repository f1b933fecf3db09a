#include "engine/machine/schedule.hpp"

namespace poolproof::checker::detail {

std::int32_t encode_choice(Move move, Action action) {
  POOLPROOF_INVARIANT(move.thread < 32 && move.pick < 64);
  return move.thread + 32 * (int(move.kind) + 4 * (move.pick + 64 * int(action)));
}

bool is_late(Move move) { return !is_dependable(move) && move.pick != 0; }

Move move_of(std::int32_t choice) {
  return {std::uint8_t(choice % 32), MoveKind(choice / 32 % 4), std::uint8_t(choice / 128 % 64)};
}

ThreadSet Schedule::unblocked() const {
  ThreadSet found = 0;
  for (const int thread : ThreadsIn{world_.unfinished}) {
    if (is_ready(world_, thread)) found |= only(thread);
  }
  return found;
}

void Schedule::update_ready() {
  ready_ = unblocked();
  if (directs(0) && (ready_ == 0 || includes(ready_, 0))) ready_ = only(0);
}

ThreadSet Schedule::favoured() const {
  const Meaning& meaning = meaning_of(world_.request_of(running_));
  return meaning.directs || meaning.gives_way ? 0 : ready_ & only(running_) & ~stuck_;
}

int Schedule::picks(int thread) const {
  const Request& request = world_.request_of(thread);
  const Meaning& meaning = meaning_of(request);
  return meaning.picks == nullptr ? 1 : meaning.picks(world_, request);
}

ThreadSet Schedule::sleepers() const {
  return world_.requesting([](const Request& request) { return meaning_of(request).sleeps; });
}

ThreadSet Schedule::offered(MoveKind kind, ThreadSet among) const {
  const int flag = interruptions_ & (kind == MoveKind::time_out ? may_expire : may_fail);
  ThreadSet found = 0;
  for (const int thread : ThreadsIn{among}) {
    if ((world_.request_of(thread).flags & flag) != 0) found |= only(thread);
  }
  return found;
}

ThreadSet Schedule::earliest(ThreadSet sleepers) const {
  std::int64_t least = INT64_MAX;
  ThreadSet found = 0;
  for (const int thread : ThreadsIn{sleepers}) {
    const std::int64_t left = world_.threads[thread].time_left;
    if (left < least) found = 0;
    if (left <= least) found |= only(thread);
    least = std::min(least, left);
  }
  return found;
}

void Schedule::list(std::vector<Move>& moves, ThreadSet left_out, ThreadSet stuck) const {
  const auto add = [&](ThreadSet threads, MoveKind kind) {
    for (const int thread : ThreadsIn{threads & ~left_out}) {
      for (int pick = 0, count = picks(thread); pick < count; ++pick) {
        moves.push_back({std::uint8_t(thread), kind, std::uint8_t(pick)});
      }
    }
  };
  const ThreadSet first = favoured();
  add(first, MoveKind::step);
  add(ready_ & ~first, MoveKind::step);
  if (directs(0) && is_ready(world_, 0)) return;
  // A thread that is blocked, and not asleep, is offered neither. So these end no rest or deadlock.
  // Nor is one that could sleep, but need not.
  const ThreadSet open = ready_ ^ sleepers();
  if (!waits_for_idleness()) {
    add(offered(MoveKind::time_out, open), MoveKind::time_out);
  } else if ((ready_ & ~stuck) == 0) {
    add(earliest(due_to_wake() & ~left_out), MoveKind::time_out);
  }
  add(offered(MoveKind::spurious_wakeup, open), MoveKind::spurious_wakeup);
  if (context_.rc11 != nullptr) list_late(moves, ready_ & ~left_out);
}

void Schedule::list_late(std::vector<Move>& moves, ThreadSet threads) const {
  const auto add = [&](int thread, MoveKind kind, std::uint64_t ways) {
    for (; ways != 0; ways &= ways - 1) {
      moves.push_back({std::uint8_t(thread), kind, std::uint8_t(std::countr_zero(ways))});
    }
  };
  std::array<std::uint64_t, max_threads> plain{};
  for (const int thread : ThreadsIn{threads}) {
    const Rc11::LateUses ways = context_.rc11->late_uses(thread);
    plain[thread] = ways.plain;
    if ((interruptions_ & may_fail) != 0) add(thread, MoveKind::spurious_wakeup, ways.spurious);
  }
  for (const int thread : ThreadsIn{threads}) add(thread, MoveKind::late, plain[thread]);
}

// Most of what a late seq_cst access can do, a preemption can do too. Were it free, a program that
// is seq_cst but for one relaxed counter would be searched far past its bound.
int Schedule::cost(Move move) const {
  if (move.kind == MoveKind::late && (world_.request_of(move.thread).flags & weaker_order) == 0)
    return 1;
  const bool preempts = (favoured() & ~only(move.thread)) != 0;
  return preempts || move.kind == MoveKind::spurious_wakeup ? 1 : 0;
}

std::int32_t Schedule::choice_for(Move move) const {
  return encode_choice(move, world_.request_of(move.thread).action);
}

void Schedule::restore(const Mark& mark) {
  POOLPROOF_INVARIANT(mark.choices <= choices_.size());
  choices_.resize(mark.choices);
  running_ = mark.running;
  preemptions_ = mark.preemptions;
  ready_ = mark.ready;
  stuck_ = mark.stuck;
  parked_ = mark.parked;
}

}  // namespace poolproof::checker::detail
