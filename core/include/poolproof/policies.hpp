// The choices that a pool's options offer for a full queue and for the queue's order.
#pragma once

#include <cstdint>

namespace poolproof {

/// What becomes of a task that the pool cannot take.
enum class Rejection : std::uint8_t {
  abort,           ///< The submission throws RejectedExecution.
  caller_runs,     ///< The submitter runs it, unless the pool is shut down.
  discard,         ///< It is dropped.
  discard_oldest,  ///< The task at the head of the queue is dropped, and it is submitted again.
};

enum class QueueOrder : std::uint8_t {
  fifo,
  priority,  ///< The highest priority first, and first in, first out among equals.
};

}  // namespace poolproof
