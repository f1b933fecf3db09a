// pool-check replay
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "cli/plan.hpp"
#include "harness/pool_program.hpp"
#include "report/jobs.hpp"
#include "report/page.hpp"
#include "report/table.hpp"
#include "report/trace_file.hpp"
#include "scenario/format.hpp"
#include "scenario/validate.hpp"

namespace poolproof::cli {
namespace {

struct ReplayOptions {
  std::string file;
  std::string html;
  bool all_steps = false;
};

report::TraceFile load_trace(const std::string& path) {
  const std::string text = scenario::read_file(path, report::largest_trace_bytes);
  try {
    return report::parse_trace(text);
  } catch (const scenario::BadInput& error) {
    throw scenario::BadInput(path + ": " + error.what());
  }
}

/// Where the two part, or nothing. An event that has only moved in the source is the same event.
std::string departure(const checker::Trace& stored, const checker::Trace& fresh) {
  const auto story = [](const checker::Event& event) { return event.thread + ' ' + event.text; };
  const auto [was, is] = std::ranges::mismatch(stored.events, fresh.events, {}, story, story);
  if (was == stored.events.end() && is == fresh.events.end()) {
    return stored.message == fresh.message ? "" : "it now ends otherwise: " + fresh.message;
  }
  return fmt::format(
      "step {} {}", was - stored.events.begin() + 1,
      is == fresh.events.end() ? "no longer happens" : "is now " + scenario::quote(story(*is)));
}

/// Runs in a child process, and returns why the trace no longer repeats, or nothing.
std::string run_again(const report::TraceFile& file) {
  try {
    const scenario::Scenario scenario = scenario::parse(file.scenario, "its scenario");
    const Tuned tuned = tune(file.variant, file.without);
    if (const auto lack = scenario::lacks(tuned.variant, scenario)) {
      return fmt::format("its variant {}", *lack);
    }
    if (file.trace.property.empty()) return "it names no property";
    const checker::Program program = harness::pool_program(scenario, tuned.variant);
    return departure(file.trace, checker::replay(program, file.trace.choices, file.trace.property));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

report::Status replay_trace(const ReplayOptions& options) {
  const report::TraceFile file = load_trace(options.file);
  std::string obstacle;
  report::run_jobs({.count = 1,
                    .run = [&](std::size_t, report::WorkCounter&) { return run_again(file); },
                    .on_end =
                        [&](std::size_t, const report::JobEnd& end) {
                          obstacle = end.output.value_or("the replay " + end.failure);
                        },
                    .grace_seconds = 0},
                   report::Budget());
  if (report::interrupted()) return report::Status::undecided;

  const std::string outcome =
      obstacle.empty()
          ? "Replayed: this build takes the same steps, and violates the same property."
          : fmt::format(
                "This trace can no longer be run: {}. These are the steps that commit {} stored.",
                obstacle, file.build.commit);
  const std::size_t width = report::terminal_width();
  if (options.html.empty()) {
    const auto steps = options.all_steps ? report::Steps::all : report::Steps::eventful;
    std::cout << report::counterexample(file, steps, width) << std::endl;
  } else {
    report::write_file(options.html, report::to_html(file, outcome));
    std::cout << "Wrote " << scenario::printable(options.html) << std::endl;
  }
  (obstacle.empty() ? std::cout : std::cerr) << report::wrapped(outcome, width);
  return obstacle.empty() ? report::Status::expected : report::Status::bad_input;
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
