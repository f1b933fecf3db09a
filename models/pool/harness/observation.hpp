// What an Observer of pool_program() can learn about an operation. It needs none of the pool's
// code: the insider answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <poolproof/checker/operation.hpp>
#include <poolproof/detail/ctl.hpp>
#include <poolproof/detail/seam.hpp>

#include "pool/play/cue.hpp"

namespace poolproof::harness {

enum class Field : std::uint8_t {
  other,
  ctl,
  core,
  max,
  core_timeout,
  keep_alive,
  submitted,
  roster_size,
  generation,
  last_renewal,
  renewal_delay,
  rejection,
  completed,  ///< One worker's count of tasks.
  stop_lock,
  main_lock,
  queue_lock,
  not_empty,  ///< Where workers wait for a task.
  changed,    ///< Where clients wait for termination, idleness or room.
  worker_lock,
  worker_interrupt,
};

/// Which of the pool's fields `object` is. It is `other` while the pool is being made, once its
/// state is freed, and for a worker that is not in the set.
Field field_of(const void* object);

/// The address of the worker whose lock or interrupt `object` is, or null.
const void* worker_of(const void* object);

struct PoolView {
  detail::Ctl ctl = 0;
  std::vector<std::size_t> queued;  ///< Tasks, by their number in the Plan.
  std::int64_t submitted = 0;
  std::int32_t core = 0;
  std::int32_t max = 0;
};

/// Nothing while the pool is being made, and once its state is freed.
std::optional<PoolView> view_pool();

/// The same questions, of whichever checker runs the pool. `locate` gives field_of and worker_of.
struct Sight {
  std::pair<Field, const void*> (*locate)(const void* object);
  std::optional<PoolView> (*view_pool)();
};

using scenario::Cue;

/// Their addresses mark the two kinds of remark.
inline constexpr struct RemarkKinds {
  char note;
  char cue;
} remark_of{};

std::optional<detail::Note> note_in(const checker::Operation& operation);

/// Only while the operation is being shown.
std::optional<Cue> cue_in(const checker::Operation& operation);

}  // namespace poolproof::harness
