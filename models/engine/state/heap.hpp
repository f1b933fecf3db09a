// The program's allocator. Each thread has a heap of its own, filled first-fit from the lowest
// address and zeroed on release, so that addresses depend as little as possible on the schedule.
//
// Invariant: a heap's map is all zeros beyond heap_granules, which is as small as that allows.
#pragma once

#include <cstddef>

#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

class Heaps {
 public:
  explicit Heaps(Memory& memory) : memory_(memory) {}

  /// Returns null if the thread's heap is full.
  void* allocate(int thread, std::size_t bytes, std::size_t alignment);

  /// Returns false if `block` is not the start of a block in use.
  bool release(void* block);

  /// Keeps a destroyed object's place from being used again, so that a late access is noticed.
  void pin(const void* object);

  /// A finished thread allocates no more, so its pins have done their work.
  void unpin_all(int thread);

  /// Whether the test is true of the start of some block in use.
  bool any_block(bool (*test)(const std::byte*)) const;

 private:
  /// The granule that holds `address`, or -1 if it is outside the used part of that heap.
  std::ptrdiff_t granule_of(int thread, const void* address) const;
  void trim(int thread);

  Memory& memory_;
};

}  // namespace poolproof::checker::detail
