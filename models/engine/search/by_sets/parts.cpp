#include "engine/search/by_sets/parts.hpp"

#include <algorithm>

#include "engine/machine/session.hpp"
#include "engine/state/moved_stack.hpp"

namespace poolproof::checker::detail {
namespace {

/// Other threads read and change these, so they stay in the core.
void copy_shared_fields(const ThreadRecord& from, ThreadRecord& to) {
  to.joined = from.joined;
  to.heap_granules = from.heap_granules;
  to.granules_in_use = from.granules_in_use;
  to.home = from.home;
}

}  // namespace

Part Parts::lift(int thread) {
  ThreadRecord& record = world_.threads[thread];
  Roots roots{};
  Part part = 0;
  words_.clear();
  if (move_) {
    part = lift_movable(thread, roots);
  } else {
    ThreadRecord own = record;
    copy_shared_fields({}, own);
    append(words_, &own);
    append(words_, memory_.stack_top(thread) - own.stack_bytes, own.stack_bytes);
    part = depot_.intern(words_);
  }
  if (part == 0) return 0;
  const Offset home = record.home;
  Arena::instance().fibers.retire(thread);
  record.home = home;
  record.roots = roots;
  return part;
}

void Parts::put(Part part, int thread) {
  ThreadRecord& record = world_.threads[thread];
  const ThreadRecord in_core = record;
  Words stored = depot_[part];
  if (move_) {
    put_movable(stored, thread, in_core.roots);
  } else {
    take(stored, &record);
    take(stored, memory_.stack_top(thread) - record.stack_bytes, record.stack_bytes);
  }
  copy_shared_fields(in_core, record);
}

// The key is of the head, the program's frames and their pointers. The checker's frames and
// registers follow, as they were in whichever thread was the first to have the part.
Part Parts::lift_movable(int thread, Roots& roots) {
  const ThreadRecord& record = world_.threads[thread];
  const std::byte* const top = memory_.stack_top(thread);
  const Head head{Intent::of(memory_, record), record.stack_bytes, record.frame_bytes};
  append(words_, &head);
  append(words_, top - head.frame_bytes, head.frame_bytes);
  if (!blank_pointers(thread, roots)) return 0;
  words_.push_back(pointers_.size());
  append(words_, pointers_.data(), pointers_.size());
  const Key key = digest_of(words_);
  if (const Part known = depot_.find(key)) return known;
  words_.push_back(word_of(top));
  append(words_, &record.registers);
  append(words_, top - head.stack_bytes, head.stack_bytes - head.frame_bytes);
  return depot_.add(key, words_);
}

bool Parts::blank_pointers(int thread, Roots& roots) {
  const std::uint64_t top = word_of(memory_.stack_top(thread));
  const std::uint32_t frame_bytes = world_.threads[thread].frame_bytes;
  pointers_.clear();
  targets_.clear();
  for (auto place = std::uint32_t(words_.size()); place-- > 0;) {
    std::uint64_t& word = words_[place];
    if (word == 0) continue;
    if (holder_in(word) >= 0) return false;
    if (!memory_.may_move(word)) continue;
    if (top - word - 1 < frame_bytes + Memory::lately_used) {
      pointers_.push_back({place, Pointer::own_stack});
      word -= top;
    } else if (const std::optional<Target> target = target_of(word)) {
      pointers_.push_back({place, target->root});
      word -= window_of(target->root);
      if (std::ranges::count(targets_, *target) == 0) targets_.push_back(*target);
    }
  }
  if (targets_.size() > roots.size()) return false;
  // Cores differ by the order of the roots, so it depends as little as it can on the part.
  std::ranges::stable_sort(targets_, {}, &Target::bytes);
  std::ranges::transform(targets_, roots.begin(), &Target::root);
  for (Pointer& pointer : pointers_) {
    if (pointer.root == Pointer::own_stack) continue;
    pointer.root = std::ranges::find(roots, pointer.root) - roots.begin();
  }
  return true;
}

std::optional<Parts::Target> Parts::target_of(std::uint64_t word) const {
  const void* const address = pointer_of<void>(word);
  if (heaps_.is_anchored(address)) return std::nullopt;
  if (const std::span<const std::byte> block = heaps_.block_around(address); !block.empty()) {
    return Target{memory_.offset_of(block.data()), std::uint32_t(block.size())};
  }
  const Memory::Region region = memory_.region_of(word);
  const bool in_stack =
      region == Memory::Region::stack && includes(world_.unfinished, memory_.owner_of(address));
  if (!in_stack && region != Memory::Region::token) return std::nullopt;
  return Target{memory_.offset_of(address)};
}

void Parts::forget(std::span<const std::span<const std::byte>> blocks, int thread) const {
  const std::size_t bytes = world_.threads[thread].frame_bytes;
  const std::span frames(pointer_of<std::uint64_t>(word_of(memory_.stack_top(thread) - bytes)),
                         bytes / sizeof(std::uint64_t));
  for (const std::span<const std::byte> block : blocks) {
    for (std::uint64_t& word : frames) {
      if (word - word_of(block.data()) >= block.size()) continue;
      if (heaps_.block_around(pointer_of<void>(word)).empty()) word = memory_.nowhere(word);
    }
  }
}

std::uint64_t Parts::window_of(Offset root) const {
  return word_of(memory_.address_of(root)) / Memory::move_bytes * Memory::move_bytes;
}

void Parts::put_movable(Words stored, int thread, const Roots& roots) {
  std::byte* const top = memory_.stack_top(thread);
  Head head{};
  std::memcpy(static_cast<void*>(&head), stored.data(), sizeof head);
  words_.resize((sizeof head + head.frame_bytes) / sizeof(std::uint64_t));
  take(stored, words_.data(), words_.size());
  std::uint64_t count = 0;
  take(stored, &count);
  for (Pointer pointer{}; count > 0; --count) {
    take(stored, &pointer);
    std::uint64_t& word = words_[pointer.place];
    if (pointer.root == Pointer::own_stack) {
      word += word_of(top);
    } else if (const Offset root = roots.at(pointer.root); root != 0) {
      word += window_of(root);
    } else {
      word = memory_.nowhere(word);
    }
  }
  Words whole = words_;
  take(whole, &head);
  take(whole, top - head.frame_bytes, head.frame_bytes);

  ThreadRecord& record = world_.threads[thread];
  record = {.stack_bytes = head.stack_bytes, .frame_bytes = head.frame_bytes};
  head.intent.copy_to(memory_, record);

  MovedStack moved{.new_top = word_of(top), .bytes = head.stack_bytes};
  take(stored, &moved.old_top);
  take(stored, &record.registers);
  record.registers = moved.follow(record.registers);
  std::ranges::transform(stored, pointer_of<std::uint64_t>(word_of(top - head.stack_bytes)),
                         [&](std::uint64_t word) { return moved.follow(word); });
}

}  // namespace poolproof::checker::detail
