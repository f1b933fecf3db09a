#include "engine/state/memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

// Starting on a boundary this large gives every address the same upper half, wherever it is mapped.
constexpr std::size_t base_alignment = 256 << 20U;

constexpr std::size_t facts_offset = (64 << 10U) + 1024;
static_assert(sizeof(World) <= facts_offset);

// Where in its slot a thread's stack has ended.
constexpr std::size_t heap_map_offset = 640 << 10U;

// Slots are a power of two apart, so without this their busy parts would share cache sets.
std::size_t stagger(int thread) { return static_cast<std::size_t>(thread) * 13 % 64 * 64; }

using Ranges = std::span<const std::span<Line>>;

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
[[gnu::target("avx2")]] Line** find_changes_with_avx2(Ranges ranges, std::size_t distance,
                                                      Line** found) {
  for (const std::span<Line> range : ranges) {
    for (Line& line : range) {
      const auto* one = pointer_of<const __m256i>(word_of(&line));
      const auto* other = pointer_of<const __m256i>(word_of(&line + distance));
      const __m256i difference = (one[0] ^ other[0]) | (one[1] ^ other[1]);
      *found = &line;
      found += 1 - _mm256_testz_si256(difference, difference);
    }
  }
  return found;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

// Lists the lines that differ from those `distance` lines on, and returns the end of the list. A
// search spends more time here than anywhere else.
Line** find_changes(Ranges ranges, std::size_t distance, Line** found) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return find_changes_with_avx2(ranges, distance, found);
#endif
  for (const std::span<Line> range : ranges) {
    for (Line& line : range) {
      if (line.words != (&line)[distance].words) *found++ = &line;
    }
  }
  return found;
}

}  // namespace

Memory::Memory()
    : pages_(base_alignment + to_shadow + span, Sharing::copied),
      hashes_(span / line_bytes, Sharing::copied),
      base_(pages_.data() + (0 - word_of(pages_.data())) % base_alignment),
      world_(pointer_of<World>(word_of(base_))),
      changed_(span / line_bytes, Sharing::copied),
      new_hashes_(span / line_bytes, Sharing::copied) {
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
  return pointer_of<std::uint8_t>(word_of(slot(thread)) + heap_map_offset + stagger(thread + 7));
}

std::byte* Memory::heap(int thread) const { return slot(thread) + (896 << 10U) + stagger(thread); }

bool Memory::is_guard(const void* address) const {
  return contains(address) && owner_of(address) >= 0 &&
         offset_of(address) % slot_bytes < guard_bytes;
}

void Memory::hide_stacks(ThreadSet threads) {
  for (const int thread : ThreadsIn{hidden_ ^ threads}) {
    const int access = includes(threads, thread) ? PROT_NONE : PROT_READ | PROT_WRITE;
    if (mprotect(slot(thread) + guard_bytes, heap_map_offset - guard_bytes, access) != 0) {
      throw std::bad_alloc();
    }
    hidden_ ^= only(thread);
  }
}

bool Memory::is_hidden(const void* address) const {
  return contains(address) && owner_of(address) >= 0 && includes(hidden_, owner_of(address));
}

// A line of zeros counts for nothing, so the key does not depend on how far a range extends.
[[gnu::flatten]] Key Memory::hash(const Line& line) const {
  const auto& [a, b, c, d, e, f, g, h] = line.words;
  if ((a | b | c | d | e | f | g | h) == 0) return {};
  const XXH128_hash_t sum = XXH3_128bits_withSeed(&line, sizeof line, offset_of(&line));
  return {sum.low64, sum.high64};
}

