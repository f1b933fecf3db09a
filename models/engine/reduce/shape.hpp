// The reduction "symmetry": a key for a state that is the same wherever its blocks lie and
// whichever numbers its threads have. It is only for a program that has promised not to care.
//
// Threads and blocks get names as a walk along the pointers comes to them. The key is the hash of
// their outlines in that order, with each pointer given as a name and a distance.
//
// Invariant: that describes the whole state, so states with one key differ only by a renaming. The
// walk's order decides how many such states do get one key, and nothing else.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/reduce/outlines.hpp"
#include "engine/semantics/knowledge.hpp"
#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {

class Shape {
 public:
  explicit Shape(Memory& memory);

  /// Commits the memory. There is no key once an anchored block has been freed.
  std::optional<Key> key();

  // Of the state whose key was last asked for.

  /// Its unfinished threads, in the order of their names.
  std::span<const int> threads() const { return threads_; }
  /// The threads into whose frames something points, other than their own stacks.
  ThreadSet reachable_stacks() const { return reachable_stacks_; }

 private:
  using Name = std::uint32_t;

  void start_walk();
  void walk_on();
  void walk_from_strangers();
  void walk_from_lost_blocks();
  void add_handles();
  void add_unjoined();
  void add_facts();
  void add_threads(ThreadSet threads);
  void add(const Outline& outline);

  /// The pointer by name. What it leads to gets one if it has none, or else counts as 0.
  template <bool names>
  std::uint64_t rename(std::uint64_t pointer);
  Name name_thread(int thread);
  Name name_block(int thread, std::size_t granule);

  Memory& memory_;
  const World& world_ = memory_.world();
  Heaps heaps_;
  Outlines outlines_;

  std::vector<std::span<const std::byte>> anchored_;

  std::vector<std::uint64_t> words_;
  std::vector<std::span<const std::byte>> blocks_;  ///< By name, less 1.
  std::vector<Name> handle_arrays_;
  std::vector<Name> block_names_;  ///< By granule, of all heaps in a row.
  std::array<std::size_t, max_threads> first_granules_{};
  std::array<Name, max_threads> thread_names_{};
  std::vector<int> threads_;  ///< Those that have a name and are unfinished.
  ThreadSet reachable_stacks_ = 0;
  Name next_thread_name_ = 0;
  std::size_t blocks_walked_ = 0;
  std::size_t threads_walked_ = 0;
  std::size_t granules_left_ = 0;  ///< That are in use, and have no name.
};

}  // namespace poolproof::checker::detail
