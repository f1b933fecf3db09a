#include "engine/state/heap.hpp"

#include <algorithm>
#include <cstring>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {

void* Heaps::allocate(int thread, std::size_t bytes, std::size_t alignment) {
  const std::size_t heap_bytes = memory_.layout().room.heap_bytes;
  if (bytes > heap_bytes) return nullptr;
  const std::size_t wanted = std::max<std::size_t>((bytes + granule - 1) / granule, 1);
  std::uint8_t* const map = memory_.heap_map(thread);
  std::byte* const heap = memory_.heap(thread);
  const auto next_free = [&](std::size_t from) {
    const std::size_t free = static_cast<std::uint8_t*>(rawmemchr(map + from, 0)) - map;
    return free + (-word_of(heap + free * granule) & (alignment - 1)) / granule;
  };
  std::size_t start = next_free(0);
  for (std::size_t end = start; end - start < wanted; ++end) {
    if (end >= heap_bytes / granule) return nullptr;
    if (map[end] == 0) continue;
    start = next_free(end + 1);
    end = start - 1;
  }
  POOLPROOF_INVARIANT(map[start] == 0 && map[start + wanted - 1] == 0);
  map[start] = starts_block;
  std::fill_n(map + start + 1, wanted - 1, continues_block);
  memory_.world().threads[thread].granules_in_use += wanted;
  std::uint32_t& extent = memory_.world().threads[thread].heap_granules;
  extent = std::max<std::uint32_t>(extent, start + wanted);
  return std::memset(heap + start * granule, 0, wanted * granule);
}

void* Heaps::allocate_apart(int thread, std::size_t bytes, std::size_t alignment) {
  if (alignment > margin || bytes > memory_.layout().room.heap_bytes) return nullptr;
  auto* const block =
      static_cast<std::byte*>(allocate(thread, bytes + 2 * margin, Memory::move_bytes));
  if (block == nullptr) return nullptr;
  memory_.heap_map(thread)[granule_of(thread, block)] |= apart;
  return block + margin;
}

std::span<std::uint8_t> Heaps::block_at(int thread, std::size_t start) const {
  std::uint8_t* const map = memory_.heap_map(thread) + start;
  std::size_t count = 1;
  while ((map[count] & continues_block) != 0) ++count;
  return {map, count};
}

std::size_t Heaps::size_of(const void* block) const {
  const int thread = memory_.owner_of(block);
  const std::ptrdiff_t start = granule_of(thread, block);
  if (start < 0 || word_of(block) % granule != 0) return 0;
  const bool is_start = (memory_.heap_map(thread)[start] & (starts_block | aside)) == starts_block;
  return is_start ? block_at(thread, start).size() * granule : 0;
}

bool Heaps::release(void* given) {
  void* const before_margin = static_cast<std::byte*>(given) - margin;
  void* const block = (bits_at(before_margin) & apart) != 0 ? before_margin : given;
  const int thread = memory_.owner_of(block);
  const std::ptrdiff_t start = granule_of(thread, block);
  if (start < 0 || (memory_.heap_map(thread)[start] & starts_block) == 0) return false;
  const std::span<std::uint8_t> granules = block_at(thread, start);
  for (std::uint8_t& bits : granules) bits &= pinned;
  memory_.world().threads[thread].granules_in_use -= granules.size();
  std::memset(block, 0, granules.size() * granule);
  trim(thread);
  return true;
}

void Heaps::set_aside(void* block) {
  const int thread = memory_.owner_of(block);
  const std::span<std::uint8_t> granules = block_at(thread, granule_of(thread, block));
  for (std::uint8_t& bits : granules) bits |= aside;
  memory_.world().threads[thread].granules_aside += granules.size();
  memory_.world().threads[thread].granules_in_use -= granules.size();
  std::memset(block, 0, granules.size() * granule);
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
  for (std::uint8_t& bits : map) bits &= ~pinned;
  trim(thread);
}

std::span<const std::byte> Heaps::block_around(const void* address) const {
  if ((bits_at(address) & (starts_block | continues_block)) == 0) return {};
  const int thread = memory_.owner_of(address);
  std::size_t start = granule_of(thread, address);
  while ((memory_.heap_map(thread)[start] & starts_block) == 0) --start;
  return {memory_.heap(thread) + start * granule, block_at(thread, start).size() * granule};
}

void Heaps::anchor(const void* object) {
  const std::byte* const block = block_around(object).data();
  if (block == nullptr) return;
  const int thread = memory_.owner_of(block);
  for (std::uint8_t& bits : block_at(thread, granule_of(thread, block))) bits |= anchored;
}

void Heaps::claim_home(int thread, const void* object) {
  const std::byte* const block = block_around(object).data();
  if (block == nullptr || is_home(block) || is_anchored(block)) return;
  const int owner = memory_.owner_of(block);
  memory_.heap_map(owner)[granule_of(owner, block)] |= home;
  memory_.world().threads[thread].home = memory_.offset_of(block);
}

bool Heaps::any_block(bool (*test)(const std::byte*)) const {
  const World& world = memory_.world();
  for (int thread = 0; thread < static_cast<int>(world.thread_count); ++thread) {
    for (std::size_t place = 0; place < world.threads[thread].heap_granules; ++place) {
      const std::uint8_t bits = memory_.heap_map(thread)[place];
      if ((bits & starts_block) == 0) continue;
      const std::byte* const block = memory_.heap(thread) + place * granule;
      if (test((bits & apart) != 0 ? block + margin : block)) return true;
    }
  }
  return false;
}

void Heaps::trim(int thread) {
  std::uint32_t& extent = memory_.world().threads[thread].heap_granules;
  while (extent > 0 && memory_.heap_map(thread)[extent - 1] == 0) --extent;
}

}  // namespace poolproof::checker::detail
