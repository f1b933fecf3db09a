// Splitting a run's list of jobs between machines, and joining their reports.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "report/result.hpp"

namespace poolproof::report {

/// Reads "2/8". Throws BadInput.
Shard parse_shard(std::string_view text);

/// The jobs are dealt out in turn.
constexpr bool owns(const Shard& shard, std::size_t job) {
  return static_cast<int>(job % shard.count) + 1 == shard.index;
}

/// A Shard::plan, from a text that describes all the work of the run.
std::string plan_digest(std::string_view description);

struct ShardReport {
  std::string file;  ///< For messages.
  Report report;
};

/// The report of the whole run. Throws BadInput if a shard is missing or repeated, or
/// comes from another build or another run.
Report merge(const std::vector<ShardReport>& parts);

}  // namespace poolproof::report
