// Checks a native program's plain accesses, and the beginnings and ends of its blocks and frames.
// None of these is a step, and none is known to Conflicts: up to an execution's first race, the
// order of its steps alone decides what each reads.
//
// Invariant: the log is empty whenever the machine does anything else for the program. So all that
// is in it was done by one thread, with one standing, on the heaps as they still are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <poolproof/checker/detail/native.hpp>

#include "engine/machine/ending.hpp"
#include "engine/reduce/suspects.hpp"
#include "engine/semantics/knowledge.hpp"

namespace poolproof::checker::detail {

class Accesses {
 public:
  /// `one_by_one` has each access checked before it is made, so that an Observer sees its stack.
  Accesses(Context& context, Suspects& suspects, Ending& ending, bool one_by_one);

  void check_log();
  void note_fault(const void* address);
  static bool log_is_full() { return access_log.next == access_log.entries.end(); }
  void clear_log() const;

  void add_unwatched(int depth) { unwatched_ += depth; }

  void note_allocation(const void* block, std::size_t bytes);
  void deallocate(void* block);

  /// The running thread's stack and its thread_local variables go with it.
  void end_thread();

 private:
  using Entry = AccessLog::Entry;

  void check(const Entry& entry);

  // These end the execution if the bytes are not alive, and return false if they need no check.
  bool admit_in_slot(const Entry& entry);
  bool admit_outside(const Entry& entry);

  std::size_t mark_old_block_freed(const void* block);
  void end_life(const void* start, std::size_t size, std::string_view message);
  void pop_frames(const void* top);
  Suspects::Interest note(Bytes bytes, Touch touch);

  void tell(const Entry& entry);
  [[noreturn]] void fail_at(const Entry& entry, std::string_view property,
                            std::string_view message);
  [[noreturn]] void fail_in_race(const Rival& rival, std::string_view message);

  /// Each fiber has its own, in the state.
  static inline constinit thread_local int unwatched_ = 0;

  Context& context_;
  Memory& memory_ = context_.memory;
  Knowledge knowledge_{memory_};
  Suspects& suspects_;
  Ending& ending_;
  bool one_by_one_;
  std::optional<std::uint32_t> standing_;  ///< Of the running thread, once it has been needed.
};

}  // namespace poolproof::checker::detail
