// Lifts a thread's stack and record out of the state as its part, and puts a part back.
//
// Where parts move, a part has no address in it. A pointer into its own stack is a depth. Any other
// is a distance from a root: a block, or a place in another thread's slot. The roots stay in the
// thread's record, where Shape names them. So the part fits any state of that shape.
//
// Invariant: to put a part back where it was lifted changes nothing but the checker's own frames,
// which are dead. A word that leads to nothing in use is kept as it is.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/reduce/outlines.hpp"
#include "engine/search/by_sets/depot.hpp"
#include "engine/search/by_sets/tuple_sets.hpp"
#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {

class Parts {
 public:
  Parts(Memory& memory, Depot& depot, bool move)
      : memory_(memory), heaps_(memory), depot_(depot), move_(move) {}

  /// Returns 0, and leaves the thread in place, if it has something that a part cannot hold.
  Part lift(int thread);

  void put(Part part, int thread);

  /// Makes the thread's pointers to these blocks, which have just been freed, point nowhere.
  void forget(std::span<const std::span<const std::byte>> blocks, int thread) const;

 private:
  using Roots = decltype(ThreadRecord::roots);

  /// A word of a part that is a pointer.
  struct Pointer {
    static constexpr std::uint32_t own_stack = ~0U;

    std::uint32_t place;
    std::uint32_t root;
  };

  /// What a pointer leads to.
  struct Target {
    Offset root = 0;
    std::uint32_t bytes = 0;  ///< Of a block.

    bool operator==(const Target&) const = default;
  };

  /// A movable part begins with this.
  struct Head {
    Intent intent;
    std::uint32_t stack_bytes;
    std::uint32_t frame_bytes;
  };

  Part lift_movable(int thread, Roots& roots);
  bool blank_pointers(int thread, Roots& roots);
  /// Nothing, if the word is to be kept as it is.
  std::optional<Target> target_of(std::uint64_t word) const;
  std::uint64_t window_of(Offset root) const;
  void put_movable(Words stored, int thread, const Roots& roots);

  Memory& memory_;
  World& world_ = memory_.world();
  Heaps heaps_;
  Depot& depot_;
  bool move_;

  // Of the part in hand.
  std::vector<std::uint64_t> words_;
  std::vector<Pointer> pointers_;
  std::vector<Target> targets_;
};

}  // namespace poolproof::checker::detail
