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

#include <poolproof/checker/search.hpp>

#include "engine/state/outside.hpp"
#include "engine/state/pages.hpp"
#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

struct Key {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Key&) const = default;
  Key operator+(const Key& other) const { return {low + other.low, high + other.high}; }
  Key operator-(const Key& other) const { return {low - other.low, high - other.high}; }
  void operator+=(const Key& other) { *this = *this + other; }
  void operator-=(const Key& other) { *this = *this - other; }
};

Key digest_of(std::span<const std::uint64_t> words);

struct Line {
  std::array<std::uint64_t, 8> words;
};

/// What the arena must have room for.
struct Layout {
  Room room;
  std::size_t locals_bytes = 0;  ///< Of each thread's thread_local variables, if it has its own.
  Regions outside;

  bool operator==(const Layout& other) const;
};

class Memory {
 public:
  static constexpr std::size_t line_bytes = sizeof(Line);
  static constexpr std::size_t granule_bytes = 16;

  /// A program may keep a small value in the low byte of a word that once held an address. So two
  /// addresses are taken for one only if they are a multiple of this apart.
  static constexpr std::size_t move_bytes = 256;

  // The world comes first, then one slot for each thread, then the mirrors of what lies outside.
  // A slot is a guard, the stack, the heap's map, the heap and the thread_local variables.
  static constexpr std::size_t guard_bytes = 64 << 10U;
  static constexpr std::size_t stack_reserve = 96 << 10U;  ///< For the checker and an Observer.
  static constexpr std::size_t max_facts = 1 << 12U;       ///< There is room for twice as many.
  static constexpr std::size_t max_knowers = 384;
  static constexpr std::size_t max_holders = 1 << 10U;
  static constexpr std::size_t holder_bytes = 208;

  struct Mark {
    std::size_t undo_size = 0;
    Key key;
  };

  /// Throws std::invalid_argument if that is more than an Offset can span.
  explicit Memory(Layout layout);

  const Layout& layout() const { return layout_; }
  Outside& outside() { return outside_; }
  World& world() const { return *world_; }

  // See Knowledge. A fact is one line.
  Line* facts() const;
  Offset* knowers() const;

  /// See Views.
  Line* holders() const { return facts() + 2 * max_facts; }

  /// The room for a thread's stack. Only what lies below stack_top() is state.
  std::span<std::byte> stack(int thread) const;
  std::byte* stack_top(int thread) const { return stack_tops_[thread]; }
  void set_stack_top(int thread, std::byte* top) { stack_tops_[thread] = top; }

  std::byte* heap(int thread) const { return heaps_[thread]; }
  std::uint8_t* heap_map(int thread) const { return heap_maps_[thread]; }  ///< By granule.

  /// A thread's thread_local variables end here.
  std::byte* thread_pointer(int thread) const;

  /// Whether an address is in the world or in a slot.
  bool contains(const void* address) const {
    return word_of(address) - word_of(base_) < slots_end_;
  }
  bool is_state(const void* address) const {
    return contains(address) || outside_.place_of(address) != Outside::nowhere;
  }

  Offset offset_of(const void* address) const {
    const std::size_t place = contains(address) ? Outside::nowhere : outside_.place_of(address);
    return place == Outside::nowhere ? word_of(address) - word_of(base_) : slots_end_ + place;
  }
  std::byte* address_of(Offset offset) const {
    return offset < slots_end_ ? base_ + offset : outside_.address_of(offset - slots_end_);
  }

  // These are for an address that it contains. The world's owner is -1.
  int owner_of(const void* address) const {
    return int((word_of(address) - word_of(base_)) >> slot_shift_) - 1;
  }
  std::size_t place_in_slot(const void* address) const {
    return (word_of(address) - word_of(base_)) & ((std::size_t{1} << slot_shift_) - 1);
  }
  bool is_guard(const void* address) const;

  /// Whether a word is the address of something in a thread's slot, other than thread 0's stack.
  bool may_move(std::uint64_t word) const {
    const std::uint64_t first = word_of(heap_map(0));
    const bool is_token = word - word_of(slot(0)) < guard_bytes;
    return is_token || word - first < word_of(base_) + slots_end_ - first;
  }