// Whatever is in use now, or was at the last commit.
void Memory::list_ranges() {
  const World& now = *world_;
  const World& then = *pointer_of<World>(word_of(world_) + to_shadow);
  const int threads = static_cast<int>(std::max(now.thread_count, then.thread_count));
  ranges_.resize(3 * threads + 2);
  auto next = ranges_.begin();
  const auto add = [&](const void* start, std::size_t bytes) {
    *next++ = {pointer_of<Line>(word_of(start)), (bytes + line_bytes - 1) / line_bytes};
  };
  for (int thread = 0; thread < threads; ++thread) {
    const ThreadRecord& one = now.threads[thread];
    const ThreadRecord& other = then.threads[thread];
    const std::size_t depth = std::max(one.stack_bytes, other.stack_bytes);
    const std::size_t granules = std::max(one.heap_granules, other.heap_granules);
    // What a stack has given up is dead, and must be zeros to count for nothing.
    if (depth > one.stack_bytes) std::memset(stack_top(thread) - depth, 0, depth - one.stack_bytes);
    add(stack_top(thread) - depth, depth);
    add(heap(thread), granules * granule_bytes);
    add(heap_map(thread), granules);
  }
  add(facts(), std::max(now.fact_count, then.fact_count) * sizeof(std::uint64_t));
  add(world_, offsetof(World, threads) + threads * sizeof(ThreadRecord));
}

Key Memory::key_from_scratch() const {
  Key sum;
  for (const std::span<Line> range : ranges_) {
    for (const Line& line : range) sum += hash(line);
  }
  return sum;
}

void Memory::list_changes() {
  if (progress_ != Progress::touched) return;
  list_ranges();
  changes_ = find_changes(ranges_, to_shadow / line_bytes, changed_.data()) - changed_.data();
  progress_ = Progress::listed;
}

Key Memory::key() {
  if (progress_ == Progress::none) return key_;
  if (progress_ == Progress::hashed) return new_key_;
  list_changes();
  new_key_ = key_;
  for (std::size_t change = 0; change < changes_; ++change) {
    new_hashes_[change] = hash(*changed_[change]);
    new_key_ += new_hashes_[change];
    new_key_ -= hash_of(*changed_[change]);
  }
  // That is slow, so it is asked of one state in 64.
  POOLPROOF_INVARIANT(new_key_.low % 64 != 0 || new_key_ == key_from_scratch());
  progress_ = Progress::hashed;
  return new_key_;
}

Memory::Mark Memory::commit() {
  key_ = key();
  for (std::size_t change = 0; change < changes_; ++change) {
    Line& line = *changed_[change];
    undo_.emplace_back(&line, hash_of(line), shadow_of(line));
    hash_of(line) = new_hashes_[change];
    shadow_of(line) = line;
  }
  changes_ = 0;
  progress_ = Progress::none;
  return {undo_.size(), key_};
}

std::vector<Line*> Memory::commit_and_list_changes_since(const Mark& mark) {
  commit();
  std::vector<std::pair<Line*, const Undo*>> history;
  for (const Undo& undo : std::span(undo_).subspan(mark.undo_size)) {
    history.emplace_back(undo.line, &undo);
  }
  std::ranges::sort(history);
  std::vector<Line*> changed;
  const Line* last = nullptr;
  for (const auto& [line, undo] : history) {
    const bool is_earliest = std::exchange(last, line) != line;
    if (is_earliest && line->words != undo->content.words) changed.push_back(line);
  }
  return changed;
}

void Memory::restore(const Mark& mark) {
  POOLPROOF_INVARIANT(mark.undo_size <= undo_.size());
  list_changes();
  for (Line* line : std::span(changed_.data(), changes_)) *line = shadow_of(*line);
  changes_ = 0;
  for (; undo_.size() > mark.undo_size; undo_.pop_back()) {
    const Undo& undo = undo_.back();
    *undo.line = undo.content;
    shadow_of(*undo.line) = undo.content;
    hash_of(*undo.line) = undo.hash;
  }
  key_ = mark.key;
  progress_ = Progress::none;
}

void Memory::clear() {
  list_ranges();
  for (const std::span<Line> range : ranges_) {
    for (Line& line : range) {
      line = {};
      shadow_of(line) = {};
      hash_of(line) = {};
    }
  }
  undo_ = std::vector<Undo>();
  key_ = {};
  changes_ = 0;
  progress_ = Progress::none;
}

}  // namespace poolproof::checker::detail
