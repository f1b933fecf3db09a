// The stack of a depth-first search: the states from the first to the current one, each with the
// moves that it has yet to try. All moves are in one array, a state's above its parent's.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/search/by_states/livelock.hpp"

namespace poolproof::checker::detail {

struct Path {
  struct Frame {
    Machine::Snapshot snapshot;
    Edge way_in;      ///< It ends at this state.
    ThreadSet ready;  ///< As in an Edge that leaves it.
    int preemptions_left;
    std::uint32_t next;  ///< Its untried moves are moves[next, end).
    std::uint32_t end;
    bool acyclic;  ///< No step that it has tried may lead to a cycle, and none was given away.
  };

  std::vector<Frame> frames;
  std::vector<Move> moves;

  void pop() {
    frames.pop_back();
    moves.resize(frames.empty() ? 0 : frames.back().end);
  }

  /// Keeps every other untried move. The two halves make up the whole, and each has a share of the
  /// shallow moves, behind which most of the work lies.
  void keep_half(int half) {
    int turn = 0;
    for (Frame& frame : frames) {
      std::uint32_t kept_end = frame.next;
      for (std::uint32_t index = frame.next; index < frame.end; ++index) {
        if (turn == half) moves[kept_end++] = moves[index];
        turn = 1 - turn;
      }
      if (kept_end != frame.end) frame.acyclic = false;
      frame.end = kept_end;
    }
    moves.resize(frames.back().end);
  }
};

}  // namespace poolproof::checker::detail
