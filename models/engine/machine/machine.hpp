// One program, run a move at a time, and taken back to any earlier state on its path. This is all
// that a search sees of it.
//
// Invariant: between calls, either the execution has ended or it is in Phase::explored, every
// unfinished thread is suspended at an operation, and some move is possible.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <poolproof/checker/search.hpp>

#include "engine/machine/execution.hpp"

namespace poolproof::checker::detail {

/// In one execution.
inline constexpr std::size_t max_steps = 250'000;

class Machine {
 public:
  struct Snapshot : Schedule::Mark {
    Memory::Mark memory;
    std::size_t races = 0;
  };

  /// While it lives, no violation or limit is recorded. Then the machine goes back.
  class Trial {
   public:
    explicit Trial(Machine& machine) : machine_(machine), start_(machine.save()) {
      machine_.execution_.ending.set_on_trial(true);
    }
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial() {
      machine_.restore(start_);
      machine_.execution_.ending.set_on_trial(false);
    }

   private:
    Machine& machine_;
    Snapshot start_;
  };

  /// Runs the program up to its first choice.
  Machine(const Program& program, Findings& findings, MachineOptions options);

  bool ended() const { return execution_.ending.reached(); }
  bool renames() const { return execution_.options.renames; }
  bool is_native() const { return execution_.native != nullptr; }

  /// False if, since the first state, Suspects has learned something. Then nothing is recorded.
  bool trusted() const { return execution_.ending.trusted(); }
  /// If so it offers no more late moves, and only a new machine will.
  bool has_new_habits() const { return execution_.has_new_habits(); }
  World& world() const { return execution_.world; }

  // As in Schedule.
  ThreadSet ready() const { return schedule_.ready(); }
  ThreadSet favoured() const { return schedule_.favoured(); }
  void list_moves(std::vector<Move>& moves) const {
    schedule_.list_moves(moves, execution_.absent);
  }
  void list_all_moves(std::vector<Move>& moves) const { schedule_.list_all_moves(moves); }
  void set_stuck(ThreadSet spinning, ThreadSet parked) { schedule_.set_stuck(spinning, parked); }
  bool has_dependable_move() const { return schedule_.has_dependable_move(); }
  bool waits_for_idleness() const { return schedule_.waits_for_idleness(); }
  ThreadSet due_to_wake() const { return schedule_.due_to_wake(); }
  int cost(Move move) const { return schedule_.cost(move); }
  std::int32_t choice_for(Move move) const { return schedule_.choice_for(move); }
  const Choices& choices() const { return schedule_.choices(); }
  int preemptions() const { return schedule_.preemptions(); }

  /// Makes the move, and runs on to the next choice. Throws whatever the program's refusal or its
  /// Observer did.
  void take(Move move, Pace pace = Pace::to_next_choice);

  /// The threads that could step at some point of the last move, other than its end.
  ThreadSet ready_on_the_way() const { return execution_.stepper.ready_on_the_way(); }

  /// What the last move used. It needs MachineOptions::conflicts, and key() to have been called.
  Uses uses() const;

  /// The blocks that it freed, if the machine renames().
  std::span<const std::span<const std::byte>> freed() const { return execution_.freed; }

  /// Whether the last move changed anything that another thread could be waiting for.
  bool was_fruitful() const { return execution_.fruitful; }

  Key key() { return execution_.memory.key(); }
  Snapshot save();
  void restore(const Snapshot& snapshot);
  std::size_t bytes_used() const { return execution_.memory.undo_bytes(); }

  /// Goes on from whatever Memory now holds, which lacks the stacks and records of some unfinished
  /// threads. A move that would depend on those ends at a limit.
  void resume_without(ThreadSet absent);

  /// Records that the choices from `cycle_start` on can repeat for ever.
  void report_livelock(std::size_t cycle_start, ThreadSet spinning);

  /// Ends the execution at a limit.
  void give_up(std::string_view limit);

 private:
  void run(Move move);
  void settle();
  void run_fixed_phase();
  void report_deadlock();
  void record_livelock(const Choices& marked, ThreadSet spinning, std::size_t moves);

  Execution execution_;
  Schedule& schedule_ = execution_.schedule;
};

}  // namespace poolproof::checker::detail
