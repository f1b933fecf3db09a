// The shared state that an operation uses, from which the reductions learn what conflicts.
//
// Invariant: if the order of two threads' operations can matter, their footprints have a pair of
// uses that do not commute. A use that is left out here can become a false "holds".
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/state/invariant.hpp"
#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

/// Shared state that is not in any object. No object has so low an offset.
namespace pseudo {
inline constexpr Offset numbering = 1;
inline constexpr Offset clock = 2;
inline constexpr Offset observers = 3;  ///< Whatever the steps that call model::observe share.
inline constexpr Offset knowledge = 4;  ///< The memory model's records.
constexpr Offset end_of(std::uint64_t thread) { return 5 + thread; }
inline constexpr Offset last = end_of(max_threads - 1);

// For the race detector: what a thread's last release fence published, and what its next acquire
// fence will learn.
constexpr Offset fenced_by(int thread) { return last + 1 + thread; }
constexpr Offset seen_by(int thread) { return fenced_by(max_threads) + thread; }

/// A store that is no longer its atomic's latest. See Views.
constexpr Offset old_store(int place) { return seen_by(max_threads) + place; }
}  // namespace pseudo

/// Which way an operation can be moved past other threads' steps, in Lipton's terms. One that races
/// moves neither way, whatever this says.
enum class Mover : std::uint32_t {
  plain,  ///< If it contends, it can be brought forward, as an unlock can.
  right,  ///< If it contends, it can be put off, as a lock can.
  left,   ///< It can only be brought forward, because steps of another thread come of it.
  both,   ///< Once it is ready, what it contends with is over.
};

class Footprint {
 public:
  /// An operation must name the uses of its time-out too, since the search may never get to try it.
  enum class When : std::uint8_t { performed, timed_out };

  struct Entry {
    Offset object;
    Use use;
    When when;
  };

  Footprint(const Memory& its_memory, int its_thread) : memory(its_memory), thread(its_thread) {}

  void add(const Cell* cell, Use use, When when = When::performed) {
    add(memory.offset_of(cell), use, when);
  }
  void add(Offset object, Use use, When when = When::performed) {
    POOLPROOF_INVARIANT(count_ < entries_.size());
    entries_[count_++] = {object, use, when};
  }
  std::span<const Entry> entries() const { return {entries_.data(), count_}; }

  const Memory& memory;
  int thread;

  Offset gives_up = 0;          ///< A mutex that the thread holds before, and not after.
  ThreadSet follows = 0;        ///< Threads whose every step comes before it.
  bool depends_on_all = false;  ///< It conflicts with every step of another thread.

 private:
  std::array<Entry, 4> entries_{};
  std::size_t count_ = 0;
};

}  // namespace poolproof::checker::detail
