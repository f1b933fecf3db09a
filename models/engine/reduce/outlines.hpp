// What a block or a thread holds, apart from where it lies and where its pointers lead.
//
// Invariant: two stretches have one digest only if their words are equal, but for pointers that
// lead to the same place within it, and those that lead out to something that may move. The latter
// are listed.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {

/// The thread that holds the mutex whose Cell begins with this word, or -1.
inline int holder_in(std::uint64_t word) {
  const auto cell = std::bit_cast<Cell>(std::array<std::uint64_t, 2>{word, 0});
  const bool is_mutex = cell.tag == Cell::alive && cell.kind <= std::uint32_t(Reentry::allowed);
  return is_mutex && cell.owner <= max_threads ? cell.owner - 1 : -1;
}

/// What a thread's future depends on, of its record. Each address or thread is a pointer, in a word
/// of its own.
struct Intent {
  Request request;
  Exceptions exceptions;
  ThreadNotes notes;
  std::array<std::uint64_t, std::tuple_size_v<Held>> held;

  static Intent of(const Memory& memory, const ThreadRecord& record);
  void copy_to(const Memory& memory, ThreadRecord& record) const;
};

struct Outline {
  Key digest;
  std::span<const std::uint64_t> pointers;  ///< Each once, in the order of its first use.
  bool only_handles;                        ///< It holds threads' handles and zeros. See Handles.
};

/// Most of a state is as it was in some other, so outlines are kept by the hashes of their lines.
/// The memory must be committed, and have the same anchored blocks each time. An outline is good
/// until the next is asked for.
class Outlines {
 public:
  explicit Outlines(Memory& memory) : memory_(memory), heaps_(memory) {}

  Outline of_block(std::span<const std::byte> block);

  /// Its stack and its record.
  Outline of_thread(int thread);

 private:
  static constexpr std::size_t entry_count = 1 << 14U;
  static constexpr std::size_t most_pointers = 1 << 18U;

  struct Entry {
    Key lines;
    Key digest;
    std::uint32_t first_pointer;
    std::uint32_t pointer_count;
    bool only_handles;
  };

  template <class Fill>
  Outline find_or_make(Key lines, std::span<const std::byte> own, Fill fill);
  void add_words(std::span<const std::byte> bytes);
  void add_record(const ThreadRecord& record);
  void blank_pointers(std::span<const std::byte> own);

  const Memory& memory_;
  Heaps heaps_;
  Pages<Entry> entries_{entry_count, Sharing::copied};
  std::vector<std::uint64_t> pointers_;
  std::vector<std::uint64_t> words_;  ///< Of the outline that is being made.
};

}  // namespace poolproof::checker::detail
