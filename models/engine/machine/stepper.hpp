// Performs a thread's operations on its own stack, and decides when it must stop for a choice.
//
// Invariant: in Phase::explored every step is in the schedule's choices, merged or not. So a trace
// replays whichever reductions found it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/machine/merger.hpp"
#include "engine/machine/runner.hpp"
#include "engine/machine/schedule.hpp"

namespace poolproof::checker::detail {

/// How far a move runs. With no preemption left to spend, there is no choice until a thread blocks.
enum class Pace : std::uint8_t { to_next_choice, until_blocked };

class Stepper {
 public:
  Stepper(Context& context, Schedule& schedule, Merger& merger, Runner& runner)
      : context_(context), schedule_(schedule), merger_(merger), runner_(runner) {}

  // The search's side.

  /// Call before a chosen move is recorded.
  void set_pace(Pace pace);

  /// Makes the move, and all the steps that may follow it with no choice.
  void run(Move move);

  /// The threads that could step at some point since set_pace(), other than the end.
  ThreadSet ready_on_the_way() const { return ready_on_the_way_; }

  /// In setup and closing a thread runs on only while there is fuel. Then threads must take turns.
  void refuel() { fuel_ = 2000; }
  bool has_fuel() const { return fuel_ > 0; }

  // The program's side. The first two return false while the thread must be suspended, and true
  // once result() is its answer.

  bool announce();  ///< The thread has come to the operation in its request.
  bool resumed();
  std::uint64_t result() const { return result_; }
  bool was_spurious() const { return move_.kind == MoveKind::spurious_wakeup; }

 private:
  Answer execute();
  bool may_go_on();
  bool may_run_on(const Meaning& meaning, Merger::Site* site);
  void refresh_predicates();

  Context& context_;
  Schedule& schedule_;
  Merger& merger_;
  Runner& runner_;

  Move move_;  ///< The one that the running thread makes next.
  std::uint64_t result_ = 0;
  ThreadSet ready_on_the_way_ = 0;
  std::size_t run_on_until_ = 0;  ///< The number of choices at which Pace::until_blocked stops.
  int fuel_ = 0;
};

}  // namespace poolproof::checker::detail
