// The one way in which a checker sees inside the pool. It has two halves:
//
//   Runtime::note(Note)   The pool says what it has just done. On real threads this is empty.
//   Inspector             A friend that may look at the pool's fields. Only checks define it.
//
// Neither can change what the pool does.
#pragma once

#include <cstdint>

namespace poolproof::detail {

template <class R>
struct Inspector;

enum class Did : std::uint8_t {
  reserve,      ///< Raised the count. `value` is the limit that it had read.
  retire,       ///< Lowered the count, as a worker that is not needed.
  release,      ///< Lowered the count for another reason.
  begin,        ///< Began to run as a worker.
  fail_thread,  ///< Got no thread for a new worker.
  decline,      ///< Kept `tag` out of the queue, to have a thread started (Tomcat's offer).
  force,        ///< Is about to force `tag` into the queue (Tomcat).
  enqueue,      ///< Put `tag` in the queue.
  find_full,    ///< Found no room for `tag`.
  dequeue,      ///< Took `tag` from the queue, to run it.
  extract,      ///< Took `tag` out of the queue, not to run it.
  find_size,    ///< Found `value` tasks in the queue.
  reject,       ///< Is about to apply the rejection policy to `tag`.
  drop,         ///< Let `tag` go unrun. `value` is the DropReason.
};

struct Note {
  Did what;
  std::uint32_t tag = 0;  ///< Of the task concerned.
  std::int64_t value = 0;
};

/// Whether to keep the figures that the pool reports and never acts on. A checker's runtime may do
/// without, so that states do not differ by them.
template <class R>
constexpr bool keeps_statistics() {
  if constexpr (requires { R::keeps_statistics(); }) return R::keeps_statistics();
  return true;
}

}  // namespace poolproof::detail