  /// What such a word could be the address of: something that is in use, or may lately have been.
  enum class Region : std::uint8_t { none, token, stack, heap };
  Region region_of(std::uint64_t word) const;
  static constexpr std::size_t lately_used = 4 << 10U;  ///< Beyond a stack's or a heap's extent.

  /// Stands for any address that is no longer in use. It reads as zeros, and cannot be written.
  std::uint64_t nowhere(std::uint64_t word) const {
    return word_of(slot(0)) - guard_bytes + word % move_bytes;
  }

  std::uint64_t token_of(int thread, Token kind) const {
    return word_of(slot(thread)) + std::uint64_t(kind);
  }
  bool is_handle(std::uint64_t word) const {
    const void* const address = pointer_of<void>(word);
    return may_move(word) && word == token_of(owner_of(address), Token::handle);
  }

  /// The key of the state as it is now.
  Key key();

  /// The part of the last commit's key that is due to the lines in which these bytes lie.
  Key key_around(std::span<const std::byte> bytes) const {
    const std::size_t first = bytes.data() - base_;
    Key sum;
    for (std::size_t line = first / line_bytes; line * line_bytes < first + bytes.size(); ++line) {
      sum += hashes_[line];
    }
    return sum;
  }

  /// Whether the facts or the holders differ from those last committed. Call key() first.
  bool has_new_knowledge() const;

  Mark commit();

  /// Commits, and lists the lines that then differ from what they were at `mark`.
  std::vector<Line*> commit_and_list_changes_since(const Mark& mark);

  /// Makes any access to the stacks of just these threads a fault.
  void hide_stacks(ThreadSet threads);
  bool is_hidden(const void* address) const;

  /// Drops what is not committed, and then every commit after `mark`.
  void restore(const Mark& mark);

  /// How far each thread's stack and heap reach.
  struct Extents {
    struct Pair {
      std::uint32_t stack_bytes;
      std::uint32_t heap_granules;
    };
    int threads;
    std::array<Pair, max_threads> of;
  };
  Extents extents() const;

  /// The program may leave anything beyond those, and no commit sees it. So whoever makes them
  /// reach further, other than by running the program, must call this.
  void clean_beyond(const Extents& known);

  /// Says that the program has run since the last commit or restore.
  void touch() { progress_ = Progress::touched; }

  /// Back to all zeros, and what lies outside to its first values.
  void clear();

  std::size_t undo_bytes() const { return undo_.capacity() * sizeof(Undo); }

 private:
  /// How much is known of the changes since the last commit.
  enum class Progress : std::uint8_t { none, touched, listed, hashed };

  struct Undo {
    Line* line;
    Key hash;
    Line content;

    Undo(Line* place, Key old_hash, const Line& old_content)
        : line(place), hash(old_hash), content(old_content) {}
  };

  std::byte* slot(int thread) const { return base_ + (std::size_t(thread + 1) << slot_shift_); }
  std::size_t place_of(const Line& line) const { return word_of(&line) - word_of(base_); }
  Line& shadow_of(Line& line) const { return *pointer_of<Line>(word_of(&line) + to_shadow_); }
  Key& hash_of(const Line& line) const { return hashes_[place_of(line) / line_bytes]; }
  void put_back(Line& line, const Line& content) const;
  Key hash(const Line& line) const;
  void list_ranges();
  Key key_from_scratch() const;
  void list_changes();

  Layout layout_;
  std::size_t stack_bytes_;
  unsigned slot_shift_;
  std::size_t slots_end_;
  std::size_t span_;
  std::size_t to_shadow_;
  Pages<std::byte> pages_;
  Pages<Key> hashes_;  ///< Of the shadow's lines.
  std::byte* base_;
  World* world_;
  Outside outside_;
  std::array<std::byte*, max_threads> stack_tops_{};
  std::array<std::byte*, max_threads> heaps_{};
  std::array<std::uint8_t*, max_threads> heap_maps_{};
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
