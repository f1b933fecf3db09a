// Notices the threads of a native program that wait by going round a loop.
//
// One whose state has repeated with no other thread's move is *spinning*. To leave it costs no
// preemption, or each hand-over would use up the bound. That only adds schedules.
//
// One that would never repeat a state, and changes nothing that is shared, is *counting* its turns.
// After a few it is *parked* until another thread changes something. That leaves schedules out, so
// the search's result says so. So it does if a thread is *hurried*: one that will leave such a loop
// by itself, but only after hundreds of steps, is not preempted between the first few and the last.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "engine/search/visited_set.hpp"

namespace poolproof::checker::detail {

class Spins {
 public:
  Spins(Machine& machine, Findings& findings) : machine_(machine), findings_(findings) {}

  /// The machine has come to a state that has `depth` before it on the path. Tells the machine
  /// which threads are stuck there, and returns a key for the state and that together.
  Key arrive(std::size_t depth, Transition transition);

  /// Whether a thread's move from that state must stop at each choice, to find where to leave it.
  bool is_slowed(std::size_t depth, int thread) const {
    return includes(levels_[depth].spinning | levels_[depth].counting, thread);
  }

 private:
  /// A state on the path.
  struct Level {
    Key key;
    Move move;  ///< That led to it.
    ThreadSet spinning = 0;
    ThreadSet counting = 0;
    ThreadSet parked = 0;
    ThreadSet hurried = 0;
    std::array<std::int32_t, max_threads> idle{};  ///< Each thread's steps since any was fruitful.
  };

  void find_cycle();
  void find_counting(int thread);
  void park(int thread);
  bool is_amid_long_spin(int thread) const;

  /// Runs the thread alone, and takes that back. Returns how long it stayed idle.
  std::int32_t idle_ahead(int thread);

  Machine& machine_;
  Findings& findings_;
  std::vector<Level> levels_;
  std::vector<Move> moves_;
  std::set<std::tuple<int, std::uint32_t, const Cell*>> endless_sites_;
};

}  // namespace poolproof::checker::detail
