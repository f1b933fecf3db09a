#include "memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace poolproof::checker::detail {
namespace {

// Starting on a boundary this large gives every address the same upper half, wherever it is mapped.
constexpr std::size_t base_alignment = 256 << 20U;

constexpr std::size_t facts_offset = (64 << 10U) + 1024;
static_assert(sizeof(World) <= facts_offset);

// Slots are a power of two apart, so without this their busy parts would share cache sets.
std::size_t stagger(int thread) { return static_cast<std::size_t>(thread) * 13 % 64 * 64; }

}  // namespace

Memory::Memory()
    : pages_(base_alignment + to_shadow + span, Sharing::copied),
      base_(pages_.data() + (0 - word_of(pages_.data())) % base_alignment),
      world_(pointer_of<World>(word_of(base_))) {
  for (int thread = 0; thread < max_threads; ++thread) {
    if (mprotect(slot(thread), guard_bytes, PROT_NONE) != 0) throw std::bad_alloc();
  }
}

std::uint64_t* Memory::facts() const {
  return pointer_of<std::uint64_t>(word_of(base_) + facts_offset);
}

std::span<std::byte> Memory::stack(int thread) const {
  return {slot(thread) + guard_bytes, stack_bytes + stagger(thread)};
}

std::uint8_t* Memory::heap_map(int thread) const {
  return pointer_of<std::uint8_t>(word_of(slot(thread)) + (640 << 10U) + stagger(thread + 7));
}

std::byte* Memory::heap(int thread) const { return slot(thread) + (896 << 10U) + stagger(thread); }

bool Memory::is_guard(const void* address) const {
  return contains(address) && owner_of(address) >= 0 &&
         offset_of(address) % slot_bytes < guard_bytes;
}

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
static std::size_t equal_lines(const std::byte* first, std::size_t distance, std::size_t lines) {
  using Half = std::uint64_t __attribute__((vector_size(32), may_alias));
  const auto* one = pointer_of<const Half>(word_of(first));
  const auto* other = pointer_of<const Half>(word_of(first) + distance);
  std::size_t line = 0;
  for (; line + 4 <= lines; line += 4) {
    const std::size_t i = 2 * line;
    const Half d = (one[i] ^ other[i]) | (one[i + 1] ^ other[i + 1]) | (one[i + 2] ^ other[i + 2]) |
                   (one[i + 3] ^ other[i + 3]) | (one[i + 4] ^ other[i + 4]) |
                   (one[i + 5] ^ other[i + 5]) | (one[i + 6] ^ other[i + 6]) |
                   (one[i + 7] ^ other[i + 7]);
    if ((d[0] | d[1] | d[2] | d[3]) != 0) break;
  }
  for (; line < lines; ++line) {
    const Half d = (one[2 * line] ^ other[2 * line]) | (one[2 * line + 1] ^ other[2 * line + 1]);
    if ((d[0] | d[1] | d[2] | d[3]) != 0) break;
  }
  return line;
}

Memory::Line* Memory::next_changed(Line* line, const Line* end) {
  return line + equal_lines(pointer_of<std::byte>(word_of(line)), to_shadow, end - line);
}

// A line of zeros counts for nothing, so the key does not depend on how far a range extends.
Key Memory::hash(const Line& content, const Line* place) const {
  std::uint64_t any = 0;
  for (const std::uint64_t word : content.words) any |= word;
  if (any == 0) return {};
  const XXH128_hash_t sum = XXH3_128bits_withSeed(&content, sizeof content, offset_of(place));
  return {sum.low64, sum.high64};
}

// Visits whatever is in use now, or was at the last commit. The world says which that is, so it
// comes last.
template <class Visit>
void Memory::for_each_range(Visit visit) {
  const World& now = *world_;
  const World& then = *pointer_of<World>(word_of(world_) + to_shadow);
  const auto range = [&](const void* start, std::size_t bytes) {
    Line* const first = pointer_of<Line>(word_of(start));
    if (bytes != 0) visit(first, first + (bytes + line_bytes - 1) / line_bytes);
  };
  const int threads = static_cast<int>(std::max(now.thread_count, then.thread_count));
  for (int thread = 0; thread < threads; ++thread) {
    const ThreadRecord& one = now.threads[thread];
    const ThreadRecord& other = then.threads[thread];
    const std::size_t depth = std::max(one.stack_bytes, other.stack_bytes);
    const std::size_t granules = std::max(one.heap_granules, other.heap_granules);
    if (depth > one.stack_bytes) std::memset(stack_top(thread) - depth, 0, depth - one.stack_bytes);
    range(stack_top(thread) - depth, depth);
    range(heap(thread), granules * granule_bytes);
    range(heap_map(thread), granules);
  }
  range(facts(), std::max(now.fact_count, then.fact_count) * sizeof(std::uint64_t));
  range(world_, offsetof(World, threads) + threads * sizeof(ThreadRecord));
}

template <class Visit>
void Memory::for_each_change(Visit visit) {
  if (!std::exchange(touched_, false)) return;
  for_each_range([&](Line* first, const Line* end) {
    for (Line* line = next_changed(first, end); line != end; line = next_changed(line + 1, end)) {
      visit(*line, shadow_of(*line));
    }
  });
}

Memory::Mark Memory::commit() {
  for_each_change([&](Line& line, Line& shadow) {
    const Key removed = hash(shadow, &line);
    const Key added = hash(line, &line);
    key_.low += added.low - removed.low;
    key_.high += added.high - removed.high;
    undo_.push_back({&line, shadow});
    shadow = line;
  });
  return {undo_.size(), key_};
}

void Memory::restore(const Mark& mark) {
  for_each_change([](Line& line, const Line& shadow) { line = shadow; });
  for (; undo_.size() > mark.undo_size; undo_.pop_back()) {
    const Undo& undo = undo_.back();
    *undo.line = shadow_of(*undo.line) = undo.before;
  }
  key_ = mark.key;
}

void Memory::clear() {
  for_each_range([](Line* first, Line* end) {
    std::fill(first, end, Line{});
    std::fill(&shadow_of(*first), &shadow_of(*first) + (end - first), Line{});
  });
  undo_ = {};
  undo_.shrink_to_fit();
  key_ = {};
  touched_ = false;
}

}  // namespace poolproof::checker::detail
