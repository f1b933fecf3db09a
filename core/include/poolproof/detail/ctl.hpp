// The control word: the run state in the top 3 bits and the worker count in the other 29, so that
// one compare-and-set reads and changes both.
//
//   RUNNING -> SHUTDOWN             shutdown()
//   RUNNING or SHUTDOWN -> STOP     shutdown_now()
//   SHUTDOWN -> TIDYING             the queue is empty and the count is 0
//   STOP -> TIDYING                 the count is 0
//   TIDYING -> TERMINATED           the terminated hook has returned
//
// The count is of workers allowed to start and not yet allowed to stop. It rises before a thread
// exists and falls before the thread has gone.
#pragma once

#include <cstdint>

#include <poolproof/stats.hpp>

namespace poolproof::detail {

using Ctl = std::uint32_t;

inline constexpr unsigned count_bits = 29;
inline constexpr std::int32_t count_mask = (1 << count_bits) - 1;

constexpr Ctl ctl_of(RunState state, std::int32_t count) {
  return static_cast<Ctl>(state) << count_bits | static_cast<Ctl>(count);
}

constexpr RunState state_of(Ctl c) { return static_cast<RunState>(c >> count_bits); }
constexpr std::int32_t count_of(Ctl c) { return static_cast<std::int32_t>(c & count_mask); }
constexpr bool at_least(Ctl c, RunState state) { return state_of(c) >= state; }
constexpr bool is_running(Ctl c) { return state_of(c) == RunState::running; }

}  // namespace poolproof::detail
