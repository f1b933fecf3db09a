// The program's allocator. Each thread has a heap of its own, filled first-fit from the lowest
// address and zeroed on release, so that addresses depend as little as possible on the schedule.
//
// A native program's freed block is set aside until nothing points to it, so that any late use is
// noticed. Pointers are found as a conservative collector finds them.
//
// Invariant: a heap's map is all zeros beyond heap_granules, which is as small as that allows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

class Heaps {
 public:
  explicit Heaps(Memory& memory) : memory_(memory) {}

  /// Returns null if the thread's heap is full.
  void* allocate(int thread, std::size_t bytes, std::size_t alignment);

  /// Returns false unless that address was given out, and its block is in use.
  bool release(void* given);

  /// The bytes of the block in use that starts here, or 0 if none does.
  std::size_t size_of(const void* block) const;

  /// As release(), but its place is not used again before reclaim() allows.
  void set_aside(void* block);

  /// Frees those of a thread's blocks that are set aside, and that no live word points to. It is
  /// the running thread, and its stack is in use down to `lowest`. Says whether it looked for any.
  bool reclaim(int thread, const void* lowest);

  /// The first block in use that no chain of live words leads to, or null.
  const void* find_leak(int thread, const void* lowest) const;

  enum class Status : std::uint8_t { in_use, set_aside, unused };

  /// Of an address at or above the start of the thread's heap.
  Status status_of(int thread, const void* address) const {
    const std::ptrdiff_t place = granule_of(thread, address);
    const std::uint8_t bits = place < 0 ? 0 : memory_.heap_map(thread)[place];
    if ((bits & aside) != 0) return Status::set_aside;
    return (bits & (starts_block | continues_block)) != 0 ? Status::in_use : Status::unused;
  }

  /// Keeps a destroyed object's place from being used again, so that a late access is noticed.
  void pin(const void* object);

  /// A finished thread allocates no more, so its pins have done their work.
  void unpin_all(int thread);

  // For Shape and Roles.

  /// As allocate(), in a block that starts at a multiple of Memory::move_bytes and has a margin at
  /// each end. A compiler may keep a pointer that lies a little outside what it is used for.
  void* allocate_apart(int thread, std::size_t bytes, std::size_t alignment);

  /// The block in use that holds the address, or none.
  std::span<const std::byte> block_around(const void* address) const;

  void anchor(const void* object);
  bool is_anchored(const void* address) const { return (bits_at(address) & anchored) != 0; }

  /// Makes the block that holds the object a thread's home, unless it has been another's.
  void claim_home(int thread, const void* object);
  bool is_home(const void* block) const { return (bits_at(block) & home) != 0; }

  /// Whether the test is true of the address that was given out for some block in use.
  bool any_block(bool (*test)(const std::byte*)) const;

 private:
  // The bits of a granule's byte in the heap map. A free granule has none.
  static constexpr std::uint8_t starts_block = 1;
  static constexpr std::uint8_t continues_block = 2;
  static constexpr std::uint8_t pinned = 4;
  static constexpr std::uint8_t aside = 8;
  static constexpr std::uint8_t reached = 16;  ///< Only during reclaim().
  static constexpr std::uint8_t anchored = 32;
  static constexpr std::uint8_t home = 64;    ///< Only where a block starts.
  static constexpr std::uint8_t apart = 128;  ///< The same.

  static constexpr std::size_t margin = Memory::move_bytes / 2;

  static constexpr std::size_t granule = Memory::granule_bytes;

  using Words = std::span<const std::uint64_t>;

  /// The granule that holds `address`, or -1 if it is outside the used part of that heap.
  std::ptrdiff_t granule_of(int thread, const void* address) const {
    if (thread < 0) return -1;
    const std::uint64_t place = (word_of(address) - word_of(memory_.heap(thread))) / granule;
    return place < memory_.world().threads[thread].heap_granules ? std::ptrdiff_t(place) : -1;
  }

  std::uint8_t bits_at(const void* address) const {
    const int thread = memory_.contains(address) ? memory_.owner_of(address) : -1;
    const std::ptrdiff_t place = granule_of(thread, address);
    return place < 0 ? 0 : memory_.heap_map(thread)[place];
  }

  /// The granules of the block that starts here, as its part of the map.
  std::span<std::uint8_t> block_at(int thread, std::size_t start) const;

  /// Calls `visit` with each stretch of the state, apart from the heaps, that may hold a pointer.
  template <class Visit>
  void for_each_root(int thread, const void* lowest, Visit visit) const;

  void trim(int thread);

  Memory& memory_;
};

}  // namespace poolproof::checker::detail
