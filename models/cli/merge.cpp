// pool-check merge
#include <memory>

#include "cli/commands.hpp"
#include "report/formats.hpp"
#include "report/shards.hpp"

namespace poolproof::cli {
namespace {

struct MergeOptions {
  std::vector<std::string> files;
  report::Outputs outputs;
};

report::Status merge_reports(const MergeOptions& options) {
  report::require_harmless(options.outputs, {options.files.begin(), options.files.end()});
  std::vector<report::ShardReport> parts;
  for (const std::string& file : options.files) {
    parts.push_back({file, parse_file(file, report::largest_report_bytes, report::parse_report)});
  }
  return report::publish(report::merge(parts), options.outputs);
}

}  // namespace

report::Action define_merge(CLI::App& command) {
  const auto options = std::make_shared<MergeOptions>();
  report::add_value(command, "reports", "", options->files, "The JSON report of each shard")
      ->required();
  report::add_output_flags(command, options->outputs);
  report::add_html_flag(command, options->outputs);
  command.footer(R"(Example:
  seq 4 | parallel pool-check --jobs 1 --shard {}/4 --json shard-{}.json
  pool-check merge shard-*.json --json all.json

The exit status is that of the whole run.)");
  return [options] { return merge_reports(*options); };
}

}  // namespace poolproof::cli
