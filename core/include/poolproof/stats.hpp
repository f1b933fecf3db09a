// What a pool reports about itself.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

namespace poolproof {

/// The run state only advances, though it may skip `shutdown` or `stop`.
enum class RunState : std::uint8_t {
  running,     ///< Takes new tasks and runs queued ones.
  shutdown,    ///< Takes no new task, but runs queued ones.
  stop,        ///< Runs no queued task either, and has asked running ones to stop.
  tidying,     ///< No worker is left, and the terminated hook is running.
  terminated,  ///< The hook has returned.
};

constexpr std::string_view to_string(RunState state) {
  switch (state) {
    case RunState::running:
      return "RUNNING";
    case RunState::shutdown:
      return "SHUTDOWN";
    case RunState::stop:
      return "STOP";
    case RunState::tidying:
      return "TIDYING";
    case RunState::terminated:
      break;
  }
  return "TERMINATED";
}

/// Exact when the pool is at rest. Otherwise the fields are read one after another, as upstream.
/// @check{Hardened.CountsAreExactAfterEachBurst}
struct Stats {
  std::int64_t pool_size = 0;   ///< Workers. It can pass max for a moment, while one is leaving.
  std::int64_t active = 0;      ///< Workers that are starting or running a task.
  std::int64_t queued = 0;      ///< Tasks in the queue.
  std::int64_t completed = 0;   ///< Tasks that workers have ended, with or without an exception.
  std::int64_t largest = 0;     ///< The greatest pool_size so far.
  std::int64_t task_count = 0;  ///< completed + active + queued.
  std::int64_t submitted = 0;   ///< Tomcat's own count if threads-first, or else active + queued.

  bool operator==(const Stats&) const = default;
};

/// Totals since the pool was made, which never fall. Like Stats, they are exact at rest.
/// @check{CheckedMetrics.EachTaskOfAFullPoolIsInOneTotal}
/// @check{Hardened.MetricsCountEachWayThatATaskCanGo}
struct Metrics {
  std::int64_t refused = 0;  ///< Tasks thrown back, given back, discarded or given to a handler.
  std::int64_t run_by_caller = 0;  ///< Tasks that caller-runs ran. They are in no other total.
  std::int64_t evicted = 0;        ///< Queued tasks that discard-oldest dropped.
  std::int64_t cancelled = 0;      ///< Cancelled tasks, once a worker or purge() has let them go.
  std::int64_t failed = 0;         ///< Tasks, but not continuations, that threw on a worker.
  std::int64_t threads_started = 0;
  std::int64_t threads_retired = 0;  ///< For whatever reason, shutdown too.

  bool operator==(const Metrics&) const = default;
};

inline std::string to_string(const Stats& stats) {
  return "pool_size=" + std::to_string(stats.pool_size) +
         " active=" + std::to_string(stats.active) + " queued=" + std::to_string(stats.queued) +
         " completed=" + std::to_string(stats.completed) +
         " largest=" + std::to_string(stats.largest) +
         " task_count=" + std::to_string(stats.task_count) +
         " submitted=" + std::to_string(stats.submitted);
}

inline std::ostream& operator<<(std::ostream& out, const Stats& stats) {
  return out << to_string(stats);
}

inline std::ostream& operator<<(std::ostream& out, RunState state) {
  return out << to_string(state);
}

}  // namespace poolproof
