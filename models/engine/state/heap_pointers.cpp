// What still points into the heaps. Any aligned word is taken for a pointer, so a block may be kept
// for nothing, but never given out again while the program can reach it.
#include <algorithm>
#include <set>

#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {
namespace {

std::span<const std::uint64_t> words_from(const void* start, std::size_t bytes) {
  return {static_cast<const std::uint64_t*>(start), bytes / sizeof(std::uint64_t)};
}

}  // namespace

// The running thread's record is left out: it is from its last suspension, which depends on how
// steps were merged. Its caller has put its registers on its stack.
template <class Visit>
void Heaps::for_each_root(int thread, const void* lowest, Visit visit) const {
  const World& world = memory_.world();
  const std::size_t locals_bytes = memory_.layout().locals_bytes;
  for (const int each : ThreadsIn{world.unfinished}) {
    const ThreadRecord& record = world.threads[each];
    const std::byte* const top = memory_.stack_top(each);
    const std::size_t depth = each == thread ? word_of(top) - word_of(lowest) : record.stack_bytes;
    visit(words_from(top - depth, depth));
    visit(words_from(memory_.thread_pointer(each) - locals_bytes, locals_bytes));
    if (each != thread) visit(words_from(&record, sizeof record));
  }
  for (const std::size_t place : memory_.outside().adopted()) {
    visit(words_from(memory_.outside().address_of(place), Outside::page_bytes));
  }
}

bool Heaps::reclaim(int thread, const void* lowest) {
  const World& world = memory_.world();
  const std::span map(memory_.heap_map(thread), world.threads[thread].heap_granules);
  // Looking takes as long as the state is large, so it waits until there is something to gain.
  std::uint32_t& granules_aside = memory_.world().threads[thread].granules_aside;
  if (granules_aside <= map.size() / 8) return false;

  const std::uint64_t start = word_of(memory_.heap(thread));
  const auto mark = [&](Words words) {
    for (const std::uint64_t word : words) {
      if (word - start < map.size() * granule) map[(word - start) / granule] |= reached;
    }
  };
  for_each_root(thread, lowest, mark);
  for (int each = 0; each < int(world.thread_count); ++each) {
    mark(words_from(memory_.heap(each), world.threads[each].heap_granules * granule));
  }

  const auto is_reached = [](std::uint8_t bits) { return (bits & reached) != 0; };
  for (std::size_t place = 0; place < map.size(); ++place) {
    if ((map[place] & (starts_block | aside)) != (starts_block | aside)) continue;
    const std::span<std::uint8_t> block = block_at(thread, place);
    if (std::ranges::any_of(block, is_reached)) continue;
    std::ranges::fill(block, 0);
    granules_aside -= block.size();
  }
  for (std::uint8_t& bits : map) bits &= ~reached;
  trim(thread);
  return true;
}

const void* Heaps::find_leak(int thread, const void* lowest) const {
  std::set<const void*> found;
  std::vector<Words> pending;
  for_each_root(thread, lowest, [&](Words words) { pending.push_back(words); });
  while (!pending.empty()) {
    const Words words = pending.back();
    pending.pop_back();
    for (const std::uint64_t word : words) {
      const void* const target = pointer_of<void>(word);
      const int owner = memory_.contains(target) ? memory_.owner_of(target) : -1;
      if (status_of(owner, target) != Status::in_use) continue;
      std::ptrdiff_t place = granule_of(owner, target);
      while ((memory_.heap_map(owner)[place] & starts_block) == 0) --place;
      const std::byte* const block = memory_.heap(owner) + place * granule;
      if (found.insert(block).second) pending.push_back(words_from(block, size_of(block)));
    }
  }
  for (int owner = 0; owner < int(memory_.world().thread_count); ++owner) {
    for (std::size_t place = 0; place < memory_.world().threads[owner].heap_granules; ++place) {
      const std::byte* const block = memory_.heap(owner) + place * granule;
      if (size_of(block) != 0 && !found.contains(block)) return block;
    }
  }
  return nullptr;
}

}  // namespace poolproof::checker::detail
