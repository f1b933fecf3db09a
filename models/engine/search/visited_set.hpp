// The states that a pass has reached, by key: the reduction "cache". Forked processes share it
// without locks, so that one which dies blocks no other. docs/speed.md weighs it against a library.
//
// Each key has one state, and each move that an arrival could afford is some arrival's duty.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "engine/machine/machine.hpp"
#include "engine/search/log.hpp"

namespace poolproof::checker::detail {

/// Counted from 1.
using StateId = std::uint32_t;

/// A move, and how many of its thread's steps went with it.
struct Transition {
  Move move;
  std::uint8_t steps = 0;
};

class VisitedSet {
 public:
  /// Which of a state's moves an arrival must explore.
  enum class Duty : std::uint8_t { none, favoured_thread, all };

  struct State {
    Key key;
    StateId next;  ///< In its bucket.
    StateId parent;
    Transition from_parent;
    std::atomic<bool> acyclic;  ///< No steps from here lead to a cycle.
  };

  /// Only a set for a pass under a bound records arrivals.
  explicit VisitedSet(bool bounded) : VisitedSet({}, bounded, 1024) {}

  /// A copy that processes forked from now on will share.
  VisitedSet shared_copy(std::size_t memory_bytes) const;
  void drop_batch() { states_.drop_batch(); }

  /// Returns the state with this key, and whether it had to be added.
  std::pair<StateId, bool> insert(const Key& key, StateId parent, Transition from_parent);

  /// The state with this key, or 0.
  StateId find(const Key& key) const { return find(key, bucket_of(key)); }

  /// Records an arrival with `left` preemptions to spend, to which `free` threads' steps are free.
  Duty arrive(StateId id, int left, ThreadSet free);

  State& operator[](StateId id) const { return states_[id]; }
  std::size_t bytes_used() const;
  bool full() const { return states_.full(); }

 private:
  /// The best of a state's arrivals so far.
  struct alignas(8) Coverage {
    std::uint32_t level;  ///< The most preemptions that one had left, plus one.
    ThreadSet free;       ///< The threads whose steps were free to one at that level.
  };
  static_assert(std::atomic<Coverage>::is_always_lock_free);

  VisitedSet(Log<State> states, bool bounded, std::size_t buckets);
  Sharing sharing() const { return states_.is_shared() ? Sharing::shared : Sharing::copied; }
  std::atomic<StateId>& bucket_of(const Key& key) const;
  StateId find(const Key& key, StateId head) const;
  void fill_buckets();

  Log<State> states_;
  std::optional<Pages<std::atomic<Coverage>>> coverage_;  ///< By state.
  Pages<std::atomic<StateId>> buckets_;                   ///< A power of two of them.
};

}  // namespace poolproof::checker::detail
