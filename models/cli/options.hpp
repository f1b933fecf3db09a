// Options that several subcommands share.
#pragma once

#include <fmt/core.h>

#include "fuzz/campaign.hpp"
#include "pool/scenario/files.hpp"
#include "report/command_line.hpp"
#include "report/shards.hpp"

namespace poolproof::cli {

/// What `check`, `fuzz` and `sweep` have in common.
struct Request : report::CommonOptions {
  std::vector<std::string> files;  ///< FILE, FOLDER or NAME.
  std::vector<std::string> variants;
  std::vector<std::string> without;

  [[nodiscard]] std::vector<scenario::Tuned> tuned() const {
    return scenario::tune(variants, without);
  }

  /// A variant asked for by name runs on each file asked for by name, whatever the file's own list.
  std::vector<scenario::Case> cases(const Budget& budget, report::Report& report) const {
    const std::vector<scenario::Tuned> asked = tuned();
    const auto unlisted = variants.empty() ? scenario::Unlisted::skipped : scenario::Unlisted::run;
    scenario::Selection selection = scenario::load_all(files, budget);
    std::vector<scenario::Case> found = scenario::cases_of(selection, asked, unlisted);
    report.errors = selection.errors;
    return found;
  }
};

inline void add_request_options(CLI::App& command, Request& request) {
  report::add_value(command, "scenarios", "", request.files,
                    "Files, folders, or names in the catalogue");
  report::add_list(command, "--variant", "V", request.variants, "Only this variant");
  report::add_list(command, "--without", "REPAIR", request.without, "Switch this repair off");
}

/// The outer optional says whether it was given.
inline void add_bound_option(CLI::App& command, std::optional<std::optional<int>>& bound,
                             const std::string& help) {
  const auto set_bound = [&bound](const std::string& text) {
    const std::optional<int> number = bound.emplace(whole_number<int>(text));
    if (number ? *number >= 0 && *number <= scenario::limit::bound : folded(text) == "none") return;
    throw CLI::ValidationError(
        "--bound", fmt::format("must be from 0 to {}, or `none`", scenario::limit::bound));
  };
  report::add_value(command, "--bound", "N|none", set_bound, help);
}

inline void add_engine_option(CLI::App& command, relacy::Engine& engine) {
  report::add_value(command, "--engine", "native|relacy",
                    report::choice(engine.kind, "engine", relacy::engine_names),
                    "Our own checker (the default), or stock Relacy");
  report::add_value(command, "--memory-model", "rc11|sc",
                    report::choice(engine.model, "memory model", relacy::model_names),
                    "Default: rc11. They agree on the pool, whose atomics are all seq_cst");
}

inline void add_out_and_jobs(CLI::App& command, std::string& folder, int& jobs,
                             const std::string& usual = "poolproof-traces",
                             const std::string& files = "traces") {
  constexpr int most_jobs = 1024;
  folder = usual;
  jobs = available_cores();
  report::add_value(command, "--out", "FOLDER", folder,
                    "Where " + files + " go (default: " + folder + ')');
  report::add_value(command, "-j,--jobs", "N", jobs,
                    "Processes at once (default: the cores available)")
      ->check(report::within(1, most_jobs));
}

/// A flag --no-NAME for each reduction, which calls `disable` with its name.
template <class Disable>
void add_reduction_flags(CLI::App& command, const Disable& disable) {
  for (const std::string& name : checker::reduction_names()) {
    const auto given = [disable, name] { disable(name); };
    command.add_flag_callback("--no-" + name, given, "Search without this reduction")
        ->group("Reductions");
  }
}

inline void add_memory_option(CLI::App& command, std::size_t& bytes) {
  static constexpr double kibi = 1024;
  std::map<std::string, double> mebibytes;
  for (const std::string suffix : {"", "b", "ib"}) {
    mebibytes.insert({{'k' + suffix, 1 / kibi}, {'m' + suffix, 1}, {'g' + suffix, kibi}});
  }
  bytes = std::size_t{4} << 30U;
  const auto set_bytes = [&bytes](double size) {
    if (std::isnan(size) || size < 1 || size > kibi * kibi * kibi) {
      throw CLI::ValidationError("--memory-limit",
                                 "must be from 1M to 1048576G; a bare number is MiB");
    }
    bytes = static_cast<std::size_t>(size * kibi * kibi);
  };
  command
      .add_option_function<double>("--memory-limit", set_bytes,
                                   "For each search's cache: 512M, 4G (default: 4G)")
      ->type_name("SIZE")
      ->transform(CLI::AsNumberWithUnit(mebibytes).description(""));
}

inline void add_shard_option(CLI::App& command, std::optional<report::Shard>& shard) {
  const auto set_shard = [&shard](const std::string& text) { shard = report::parse_shard(text); };
  report::add_value(command, "--shard", "I/N", set_shard, "Do part I of N, for `merge` to join");
}

inline void add_campaign_flags(CLI::App& command, Request& request, fuzz::Campaign& campaign) {
  add_request_options(command, request);
  command.add_flag("--stop-at-first", campaign.stop_at_first, "End soon after the first finding");
  command.add_flag("--no-shrink", campaign.no_shrink, "Save findings as they were found");
  add_out_and_jobs(command, campaign.folder, campaign.jobs);
  report::add_common_flags(command, request);
  report::add_html_flag(command, request.outputs);
}

}  // namespace poolproof::cli
