// pool-check replay
#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "cli/rerun.hpp"
#include "pool/scenario/files.hpp"
#include "report/page.hpp"
#include "report/trace_file.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

struct ReplayOptions {
  std::string file;
  std::string html;
  bool all_steps = false;
};

report::TraceFile load_trace(const std::string& path) {
  const std::string text = read_file(path, report::largest_trace_bytes);
  try {
    return report::parse_trace(text);
  } catch (const BadInput& error) {
    throw BadInput(path + ": " + error.what());
  }
}

report::Status replay_trace(const ReplayOptions& options) {
  Paths pages;
  if (!options.html.empty()) pages.emplace_back(options.html);
  require_distinct({options.file}, pages);
  const report::TraceFile file = load_trace(options.file);
  const auto [repeats, outcome] = rerun(file);
  if (interrupted()) return report::Status::undecided;

  const std::size_t width = report::terminal_width();
  if (options.html.empty()) {
    const auto steps = options.all_steps ? report::Steps::all : report::Steps::eventful;
    std::cout << report::counterexample(file, steps, width) << std::endl;
  } else {
    write_file(options.html, report::to_html(file, outcome));
    std::cout << "Wrote " << printable(options.html) << std::endl;
  }
  (repeats ? std::cout : std::cerr) << wrapped(outcome, width);
  return repeats ? report::Status::expected : report::Status::bad_input;
}

}  // namespace

report::Action define_replay(CLI::App& command) {
  const auto options = std::make_shared<ReplayOptions>();
  command.add_option("trace", options->file, "A *.trace.json file")->type_name("")->required();
  command.add_option("--html", options->html, "Write a page that steps through it")
      ->type_name("FILE");
  command.add_flag("--all-steps", options->all_steps, "Show setup and uneventful steps too");
  command.footer(R"(Examples:
  pool-check replay poolproof-traces/bug-65454.tomcat.no-stranding.trace.json
  pool-check replay TRACE --html page.html

The exit status is 0 if the trace repeats, and 2 if it can no longer be run.)");
  return [options] { return replay_trace(*options); };
}

}  // namespace poolproof::cli
