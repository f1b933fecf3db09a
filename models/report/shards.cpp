#include "report/shards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace poolproof::report {
namespace {

constexpr int most_shards = 100'000;

bool is_valid(const Shard& shard) {
  return shard.index >= 1 && shard.index <= shard.count && shard.count <= most_shards;
}

std::string build_text(const Build& build) {
  std::string text = fmt::format("commit {}, sources {}", build.commit, build.sources);
  for (const auto& [tool, version] : build.tools) text += fmt::format(", {} {}", tool, version);
  return text;
}

Shard shard_of(const ShardReport& part) {
  const auto& shard = part.report.shard;
  if (!shard || !is_valid(*shard)) {
    throw BadInput(part.file + " is not the report of a shard; make it with --shard I/N");
  }
  return *shard;
}

void require_same_run(const ShardReport& first, const ShardReport& other) {
  const std::string both = fmt::format("{} and {}", first.file, other.file);
  if (first.report.build != other.report.build) {
    throw BadInput(fmt::format("{} come from different builds ({}; {})", both,
                               build_text(first.report.build), build_text(other.report.build)));
  }
  if (shard_of(first).count != shard_of(other).count) {
    throw BadInput(fmt::format("{} split the work differently, in {} and in {}", both,
                               shard_of(first).count, shard_of(other).count));
  }
  if (shard_of(first).plan != shard_of(other).plan ||
      first.report.program != other.report.program) {
    throw BadInput(both + " come from runs with different scenarios or options");
  }
}

std::map<int, const ShardReport*> complete_set(const std::vector<ShardReport>& parts) {
  if (parts.empty()) throw BadInput("there is no report to merge");
  std::map<int, const ShardReport*> by_index;
  const int count = shard_of(parts.front()).count;
  for (const ShardReport& part : parts) {
    require_same_run(parts.front(), part);
    const auto [entry, is_new] = by_index.emplace(shard_of(part).index, &part);
    if (!is_new) {
      throw BadInput(fmt::format("shard {}/{} is repeated, in {} and {}", entry->first, count,
                                 entry->second->file, part.file));
    }
  }
  for (int index = 1; index <= count; ++index) {
    if (by_index.contains(index)) continue;
    throw BadInput(fmt::format("shard {}/{} is missing; only {} of the {} are here", index, count,
                               by_index.size(), count));
  }
  return by_index;
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  Shard shard{.index = whole_number<int>(text.substr(0, slash)).value_or(0),
              .count = whole_number<int>(text.substr(slash + 1)).value_or(0)};
  if (slash == std::string_view::npos || !is_valid(shard)) {
    throw BadInput(fmt::format("the shard {} must be I/N, with I from 1 to N and N at most {}",
                               quote(text), most_shards));
  }
  return shard;
}

std::string plan_digest(std::string_view description) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(description));
}

Report merge(const std::vector<ShardReport>& parts) {
  const auto by_index = complete_set(parts);
  Report whole = by_index.begin()->second->report;
  whole.shard.reset();
  whole.results.clear();
  std::size_t rounds = 0;
  for (const auto& [index, part] : by_index) {
    rounds = std::max(rounds, part->report.results.size());
    for (const std::string& error : part->report.errors) whole.add_error(error);
  }
  for (std::size_t round = 0; round < rounds; ++round) {
    for (const auto& [index, part] : by_index) {
      const std::vector<Result>& results = part->report.results;
      if (round < results.size()) whole.results.push_back(results[round]);
    }
  }
  return whole;
}

}  // namespace poolproof::report
