// A program's state in pieces: a part for each loose thread, and all the rest, the core.
//
// A thread is loose unless others act on it: thread 0, a thread asleep on a condition and one in
// model::await stay in the core. A core gives each of its loose threads a level. A move runs with
// only some parts in place. The stacks of the others are protected, so that a move which would
// depend on them ends at a limit instead.
//
// Under "symmetry" a core is known by its Shape, and the first that had it is the one that is run.
// Invariant: the levels follow the threads' names, so they mean the same in each core of one shape.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/machine/machine.hpp"
#include "engine/reduce/shape.hpp"
#include "engine/search/by_sets/parts.hpp"

namespace poolproof::checker::detail {

using CoreId = Depot::Id;

class SplitState {
 public:
  /// A core's loose threads, by level.
  struct Levels {
    std::array<std::uint8_t, max_threads - 1> threads;
    std::uint8_t count;

    std::span<const std::uint8_t> all() const { return std::span(threads).first(count); }
  };

  struct Pieces {
    CoreId core = 0;  ///< Or 0, if the execution has ended.
    bool is_new = false;
    Levels levels{};                        ///< By the numbers that the threads have just had.
    std::array<Part, max_threads> parts{};  ///< By thread. Only those that were in place have one.
  };

  SplitState(Machine& machine, Findings& findings, Depots& depots);
  SplitState(const SplitState&) = delete;
  SplitState& operator=(const SplitState&) = delete;
  ~SplitState();

  /// Readies the machine for a move, with this core and these of its parts.
  void assemble(CoreId core, std::span<const Place> places);

  /// Of the core that was last assembled.
  const Levels& levels() const { return head_.levels; }

  /// Takes the machine's state apart.
  Pieces split();

 private:
  /// A stored core is this, and then the lines in which it differs from base_.
  struct Head {
    Levels levels;
    ThreadSet guarded;  ///< The loose threads whose stacks a move might touch.
    std::uint32_t lines;
  };

  /// A state whose shape was found lately, by its plain key.
  struct Recent {
    Key key;
    CoreId core;
    Levels levels;
  };

  /// A line in which the loaded core differs from base_.
  struct Difference {
    Line* place;
    Depot::Id id;
    Line in_base;
  };

  static constexpr std::size_t recent_count = 1 << 15U;

  void put(Part part, int thread);
  void clear_stale_stacks();
  void load(CoreId core);
  void identify(Pieces& pieces, ThreadSet loose);
  CoreId store(const Key& key, Head head);

  Machine& machine_;
  Findings& findings_;
  Depots& depots_;
  Memory& memory_ = Arena::instance().memory;
  World& world_ = memory_.world();
  Parts parts_;
  std::optional<Shape> shape_;
  Pages<Recent> recent_{recent_count, Sharing::copied};

  Memory::Mark base_;
  CoreId loaded_ = 0;
  Head head_{};
  std::vector<Difference> differences_;  ///< By place.
  Memory::Mark loaded_mark_;
  ThreadSet absent_ = 0;
  std::vector<std::pair<int, std::size_t>> placed_;  ///< Threads, and their stacks' sizes then.
  std::vector<Depot::Id> lines_;
  std::vector<std::uint64_t> words_;
};

}  // namespace poolproof::checker::detail
