// pool-check summary
#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "report/formats.hpp"
#include "report/overview.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

report::Status summarise(const std::vector<std::string>& files, const report::Outputs& outputs) {
  report::require_harmless(outputs, {files.begin(), files.end()});
  std::vector<report::Report> reports;
  report::Report whole;
  for (const std::string& file : files) {
    const report::Report& part =
        reports.emplace_back(parse_file(file, report::largest_report_bytes, report::parse_report));
    if (part.build.sources != reports.front().build.sources) {
      throw BadInput(fmt::format("{} and {} come from different builds", files.front(), file));
    }
    for (const std::string& error : part.errors) whole.add_error(error);
    // A planted fault is there to be caught, and the overview says whether it was.
    for (const report::Result& result : part.results) {
      if (!result.extra.contains("planted")) whole.results.push_back(result);
    }
  }
  if (!outputs.html.empty()) report::write_site(reports, outputs.html);
  const report::Status status = report::status_of(whole);
  std::cout << report::overview(reports, report::terminal_width()) << '\n'
            << fmt::format("{}: {}. For your own pools, try `pool-check advise`.\n",
                           report::conclusion_of(status), counted(whole.results.size(), "result"));
  return status;
}

}  // namespace

report::Action define_summary(CLI::App& command) {
  const auto files = std::make_shared<std::vector<std::string>>();
  report::add_value(command, "reports", "", *files, "JSON reports of `check` and of pool-prove")
      ->required();
  const auto outputs = std::make_shared<report::Outputs>();
  report::add_html_flag(command, *outputs);
  command.footer(R"(Example:
  pool-check --json catalog.json; pool-prove --json theorems.json
  pool-check summary catalog.json theorems.json

The exit status is the worst of the reports'.)");
  return [files, outputs] { return summarise(*files, *outputs); };
}

}  // namespace poolproof::cli
