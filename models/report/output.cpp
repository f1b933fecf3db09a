#include "report/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "pool/scenario/files.hpp"
#include "report/formats.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace poolproof::report {
namespace {

constexpr std::string_view standard_output = "-";

void deliver(const std::string& name, std::string (*render)(const Report&), const Report& report) {
  if (name == standard_output) {
    std::cout << render(report);
  } else if (!name.empty()) {
    write_file(name, render(report));
  }
}

Paths files_of(const Outputs& outputs) {
  Paths files;
  for (const std::string& name : {outputs.json, outputs.junit, outputs.markdown}) {
    if (!name.empty() && name != standard_output) files.emplace_back(name);
  }
  if (outputs.html == standard_output) throw BadInput("--html needs a folder");
  if (!outputs.html.empty()) files.push_back(site_index(outputs.html));
  return files;
}

}  // namespace

bool standard_output_is_whole() {
  std::cout.flush();
  return !std::cout.fail() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
}

void require_harmless(const Outputs& outputs, const Paths& inputs, const Paths& saved) {
  Paths files = files_of(outputs);
  for (const std::filesystem::path& file : files) {
    // `pool-check --json mine.toml` is an easy slip, and would cost the user a scenario.
    if (scenario::has_scenario_extension(file)) {
      throw BadInput("a report cannot go to the scenario file " + quote(file.string()));
    }
  }
  files.insert(files.end(), saved.begin(), saved.end());
  require_distinct(inputs, files);
}

void prepare(const Outputs& outputs, const Paths& inputs, const Paths& saved) {
  require_harmless(outputs, inputs, saved);
  for (const std::filesystem::path& file : files_of(outputs)) {
    std::error_code ignored;
    // A pipe's reader would take this for the whole report.
    if (std::filesystem::is_fifo(file, ignored)) continue;
    write_file(file, "");
  }
}

Status publish(const Report& report, const Outputs& outputs, std::string_view preface) {
  const bool has_summary = !report.results.empty() || report.errors.empty();
  return publish_as(report, outputs, has_summary ? std::string(preface) + to_text(report) : "");
}

Status publish_as(const Report& report, const Outputs& outputs, std::string_view text) {
  deliver(outputs.json, to_json, report);
  deliver(outputs.junit, to_junit, report);
  deliver(outputs.markdown, to_markdown, report);
  if (!outputs.html.empty()) write_site({&report, 1}, outputs.html);
  const bool taken = outputs.json == standard_output || outputs.junit == standard_output ||
                     outputs.markdown == standard_output;
  (taken ? std::cerr : std::cout) << text << std::flush;
  for (const std::string& error : report.errors) std::cerr << printable(error) << '\n';
  return status_of(report);
}

std::size_t terminal_width() { return width_of_terminal(STDOUT_FILENO).value_or(page_width); }

void gather(const Gathering& work, const Budget& budget, Report& report) {
  ProgressLine progress;
  report.results.resize(work.count);
  const auto run = [&](std::size_t i, WorkCounter& done) { return to_json(work.run(i, done)); };
  const auto record = [&](std::size_t i, const JobEnd& end) {
    const Report part =
        end.output ? parse_report(*end.output) : Report{.results = {work.failed(i, end.failure)}};
    report.results[i] = part.results.at(0);
    for (const std::string& error : part.errors) report.add_error(error);
  };
  const auto show = [&](std::size_t ended, std::uint64_t done) {
    progress.show(fmt::format("{} of {} done, {}", ended, work.count, counted(done, work.unit)));
  };
  run_jobs({work.count, work.at_once, run, record, show, work.grace_seconds}, budget);
}

}  // namespace poolproof::report
