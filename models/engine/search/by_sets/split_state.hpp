// A program's state in pieces: a private part for each loose thread, and all the rest, the core.
//
// A private part is a thread's stack and its record. A thread is loose unless others act on it:
// thread 0, a thread asleep on a condition and one in model::await stay in the core. A move runs
// with only some parts in place. The stacks of the others are protected, so that a move which would
// depend on them ends at a limit instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/machine/machine.hpp"
#include "engine/search/by_sets/interner.hpp"
#include "engine/search/by_sets/tuple_sets.hpp"

namespace poolproof::checker::detail {

/// Counted from 1.
using CoreId = std::uint32_t;

class SplitState {
 public:
  struct Pieces {
    CoreId core = 0;  ///< Or 0, if the execution has ended.
    Tuple parts;      ///< Of the threads that were in place.
  };

  explicit SplitState(Machine& machine);
  SplitState(const SplitState&) = delete;
  SplitState& operator=(const SplitState&) = delete;
  ~SplitState();

  /// Readies the machine for a move, with this core and these of its parts.
  void assemble(CoreId core, std::span<const Part> parts);

  /// Takes the machine's state apart.
  Pieces split();

  std::size_t cores() const { return cores_.size(); }
  std::size_t parts() const { return parts_.size(); }
  bool full() const { return cores_.size() > 1U << 31U; }
  std::size_t bytes_used() const;

 private:
  struct Core {
    std::size_t first_line;  ///< In line_lists_: where it differs from base_.
    std::uint32_t lines;
    ThreadSet loose;
  };

  struct HashKey {
    std::size_t operator()(const Key& key) const noexcept { return key.low; }
  };

  bool is_loose(int thread) const;
  Part lift(int thread);
  void put(Part part);
  void clear_stale_stacks();
  void load(CoreId core);
  void store_core(ThreadSet loose);

  Machine& machine_;
  Memory& memory_ = Arena::instance().memory;
  World& world_ = memory_.world();

  Interner parts_;
  Interner lines_;
  std::unordered_map<Key, CoreId, HashKey> numbers_;
  std::deque<Core> cores_;
  std::deque<std::uint32_t> line_lists_;

  Memory::Mark base_;  ///< The first core. Every other is stored as the lines in which it differs.
  CoreId loaded_ = 0;
  Memory::Mark loaded_mark_;
  ThreadSet absent_ = 0;
  Tuple placed_;  ///< Since the stacks were last cleared.
  std::string scratch_;
};

}  // namespace poolproof::checker::detail
