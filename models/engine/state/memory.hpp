// All of a program's state, as bytes that can be hashed and taken back.
//
// A shadow copy holds the state as last committed. Committing compares the two line by line; each
// changed line goes into an undo log and changes the key, which is a sum of the lines' hashes.
//
// Invariant: every byte of state lies in a range that the World describes, and key_ is the sum of
// the shadow's hashes. A byte that was missed would make different states look equal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/state/pages.hpp"
#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

struct Key {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Key&) const = default;
  void operator+=(const Key& other) { *this = {low + other.low, high + other.high}; }
  void operator-=(const Key& other) { *this = {low - other.low, high - other.high}; }
};

struct Line {
  std::array<std::uint64_t, 8> words;
};

class Memory {
 public:
  static constexpr std::size_t line_bytes = sizeof(Line);
  static constexpr std::size_t granule_bytes = 16;

  // The world comes first, then one slot for each thread: guard, stack, heap map, heap.
  static constexpr std::size_t slot_bytes = 4 << 20U;
  static constexpr std::size_t guard_bytes = 64 << 10U;
  static constexpr std::size_t stack_bytes = 512 << 10U;
  static constexpr std::size_t heap_bytes = 3 << 20U;
  static constexpr std::size_t max_facts = 1 << 12U;  ///< There is room for 64 times as many.

  struct Mark {
    std::size_t undo_size = 0;
    Key key;
  };

  Memory();

  World& world() const { return *world_; }
  std::uint64_t* facts() const;

  /// The room for a thread's stack. Only what lies below stack_top() is state.
  std::span<std::byte> stack(int thread) const;
  std::byte* stack_top(int thread) const { return stack_tops_[thread]; }
  void set_stack_top(int thread, std::byte* top) { stack_tops_[thread] = top; }

  std::byte* heap(int thread) const;
  std::uint8_t* heap_map(int thread) const;  ///< One byte for each granule.

  bool contains(const void* address) const { return word_of(address) - word_of(base_) < span; }
  Offset offset_of(const void* address) const { return word_of(address) - word_of(base_); }
  int owner_of(const void* address) const { return int(offset_of(address) / slot_bytes) - 1; }
  bool is_guard(const void* address) const;

  /// The key of the state as it is now.
  Key key();

  Mark commit();

  /// Commits, and lists the lines that then differ from what they were at `mark`.
  std::vector<Line*> commit_and_list_changes_since(const Mark& mark);

  /// Makes any access to the stacks of just these threads a fault.
  void hide_stacks(ThreadSet threads);
  bool is_hidden(const void* address) const;

  /// Drops what is not committed, and then every commit after `mark`.
  void restore(const Mark& mark);

  /// Says that the program has run since the last commit or restore.
  void touch() { progress_ = Progress::touched; }

  /// Back to all zeros.
  void clear();

  std::size_t undo_bytes() const { return undo_.capacity() * sizeof(Undo); }

 private:
  static constexpr std::size_t span = (max_threads + 1) * slot_bytes;
  static constexpr std::size_t to_shadow = span + 2048;

  /// How much is known of the changes since the last commit.
  enum class Progress : std::uint8_t { none, touched, listed, hashed };

  struct Undo {
    Line* line;
    Key hash;
    Line content;

    Undo(Line* place, Key old_hash, const Line& old_content)
        : line(place), hash(old_hash), content(old_content) {}
  };

  std::byte* slot(int thread) const { return base_ + (thread + 1) * slot_bytes; }
  static Line& shadow_of(Line& line) { return (&line)[to_shadow / line_bytes]; }
  Key& hash_of(const Line& line) const { return hashes_[offset_of(&line) / line_bytes]; }
  Key hash(const Line& line) const;
  void list_ranges();
  Key key_from_scratch() const;
  void list_changes();

  Pages<std::byte> pages_;
  Pages<Key> hashes_;  ///< Of the shadow's lines.
  std::byte* base_;
  World* world_;
  std::array<std::byte*, max_threads> stack_tops_{};
  std::vector<Undo> undo_;
  Key key_;
  ThreadSet hidden_ = 0;

  Progress progress_ = Progress::none;
  std::vector<std::span<Line>> ranges_;
  Pages<Line*> changed_;
  Pages<Key> new_hashes_;
  std::size_t changes_ = 0;
  Key new_key_;
};

}  // namespace poolproof::checker::detail
