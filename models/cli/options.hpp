// Options that several subcommands share.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/plan.hpp"
#include "report/command_line.hpp"

namespace poolproof::cli {

inline constexpr const char* default_trace_folder = "poolproof-traces";

/// FILE|FOLDER|NAME ..., --variant and --without.
void add_request_options(CLI::App& command, Request& request);

/// --bound N|none. The outer optional says whether it was given.
void add_bound_option(CLI::App& command, std::optional<std::optional<int>>& bound);

/// --jobs, which starts at the number of cores.
void add_jobs_option(CLI::App& command, int& jobs);

void add_memory_option(CLI::App& command, std::size_t& bytes);
void add_out_option(CLI::App& command, std::string& folder);
void add_shard_option(CLI::App& command, std::optional<report::Shard>& shard);

}  // namespace poolproof::cli
