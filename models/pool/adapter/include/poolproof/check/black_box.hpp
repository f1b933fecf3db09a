// Plays scenarios on somebody else's pool, and judges it from outside.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <poolproof/check/adapter.hpp>
#include <poolproof/check/search.hpp>

namespace poolproof::check {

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

/// Each scenario's search is known by the identity and the scenario's name. If POOLPROOF_REPLAY
/// names one of them, no other is played.
PoolResult run_scenarios(const BlackBox& pool, Mode mode, const PoolOptions& options,
                         const Identity& identity);

/// For a caller that runs each search itself, as run() does.
using Runner = std::function<Result(const Body&, Mode, const Options&)>;

PoolResult run_scenarios(const BlackBox& pool, Mode mode, const PoolOptions& options,
                         const Runner& runner);

}  // namespace poolproof::check
