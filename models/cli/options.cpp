#include "cli/options.hpp"

#include <fmt/core.h>

#include <charconv>

#include "pool/scenario/validate.hpp"
#include "report/shards.hpp"
#include "support/jobs.hpp"

namespace poolproof::cli {

void add_request_options(CLI::App& command, Request& request) {
  command.add_option("scenarios", request.files, "Files, folders, or names in the catalogue")
      ->type_name("");
  command.add_option("--variant", request.variants, "Only this variant; may be repeated")
      ->type_name("V")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--without", request.without, "Switch this repair off; may be repeated")
      ->type_name("REPAIR")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_bound_option(CLI::App& command, std::optional<std::optional<int>>& bound) {
  const auto set_bound = [&bound](const std::string& text) {
    bound.emplace();
    if (folded(text) == "none") return;
    int number = -1;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number < 0 ||
        number > scenario::limit::bound) {
      throw CLI::ValidationError(
          "--bound", fmt::format("must be from 0 to {}, or `none`", scenario::limit::bound));
    }
    *bound = number;
  };
  command
      .add_option_function<std::string>("--bound", set_bound,
                                        "Preemptions, in place of the file's own bound")
      ->type_name("N|none");
}

void add_jobs_option(CLI::App& command, int& jobs) {
  constexpr int most_jobs = 1024;
  jobs = available_cores();
  command.add_option("-j,--jobs", jobs, "Processes at once (default: the cores available)")
      ->type_name("N")
      ->check(CLI::Range(1, most_jobs).description(""));
}

void add_memory_option(CLI::App& command, std::size_t& bytes) {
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

void add_out_option(CLI::App& command, std::string& folder) {
  folder = default_trace_folder;
  command.add_option("--out", folder, "Where traces go (default: " + folder + ')')
      ->type_name("FOLDER");
}

void add_shard_option(CLI::App& command, std::optional<report::Shard>& shard) {
  const auto set_shard = [&shard](const std::string& text) { shard = report::parse_shard(text); };
  command
      .add_option_function<std::string>("--shard", set_shard, "Do part I of N, for `merge` to join")
      ->type_name("I/N");
}

}  // namespace poolproof::cli
