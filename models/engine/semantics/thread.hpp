// What a program asks about threads between its steps. thread.cpp has their operations.
#pragma once

#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {

inline int thread_identity(const Context& context, int thread) {
  const int reused = context.world.reused_identities[thread];
  return reused != 0 ? reused - 1 : thread;
}

// Two of these commute with each other, and not with a spawn.
inline void spare_identity(Context& context, int thread) {
  context.use(pseudo::numbering, Use::count_up);
  context.world.spare_identities |= only(thread);
}

inline int count_threads(Context& context) {
  context.use(pseudo::numbering, Use::read);
  return static_cast<int>(context.world.thread_count);
}

}  // namespace poolproof::checker::detail
