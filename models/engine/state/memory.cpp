#include "engine/state/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/state/invariant.hpp"
#include "engine/state/thread_locals.hpp"

namespace poolproof::checker::detail {
namespace {

// Starting on a boundary this large gives every address the same upper half, wherever it is mapped.
constexpr std::size_t base_alignment = 256 << 20U;

constexpr std::size_t knowers_offset = (64 << 10U) + 1024;
static_assert(sizeof(World) <= knowers_offset);

// Between the parts of a slot, so that each can be staggered.
constexpr std::size_t gap_bytes = 64 << 10U;

std::size_t whole_pages(std::size_t bytes) {
  return (bytes + Outside::page_bytes - 1) / Outside::page_bytes * Outside::page_bytes;
}

std::size_t map_bytes(const Room& room) {
  return whole_pages(room.heap_bytes / Memory::granule_bytes) + gap_bytes;
}

// The world's slot needs a mebibyte for the facts and the holders.
unsigned slot_shift_for(const Layout& layout, std::size_t stack_bytes) {
  const Room& room = layout.room;
  if (room.stack_bytes > Room::most_bytes ||
      room.heap_bytes > Room::most_bytes - room.stack_bytes) {
    throw std::invalid_argument("a thread's stack and heap may take 56 MiB together");
  }
  const std::size_t bytes = Memory::guard_bytes + stack_bytes + map_bytes(room) + room.heap_bytes +
                            2 * gap_bytes + layout.locals_bytes + ThreadLocals::control_bytes;
  return std::bit_width(std::max<std::size_t>(bytes, 1 << 20U) - 1);
}

std::size_t checked_span(std::size_t bytes) {
  if (bytes <= UINT32_MAX) return bytes;
  throw std::invalid_argument("the program's variables, with its threads' room, exceed 4 GiB");
}

// Slots are a power of two apart, so without this their busy parts would share cache sets. The
// constant keeps small 16-bit values from looking like the low bytes of an address in use.
std::size_t stagger(int thread) {
  return 0xD000 + static_cast<std::size_t>(thread) * 5 % 16 * Memory::move_bytes;
}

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

Key digest_of(std::span<const std::uint64_t> words) {
  const XXH128_hash_t sum = XXH3_128bits(words.data(), words.size_bytes());
  return {sum.low64, sum.high64};
}

bool Layout::operator==(const Layout& other) const {
  const auto same = [](std::span<std::byte> one, std::span<std::byte> two) {
    return one.data() == two.data() && one.size() == two.size();
  };
  return room == other.room && locals_bytes == other.locals_bytes &&
         std::ranges::equal(outside, other.outside, same);
}

Memory::Memory(Layout layout)
    : layout_(std::move(layout)),
      stack_bytes_(whole_pages(layout_.room.stack_bytes) + stack_reserve + (16 << 10U)),
      slot_shift_(slot_shift_for(layout_, stack_bytes_)),
      slots_end_(std::size_t{max_threads + 1} << slot_shift_),
      span_(checked_span(slots_end_ + Outside::bytes_of(layout_.outside))),
      to_shadow_(span_ + 2048),
      pages_(base_alignment + to_shadow_ + span_, Sharing::copied),
      hashes_(span_ / line_bytes, Sharing::copied),
      base_(pages_.data() + (0 - word_of(pages_.data())) % base_alignment),
      world_(pointer_of<World>(word_of(base_))),
      outside_(layout_.outside, base_ + slots_end_),
      changed_(span_ / line_bytes, Sharing::copied),
      new_hashes_(span_ / line_bytes, Sharing::copied) {
  if (mprotect(pointer_of<void>(nowhere(0)), guard_bytes, PROT_READ) != 0) throw std::bad_alloc();
  for (int thread = 0; thread < max_threads; ++thread) {
    if (mprotect(slot(thread), guard_bytes, PROT_NONE) != 0) throw std::bad_alloc();
    const std::uint64_t map = word_of(slot(thread)) + guard_bytes + stack_bytes_ + gap_bytes;
    heap_maps_[thread] = pointer_of<std::uint8_t>(map + stagger(thread + 7));
    heaps_[thread] = pointer_of<std::byte>(map + map_bytes(layout_.room) + stagger(thread));
  }
}

Offset* Memory::knowers() const { return pointer_of<Offset>(word_of(base_) + knowers_offset); }

Line* Memory::facts() const { return pointer_of<Line>(word_of(knowers() + max_knowers)); }

std::span<std::byte> Memory::stack(int thread) const {
  return {slot(thread) + guard_bytes, stack_bytes_ + stagger(thread)};
}

std::byte* Memory::thread_pointer(int thread) const {
  return slot(thread + 1) - ThreadLocals::control_bytes;
}

bool Memory::is_guard(const void* address) const {
  return contains(address) && owner_of(address) >= 0 && place_in_slot(address) < guard_bytes;
}

Memory::Region Memory::region_of(std::uint64_t word) const {
  const int owner = owner_of(pointer_of<void>(word));
  if (owner >= world_->thread_count) return Region::none;
  if (word - word_of(slot(owner)) < move_bytes) return Region::token;
  const ThreadRecord& record = world_->threads[owner];
  if (word - word_of(heap(owner)) < record.heap_granules * granule_bytes + lately_used) {
    return Region::heap;
  }
  const std::size_t depth =
      world_->is_absent(owner) ? stack(owner).size() : record.frame_bytes + lately_used;
  return word_of(stack_top(owner)) - word - 1 < depth ? Region::stack : Region::none;
}

void Memory::hide_stacks(ThreadSet threads) {
  for (const int thread : ThreadsIn{hidden_ ^ threads}) {
    const int access = includes(threads, thread) ? PROT_NONE : PROT_READ | PROT_WRITE;
    if (mprotect(slot(thread) + guard_bytes, stack_bytes_ + gap_bytes, access) != 0) {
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
  const XXH128_hash_t sum = XXH3_128bits_withSeed(&line, sizeof line, place_of(line));
  return {sum.low64, sum.high64};
}

// Whatever is in use now, or was at the last commit.
void Memory::list_ranges() {
  const World& now = *world_;
  const World& then = *pointer_of<World>(word_of(world_) + to_shadow_);
  const int threads = static_cast<int>(std::max(now.thread_count, then.thread_count));
  const std::size_t locals_bytes = layout_.locals_bytes;
  ranges_.resize((locals_bytes != 0 ? 4 : 3) * threads + 4 + outside_.adopted().size());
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
    if (locals_bytes != 0) add(thread_pointer(thread) - locals_bytes, locals_bytes);
  }
  for (const std::size_t place : outside_.adopted()) {
    add(base_ + slots_end_ + place, Outside::page_bytes);
  }
  add(knowers(), std::max(now.knower_count, then.knower_count) * sizeof(Offset));
  add(facts(), std::max(now.fact_count, then.fact_count) * line_bytes);
  add(holders(), std::max(now.holder_count, then.holder_count) * holder_bytes);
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
  outside_.update_mirrors();
  list_ranges();
  changes_ = find_changes(ranges_, to_shadow_ / line_bytes, changed_.data()) - changed_.data();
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

bool Memory::has_new_knowledge() const {
  return std::ranges::any_of(std::span(changed_.data(), changes_), [&](const Line* line) {
    return knowers_offset <= place_of(*line) && word_of(line) < word_of(slot(0));
  });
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

void Memory::put_back(Line& line, const Line& content) const {
  line = content;
  if (!contains(&line)) outside_.follow_mirror(place_of(line) - slots_end_, line_bytes);
}

void Memory::restore(const Mark& mark) {
  POOLPROOF_INVARIANT(mark.undo_size <= undo_.size());
  list_changes();
  for (Line* line : std::span(changed_.data(), changes_)) put_back(*line, shadow_of(*line));
  changes_ = 0;
  const Extents known = extents();
  for (; undo_.size() > mark.undo_size; undo_.pop_back()) {
    const Undo& undo = undo_.back();
    put_back(*undo.line, undo.content);
    shadow_of(*undo.line) = undo.content;
    hash_of(*undo.line) = undo.hash;
  }
  key_ = mark.key;
  progress_ = Progress::none;
  clean_beyond(known);
}

Memory::Extents Memory::extents() const {
  Extents all;  // NOLINT(*-member-init): only the first are used.
  all.threads = world_->thread_count;
  for (int thread = 0; thread < all.threads; ++thread) {
    const ThreadRecord& record = world_->threads[thread];
    all.of[thread] = {record.stack_bytes, record.heap_granules};
  }
  return all;
}

void Memory::clean_beyond(const Extents& known) {
  const auto clean = [&](std::byte* start, std::size_t bytes) {
    std::memcpy(start, start + to_shadow_, bytes);
  };
  for (int thread = 0; thread < world_->thread_count; ++thread) {
    const ThreadRecord& record = world_->threads[thread];
    const auto [depth, granules] = thread < known.threads ? known.of[thread] : Extents::Pair{};
    if (record.stack_bytes > depth) {
      clean(stack_top(thread) - record.stack_bytes, record.stack_bytes - depth);
    }
    if (record.heap_granules > granules) {
      clean(heap(thread) + granules * granule_bytes,
            (record.heap_granules - granules) * granule_bytes);
    }
  }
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
  outside_.give_back();
  undo_ = std::vector<Undo>();
  key_ = {};
  changes_ = 0;
  progress_ = Progress::none;
}

}  // namespace poolproof::checker::detail
