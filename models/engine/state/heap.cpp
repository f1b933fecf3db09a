#include "engine/state/heap.hpp"

#include <algorithm>
#include <cstring>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

// The bits of a granule's byte in the heap map. A free granule has none.
constexpr std::uint8_t starts_block = 1;
constexpr std::uint8_t continues_block = 2;
constexpr std::uint8_t pinned = 4;

constexpr std::size_t granule = Memory::granule_bytes;

}  // namespace

void* Heaps::allocate(int thread, std::size_t bytes, std::size_t alignment) {
  if (bytes > Memory::heap_bytes) return nullptr;
  const std::size_t wanted = std::max<std::size_t>((bytes + granule - 1) / granule, 1);
  std::uint8_t* const map = memory_.heap_map(thread);
  std::byte* const heap = memory_.heap(thread);
  std::size_t start = 0;
  for (std::size_t end = 0; end - start < wanted; ++end) {
    if (end == Memory::heap_bytes / granule) return nullptr;
    const bool misaligned = (word_of(heap + start * granule) & (alignment - 1)) != 0;
    if (map[end] != 0 || misaligned) start = end + 1;
  }
  POOLPROOF_INVARIANT(map[start] == 0 && map[start + wanted - 1] == 0);
  map[start] = starts_block;
  std::fill_n(map + start + 1, wanted - 1, continues_block);
  std::uint32_t& extent = memory_.world().threads[thread].heap_granules;
  extent = std::max<std::uint32_t>(extent, start + wanted);
  return std::memset(heap + start * granule, 0, wanted * granule);
}

bool Heaps::release(void* block) {
  const int thread = memory_.owner_of(block);
  const std::ptrdiff_t start = granule_of(thread, block);
  if (start < 0 || (memory_.heap_map(thread)[start] & starts_block) == 0) return false;
  std::uint8_t* const map = memory_.heap_map(thread) + start;
  std::size_t count = 0;
  do {
    map[count] &= pinned;
    ++count;
  } while ((map[count] & continues_block) != 0);
  std::memset(block, 0, count * granule);
  trim(thread);
  return true;
}

void Heaps::pin(const void* object) {
  const int thread = memory_.owner_of(object);
  const std::ptrdiff_t place = granule_of(thread, object);
  if (place >= 0 && includes(memory_.world().unfinished, thread)) {
    memory_.heap_map(thread)[place] |= pinned;
  }
}

void Heaps::unpin_all(int thread) {
  const std::span map(memory_.heap_map(thread), memory_.world().threads[thread].heap_granules);
  for (std::uint8_t& bits : map) bits &= starts_block | continues_block;
  trim(thread);
}

bool Heaps::any_block(bool (*test)(const std::byte*)) const {
  const World& world = memory_.world();
  for (int thread = 0; thread < static_cast<int>(world.thread_count); ++thread) {
    for (std::size_t place = 0; place < world.threads[thread].heap_granules; ++place) {
      const bool is_start = (memory_.heap_map(thread)[place] & starts_block) != 0;
      if (is_start && test(memory_.heap(thread) + place * granule)) return true;
    }
  }
  return false;
}

std::ptrdiff_t Heaps::granule_of(int thread, const void* address) const {
  if (thread < 0) return -1;
  const std::uint64_t place = (word_of(address) - word_of(memory_.heap(thread))) / granule;
  return place < memory_.world().threads[thread].heap_granules ? std::ptrdiff_t(place) : -1;
}

void Heaps::trim(int thread) {
  std::uint32_t& extent = memory_.world().threads[thread].heap_granules;
  while (extent > 0 && memory_.heap_map(thread)[extent - 1] == 0) --extent;
}

}  // namespace poolproof::checker::detail
