// What a running program borrows from the process: the arena, and the handlers of its faults.
//
// Invariant: there is one Session at a time, and outside one the arena's memory is all zeros.
#pragma once

#include <atomic>

#include "engine/state/fibers.hpp"
#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

class Execution;

/// The process's one address space for programs, which each Machine uses in turn.
struct Arena {
  Memory memory;
  Fibers fibers;

  Arena();
  static Arena& instance();

  /// Null until the first program runs.
  static inline std::atomic<const Memory*> program_memory = nullptr;
};

/// Where every thread of a program begins.
[[noreturn]] void thread_main();

/// Sends the program's calls and faults to one Execution, for as long as it lives.
class Session {
 public:
  explicit Session(Execution& execution);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  static Execution* active() { return active_; }

 private:
  static inline Execution* active_ = nullptr;
};

}  // namespace poolproof::checker::detail
