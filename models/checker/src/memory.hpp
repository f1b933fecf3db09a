// All of a program's state, as bytes that can be hashed and taken back.
//
// A shadow copy holds the state as last committed. Committing compares the two line by line; each
// changed line goes into an undo log and changes the key, which is a sum of the lines' hashes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pages.hpp"
#include "world.hpp"

namespace poolproof::checker::detail {

struct Key {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Key&) const = default;
};

class Memory {
 public:
  static constexpr std::size_t line_bytes = 64;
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

  Mark commit();

  /// Drops what is not committed, and then every commit after `mark`.
  void restore(const Mark& mark);

  /// Says that the program has run since the last commit or restore.
  void touch() { touched_ = true; }

  /// Back to all zeros.
  void clear();

  std::size_t undo_bytes() const { return undo_.capacity() * sizeof(Undo); }

 private:
  static constexpr std::size_t span = (max_threads + 1) * slot_bytes;
  static constexpr std::size_t to_shadow = span + 2048;

  struct Line {
    std::array<std::uint64_t, line_bytes / sizeof(std::uint64_t)> words;
  };
  struct Undo {
    Line* line;
    Line before;
  };

  std::byte* slot(int thread) const { return base_ + (thread + 1) * slot_bytes; }
  static Line& shadow_of(Line& line) { return (&line)[to_shadow / line_bytes]; }
  static Line* next_changed(Line* line, const Line* end);
  Key hash(const Line& content, const Line* place) const;

  template <class Visit>
  void for_each_range(Visit visit);
  template <class Visit>
  void for_each_change(Visit visit);

  Pages<std::byte> pages_;
  std::byte* base_;
  World* world_;
  std::array<std::byte*, max_threads> stack_tops_{};
  std::vector<Undo> undo_;
  Key key_;
  bool touched_ = false;
};

}  // namespace poolproof::checker::detail
