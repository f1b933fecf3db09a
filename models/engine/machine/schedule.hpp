// Which moves are possible, what each costs, and which have been made.
//
// Invariant: the moves and their order follow from the state alone, and from which thread ran last.
// A trace is a list of choices, so a change to either breaks the traces that people have saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/semantics/meaning.hpp"
#include "engine/semantics/rc11.hpp"

namespace poolproof::checker::detail {

/// A choice is a move and, so that a changed program is noticed, the action that it performs.
std::int32_t encode_choice(Move move, Action action);
Move move_of(std::int32_t choice);

/// Whether it is at an old store, as a weak compare's spurious failure may be too.
bool is_late(Move move);

/// Among the choices of a livelock, this stands before those that repeat for ever.
inline constexpr std::int32_t cycle_mark = -1;

class Schedule {
 public:
  /// This is saved and restored with a state, but is no part of its key.
  struct Mark {
    std::size_t choices = 0;
    int running = 0;
    int preemptions = 0;
    ThreadSet ready = 0;
    ThreadSet stuck = 0;
    ThreadSet parked = 0;
  };

  Schedule(const Context& context, bool spurious_wakeups)
      : context_(context), interruptions_(spurious_wakeups ? may_expire | may_fail : may_expire) {}

  /// The threads that could step at the last update_ready(): the enabled set.
  ThreadSet ready() const { return ready_; }
  void update_ready();

  /// The threads that can step now, were no thread directing.
  ThreadSet unblocked() const;

  /// The thread that can go on without a preemption, or none.
  ThreadSet favoured() const;

  /// Appends the possible moves, by their kind. Of the steps, the favoured thread's come first.
  void list_moves(std::vector<Move>& moves, ThreadSet absent) const {
    list(moves, absent | parked_, stuck_);
  }

  /// The same, with those that would be possible were any thread stuck.
  void list_all_moves(std::vector<Move>& moves) const { list(moves, 0, ready_); }

  /// See Spins. Neither kind is favoured or holds a time-out back, and a parked one has no move.
  void set_stuck(ThreadSet spinning, ThreadSet parked) {
    stuck_ = spinning | parked;
    parked_ = parked;
  }
  bool has_dependable_move() const { return ((ready_ | due_to_wake()) & ~parked_) != 0; }

  bool waits_for_idleness() const {
    return native_ != nullptr && native_->timeouts == Timeouts::idle;
  }

  /// A native program's time-outs do come in the end, so it is unfair to pass these over for ever.
  ThreadSet due_to_wake() const {
    return native_ != nullptr ? offered(MoveKind::time_out, sleepers() & ~ready_) : 0;
  }

  /// Whether a thread that is ready has any move but one plain step.
  bool has_alternatives(int thread) const {
    return (world_.request_of(thread).flags & interruptions_) != 0 || picks(thread) > 1 ||
           (context_.rc11 != nullptr && context_.rc11->late_uses(thread).plain != 0);
  }

  /// Whether some sleeper has a move of this kind.
  bool can_wake(MoveKind kind) const { return offered(kind, sleepers()) != 0; }

  int cost(Move move) const;
  std::int32_t choice_for(Move move) const;

  /// Adds a move to the choices. One that goes on with the running thread need not be paid for.
  void record(Move move) { choices_.push_back(choice_for(move)); }
  void pay(int cost) { preemptions_ += cost; }
  void switch_to(int thread) { running_ = thread; }

  const Choices& choices() const { return choices_; }
  void forget_choices() { choices_.clear(); }
  int preemptions() const { return preemptions_; }

  Mark mark() const { return {choices_.size(), running_, preemptions_, ready_, stuck_, parked_}; }
  void restore(const Mark& mark);

 private:
  bool directs(int thread) const { return meaning_of(world_.request_of(thread)).directs; }
  void list(std::vector<Move>& moves, ThreadSet left_out, ThreadSet stuck) const;
  void list_late(std::vector<Move>& moves, ThreadSet threads) const;
  ThreadSet earliest(ThreadSet sleepers) const;
  int picks(int thread) const;
  ThreadSet sleepers() const;
  ThreadSet offered(MoveKind kind, ThreadSet among) const;

  const Context& context_;
  const World& world_ = context_.world;
  const Native* native_ = context_.native;
  int interruptions_;  ///< The Flags that give a request a move besides its step.
  Choices choices_;
  int running_ = 0;
  int preemptions_ = 0;
  ThreadSet ready_ = 0;
  ThreadSet stuck_ = 0;
  ThreadSet parked_ = 0;
};

}  // namespace poolproof::checker::detail
