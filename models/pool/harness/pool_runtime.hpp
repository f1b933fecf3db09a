// The checker's runtime with the pool's seam attached.
#pragma once

#include <source_location>

#include <poolproof/checker/nameless.hpp>
#include <poolproof/checker/runtime.hpp>

#include "pool/harness/inspector.hpp"

namespace poolproof::harness {

struct PoolRuntime : checker::Runtime {
  static constexpr bool can_peek = true;

  using Thread = checker::NamelessThread;
  using ThreadId = checker::NamelessId;
  static ThreadId this_thread() { return ThreadId::of_this_thread(); }

  static bool keeps_statistics();

  /// Tells the monitor, and shows an Observer a remark that note_in() reads.
  static void note(const detail::Note& note,
                   std::source_location where = std::source_location::current());
};

}  // namespace poolproof::harness
