// A scenario as plain data: a pool, and what some threads and tasks do with it.
// docs/scenarios.md describes the file that it comes from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <poolproof/policies.hpp>

namespace poolproof::scenario {

enum class Verb : std::uint8_t {
  execute,            ///< execute T
  execute_timed,      ///< execute-timed T: waits a while for room in the queue
  submit,             ///< submit T
  get,                ///< get T
  cancel,             ///< cancel T: also asks the task to stop
  remove,             ///< remove T
  purge,              ///< purge
  shutdown,           ///< shutdown
  shutdown_now,       ///< shutdown-now
  await_termination,  ///< await-termination
  await_idle,         ///< await-idle
  destroy,            ///< destroy
  set_core,           ///< set-core N
  set_max,            ///< set-max N
  set_keep_alive,     ///< set-keep-alive N, in seconds
  core_timeout,       ///< core-timeout on (number 1) or off (number 0)
  prestart,           ///< prestart: all core threads
  renew_threads,      ///< renew-threads
  fail_spawn,         ///< fail-spawn
  fail_spawn_null,    ///< fail-spawn null
  open,               ///< open G
  wait,               ///< wait G
  hold,               ///< hold
  throw_error,        ///< throw
  throw_rejected,     ///< throw rejected
  throw_before,       ///< throw before, tasks only: the before-hook throws for this task
  throw_after,        ///< throw after, tasks only: the after-hook throws once for this task
  priority,           ///< priority N, tasks only: its place in a priority queue
  expire,             ///< expire
  assert_stat,        ///< assert FIELD N
};

/// A field of stats(), named in a file as it is here.
enum class Stat : std::uint8_t {
  pool_size,
  active,
  queued,
  completed,
  largest,
  task_count,
  submitted
};

struct Step {
  Verb verb = Verb::shutdown;
  std::string name;             ///< The task or the gate, if the verb takes one.
  int number = 0;               ///< N, if the verb takes one.
  Stat stat = Stat::pool_size;  ///< For assert_stat.
  int line = 0;                 ///< Where it stands in the file, or 0. Equality ignores it.

  bool operator==(const Step& other) const {
    return verb == other.verb && name == other.name && number == other.number && stat == other.stat;
  }
};

/// What one task or one client thread does.
struct Script {
  std::string name;
  std::vector<Step> steps;

  bool operator==(const Script&) const = default;
};

struct PoolShape {
  int core = 0;
  int max = 1;
  std::optional<int> queue;  ///< The capacity. None is unbounded, and 0 a direct hand-off.
  QueueOrder order = QueueOrder::fifo;
  bool core_timeout = false;
  Rejection rejection = Rejection::abort;

  bool operator==(const PoolShape&) const = default;
};

/// Violated properties, by variant.
using Expectations = std::map<std::string, std::set<std::string>>;

struct Scenario {
  std::string description;
  std::vector<std::string> variants;  ///< Empty means all that support what the scenario uses.
  std::optional<int> bound = 2;       ///< Preemptions, or none.
  PoolShape pool;
  std::vector<Step> setup;
  std::vector<Script> tasks;    ///< In the file's order. A task that is not listed returns at once.
  std::vector<Script> threads;  ///< In the file's order.
  Expectations expect;

  bool operator==(const Scenario&) const = default;
};

}  // namespace poolproof::scenario
