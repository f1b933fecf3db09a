// What an Observer of pool_program() can learn about an operation. It needs none of the pool's
// code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <poolproof/checker/operation.hpp>
#include <poolproof/detail/ctl.hpp>
#include <poolproof/detail/seam.hpp>

#include "pool/play/ledger.hpp"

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
};

/// Nothing while the pool is being made, and once its state is freed.
std::optional<PoolView> view_pool();

/// Something that the player, or whoever directs it, did.
struct Cue {
  enum class Kind : std::uint8_t {
    step_begin,  ///< `subject` is the PlannedStep::index.
    step_end,    ///< The same, and `detail` is the StepResult.
    task_begin,  ///< `subject` is the task, and `detail` the Runner.
    task_end,
    task_skipped,
    terminated,
    freed,
    rest,
    holds_released,
    closing_shutdown,
    closing_destroy,
  };

  Kind kind;
  std::size_t subject = 0;
  std::uint8_t detail = 0;
};

std::optional<detail::Note> note_in(const checker::Operation& operation);
std::optional<Cue> cue_in(const checker::Operation& operation);

}  // namespace poolproof::harness
