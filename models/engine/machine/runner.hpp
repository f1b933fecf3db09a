// Hands control to the program's code: its threads, and its watchers and predicates.
//
// Invariant: while that code runs, Context::current is its thread and `side` is not the checker's.
#pragma once

#include <utility>

#include "engine/semantics/context.hpp"
#include "engine/state/allocator.hpp"
#include "engine/state/fibers.hpp"

namespace poolproof::checker::detail {

class Runner {
 public:
  Runner(Context& context, Fibers& fibers) : context_(context), fibers_(fibers) {}

  /// Runs a new thread up to its first operation, and comes back to the calling one.
  void launch(int thread, Launch launch) {
    const int parent = std::exchange(context_.current, thread);
    launch_ = launch;
    launching_ = true;
    fibers_.prepare(thread);
    fibers_.run(thread);
    launching_ = false;
    context_.current = parent;
  }

  /// The new thread calls this, on its own stack.
  void start() const { launch_.run(launch_.argument); }

  /// Runs a thread until it suspends, or the execution ends.
  void resume(int thread) {
    context_.memory.touch();
    context_.current = thread;
    fibers_.run(thread);
  }

  void suspend() { fibers_.suspend(); }

  /// Calls a watcher or a predicate as part of the step in progress, in the name of `thread`.
  template <class Callback>
  void call_back(int thread, Side its_side, Callback callback) {
    const int caller = std::exchange(context_.current, thread);
    const bool outer = std::exchange(in_callback_, true);
    side = its_side;
    callback();
    side = Side::checker;
    in_callback_ = outer;
    context_.current = caller;
  }

  /// The current thread has yet to reach its first operation.
  bool launching() const { return launching_; }
  bool in_callback() const { return in_callback_; }

  /// An execution may have ended in the midst of either.
  void reset() { launching_ = in_callback_ = false; }

 private:
  Context& context_;
  Fibers& fibers_;
  Launch launch_{};
  bool launching_ = false;
  bool in_callback_ = false;
};

}  // namespace poolproof::checker::detail
