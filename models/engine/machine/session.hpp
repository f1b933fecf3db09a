// What a running program borrows from the process: the arena, and the handlers of its faults.
//
// Invariant: there is one Session at a time, and outside one the arena's memory is all zeros.
#pragma once

#include <atomic>

#include <poolproof/checker/search.hpp>

#include "engine/state/fibers.hpp"
#include "engine/state/memory.hpp"

namespace poolproof::checker::detail {

class Execution;

/// The process's one address space for programs, which each Machine uses in turn.
struct Arena {
  Memory memory;
  Fibers fibers;

  explicit Arena(Layout layout);

  /// Makes it anew, unless it already has the layout that this program needs.
  static Arena& fit(const Program& program);
  static Arena& instance() { return *current; }

  /// Null until the first program runs. The last is never destroyed: operator delete may ask at any
  /// time.
  static inline std::atomic<Arena*> current = nullptr;
};

/// Where every thread of a program begins.
[[noreturn]] void thread_main();

/// Ends the execution because of the exception that is being handled.
[[noreturn]] void fail_by_exception();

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
