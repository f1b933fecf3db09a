// Names for objects and threads that no renaming of a state changes, for Conflicts to learn by. It
// compares the steps of different executions, and under Shape one object has many addresses in
// those.
//
// Invariant: an object has one role for all its life, though others may have it too. Two threads
// never have one home, and two accesses share a lock only if that is the very same mutex.
#pragma once

#include <optional>

#include "engine/reduce/conflicts.hpp"
#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {

class Roles {
 public:
  explicit Roles(Memory& memory) : memory_(memory), heaps_(memory) {}

  /// A thread's access to an object, by its role. Nothing if the object is in no block or frame.
  std::optional<Conflicts::Access> of_access(int thread, Offset object, Use use) const {
    if (object <= pseudo::last) return Conflicts::Access{std::min(object, pseudo::end_of(0)), use};
    if (stays(object)) return Conflicts::Access{object, use};
    const std::byte* const address = memory_.address_of(object);
    if (!memory_.may_move(word_of(address))) return std::nullopt;
    const int owner = memory_.owner_of(address);
    const World& world = memory_.world();
    const std::size_t depth = memory_.stack_top(owner) - address;
    if (address < memory_.stack_top(owner)) {
      if (!includes(world.unfinished, owner)) return std::nullopt;
      return Conflicts::Access{role(0, depth), use, owner == thread};
    }
    const std::span<const std::byte> block = heaps_.block_around(address);
    if (block.empty()) return std::nullopt;
    const bool at_home = memory_.offset_of(block.data()) == world.threads[thread].home;
    return Conflicts::Access{role(block.size(), address - block.data()), use, at_home};
  }

  /// Leaves in a site's key only what a renaming keeps.
  void blur(SiteKey& key) const {
    for (const Offset mutex : Held(key.held)) {
      if (mutex != 0 && !stays(mutex)) drop(key.held, mutex);
    }
    if (!includes(memory_.world().numbered, key.thread)) key.thread = SiteKey::nameless;
    key.birth = key.thread;
    if (key.apart != SiteKey::all_others) key.apart = 0;
    if (!stays(key.object)) key.object = 0;
  }

 private:
  bool stays(Offset object) const {
    const std::byte* const address = memory_.address_of(object);
    const int owner = memory_.owner_of(address);
    return (owner == 0 && address < memory_.stack_top(0)) || heaps_.is_anchored(address);
  }

  static Offset role(std::size_t size, std::size_t place) {
    return Offset(size << 16U ^ place) | 1U << 31U;
  }

  const Memory& memory_;
  Heaps heaps_;
};

}  // namespace poolproof::checker::detail
