// A Shape leaves out the order of the threads' handles in a block that holds nothing else. This
// notices where that order could matter, and then the search does without.
//
// Invariant: if a block has several handles, whatever else it holds by now, they leave it all in
// one sweep. That joins them all, or moves them all to one other block, and does nothing between.
#pragma once

#include <algorithm>
#include <span>

#include "engine/state/findings.hpp"
#include "engine/state/heap.hpp"

namespace poolproof::checker::detail {

class Handles {
 public:
  Handles(Memory& memory, Findings& findings)
      : memory_(memory), heaps_(memory), findings_(findings) {}

  /// The running thread does something that is no part of a sweep.
  void interrupt() {
    if (from_ != nullptr) findings_.needs_names = true;
  }

  /// It has come to its next operation.
  void arrive(const Request& request) {
    if (from_ == nullptr) return;
    const bool joins_next = request.action == Action::join && to_ == nullptr &&
                            block_of(pointer_of<void>(request.second)) == from_;
    if (!joins_next) interrupt();
    reset();
  }

  /// For when an execution may have ended in a sweep.
  void reset() { from_ = to_ = nullptr; }

  // In each of these, the handle has yet to be cleared.

  void note_join(const void* handle) {
    if (has_company(handle)) from_ = block_of(handle);
  }

  void note_move(const void* handle, const void* target) {
    const std::byte* const from = block_of(handle);
    const std::byte* const to = block_of(target);
    if (from == to) return;
    if (from != from_ || to != to_ || to == nullptr) interrupt();
    reset();
    if (to == nullptr) return single_out(handle);
    if (!has_company(handle)) return;
    from_ = from;
    to_ = to;
  }

  /// It matters which thread this handle has.
  void single_out(const void* handle) {
    if (has_company(handle)) findings_.needs_names = true;
  }

 private:
  const std::byte* block_of(const void* object) const { return heaps_.block_around(object).data(); }

  bool has_company(const void* handle) const {
    const std::span<const std::byte> block = heaps_.block_around(handle);
    const std::span words(pointer_of<const std::uint64_t>(word_of(block.data())),
                          block.size() / sizeof(std::uint64_t));
    const auto is_handle = [&](std::uint64_t word) { return memory_.is_handle(word); };
    return std::ranges::count_if(words, is_handle) > 1;
  }

  const Memory& memory_;
  Heaps heaps_;
  Findings& findings_;

  // The blocks of the sweep in progress, which never outlasts a move.
  const std::byte* from_ = nullptr;
  const std::byte* to_ = nullptr;  ///< Null if it joins.
};

}  // namespace poolproof::checker::detail
