// The states that a pass has seen, and those steps between them that might lie on a cycle. Several
// processes may share one graph, so it is written with atomic operations. A shared graph is
// reserved whole and never moves; any other grows.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "engine/machine/machine.hpp"
#include "engine/state/pages.hpp"

namespace poolproof::checker::detail {

/// Counted from 1.
using StateId = std::uint32_t;

/// A move, and how many of its thread's steps went with it.
struct Stride {
  Move move;
  std::uint8_t steps = 0;
};

struct Edge {
  StateId from;
  StateId to;
  ThreadSet ready;  ///< Anywhere on the way.
  Stride stride;
};

class StateGraph {
 public:
  /// Which of a state's moves an arrival must explore.
  enum class Duty : std::uint8_t { none, favoured_thread, all };

  struct State {
    Key key;
    StateId next;  ///< In its bucket.
    StateId parent;
    Stride stride;  ///< From the parent.
    std::atomic<bool> acyclic;
  };

  /// Only a graph for a search under a bound records arrivals.
  explicit StateGraph(bool bounded) : StateGraph(0, bounded, Sharing::copied) {}

  /// A copy that processes forked from now on will share.
  StateGraph shared_copy(std::size_t memory_bytes) const;

  /// Returns the state with this key, and whether it had to be added.
  std::pair<StateId, bool> find(const Key& key, StateId parent, Stride stride);

  /// Records an arrival with `left` preemptions to spend, to which `free` threads' steps are free.
  Duty arrive(StateId id, int left, ThreadSet free);

  void add_edge(const Edge& edge);

  State& operator[](StateId id) const { return states_[id]; }
  std::span<const Edge> edges() const { return {edges_.data(), counts_->edges}; }
  std::size_t size() const { return counts_->states; }

  /// With what the search for a livelock will need.
  std::size_t bytes_used() const;
  bool full() const;

  /// A process takes numbers in batches. A forked one must not use its parent's.
  void drop_batches() { states_batch_ = edges_batch_ = {}; }

 private:
  struct Counts {
    std::atomic<std::uint32_t> states;
    std::atomic<std::uint32_t> edges;
  };
  struct Batch {
    std::uint32_t next = 0;
    std::uint32_t end = 0;
  };

  /// The most preemptions that an arrival had left, plus one, above the threads whose steps were
  /// free to such an arrival.
  using Coverage = std::atomic<std::uint64_t>;

  StateGraph(std::size_t memory_bytes, bool bounded, Sharing sharing);
  std::uint32_t peek_number(Batch& batch, std::atomic<std::uint32_t>& count) const;
  void grow_states();
  void fill_buckets();

  bool bounded_;
  Sharing sharing_;
  Pages<Counts> counts_;
  Pages<State> states_;
  Pages<Coverage> coverage_;  ///< By state.
  Pages<Edge> edges_;         ///< An edge that was numbered but never added is all zeros.
  Pages<std::atomic<StateId>> buckets_;
  Batch states_batch_;
  Batch edges_batch_;
};

}  // namespace poolproof::checker::detail
