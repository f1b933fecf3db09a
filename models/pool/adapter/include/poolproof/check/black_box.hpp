// Plays scenarios on any pool that is written on CheckedSync, and judges it from outside.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <poolproof/check/search.hpp>

namespace poolproof::check {

/// What the scenarios need of a pool:
///
///   Adapter(threads)   Makes a pool with no limit on its queue, to run that many tasks at once.
///   execute(task)      Says whether it accepted the task. Any thread or task may call it.
///   shutdown()         Refuses later tasks and lets the accepted ones run. It does not wait. Any
///                      thread or task may call it, more than once.
///   join()             Waits until the pool has finished. It is called once, after shutdown().
///
/// More scenarios can run if it also has either of these:
///
///   await_idle()       Waits for a moment with no task queued or running.
///   static constexpr bool survives_exceptions = true;
template <class Adapter>
concept PoolAdapter = requires(Adapter pool, std::function<void()> task) {
  Adapter(1);
  { pool.execute(std::move(task)) } -> std::same_as<bool>;
  pool.shutdown();
  pool.join();
};

/// An adapter with its type erased.
struct BlackBox {
  std::function<std::shared_ptr<void>(int threads)> make;
  bool (*execute)(void* pool, std::function<void()> task) = nullptr;
  void (*shutdown)(void* pool) = nullptr;
  void (*join)(void* pool) = nullptr;
  void (*await_idle)(void* pool) = nullptr;
  bool survives_exceptions = false;

  template <PoolAdapter Adapter>
  static BlackBox of() {
    BlackBox box{[](int threads) { return std::make_shared<Adapter>(threads); },
                 [](void* pool, std::function<void()> task) {
                   return static_cast<Adapter*>(pool)->execute(std::move(task));
                 },
                 [](void* pool) { static_cast<Adapter*>(pool)->shutdown(); },
                 [](void* pool) { static_cast<Adapter*>(pool)->join(); }};
    if constexpr (requires(Adapter& pool) { pool.await_idle(); }) {
      box.await_idle = [](void* pool) { static_cast<Adapter*>(pool)->await_idle(); };
    }
    box.survives_exceptions = requires { requires Adapter::survives_exceptions; };
    return box;
  }
};

struct PoolOptions {
  /// To explore: scenario files, or folders of them.
  std::vector<std::string> paths{POOLPROOF_CATALOG};

  /// To fuzz: how many scenarios to invent from `search.seed`.
  std::uint64_t scenarios = 200;

  /// For each scenario. Its file's own bound and expectations are for our pool, and are ignored.
  Options search{.runs = 50};
};

/// The verdict is that of the first scenario not to pass, where the run stops. With nothing to
/// play, it is inconclusive.
struct PoolResult : Result {
  std::vector<std::string> played;
  std::vector<std::string> skipped;  ///< Each as "NAME: needs WHAT".
};

/// Runs one search, as run() does.
using Runner = std::function<Result(const Body&, Mode, const Options&)>;

PoolResult run_scenarios(const BlackBox& pool, Mode mode, const PoolOptions& options,
                         const Runner& runner);

}  // namespace poolproof::check
