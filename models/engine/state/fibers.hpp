// Runs the program's threads, one at a time, with all that they own kept in Memory.
//
// Invariant: a suspended thread is wholly its ThreadRecord and the top stack_bytes of its stack, so
// restoring those takes it back in time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/state/memory.hpp"
#include "engine/state/relacy.hpp"
#include "engine/state/thread_locals.hpp"

namespace poolproof::checker::detail {

/// Zeroes what earlier calls left below `top`, down to the first long run of zeros. A frame's
/// unused slots keep whatever was there before, so without this equal states would rarely have
/// equal bytes. It calls nothing, so a function may use it on the stack just below its own.
[[gnu::always_inline]] inline void scrub_below(const void* top, int clean_blocks = 3) {
  using Pair = std::uint64_t __attribute__((vector_size(16), may_alias));
  constexpr int pairs = 8;
  auto* block = pointer_of<volatile Pair>(word_of(top) / sizeof(Pair) * sizeof(Pair));
  for (int clean = 0; clean < clean_blocks;) {
    block -= pairs;
    const Pair any =
        block[0] | block[1] | block[2] | block[3] | block[4] | block[5] | block[6] | block[7];
    clean = (any[0] | any[1]) == 0 ? clean + 1 : 0;
    if (clean > 0) continue;
#pragma GCC unroll 8
    for (int pair = 0; pair < pairs; ++pair) block[pair] = Pair{};
  }
}

/// An address just below the caller's frame.
const void* below_caller();

/// Calls a function that never returns, with nothing of the caller's left in the registers.
extern "C" void call_afresh(void (*function)());

class Fibers {
 public:
  /// Every thread begins in `thread_main`, which never returns.
  Fibers(Memory& memory, void (*thread_main)()) : memory_(memory), thread_main_(thread_main) {}

  /// Makes the fiber for a thread of that number, unless it has been made.
  void create(int thread);

  /// Sets a thread up so that run() will start it.
  void prepare(int thread);

  /// Runs a thread until it suspends. One thread may run another, but no deeper than that.
  void run(int thread);

  /// Returns to whoever ran the calling thread.
  void suspend();

  /// Returns to the controller for good. The state is then fit only to be restored.
  [[noreturn]] void escape();

  /// A signal handler calls this before any escape, as it cannot tell how deep the stack was.
  void note_fault() { faulted_ = true; }

  /// Zeroes the stack, registers and thread_local variables of a thread that has finished.
  void retire(int thread);

  /// Readies the fibers for a new program on the calling operating-system thread.
  void reset();

  bool on_fiber() const { return guest_ != relacy::controller; }

 private:
  static void entry(void* /*unused*/);
  void visit(int thread);
  void use_locals_of(int fiber) const;
  void note_depth(const void* frame);
  void scrub(int thread);

  Memory& memory_;
  void (*thread_main_)();
  int guest_ = relacy::controller;  ///< The fiber that is running.
  int host_ = relacy::controller;   ///< The one that ran it.
  Exceptions* exceptions_ = nullptr;
  std::optional<ThreadLocals> locals_;  ///< If the fibers do not share the real thread's.
  ThreadSet prepared_ = 0;
  ThreadSet abandoned_ = 0;
  bool faulted_ = false;
  std::array<relacy::Registers, max_threads> beginnings_{};
};

}  // namespace poolproof::checker::detail
