// pool-check replay
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/run_trace.hpp"
#include "pool/relacy/engine.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"
#include "report/trace_file.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

struct ReplayOptions {
  std::string file;
  std::string html;
  bool all_steps = false;
};

constexpr std::string_view replayed = "Replayed";

std::string story_of(const checker::Event& event) { return event.thread + ' ' + event.text; }

/// Where the two part, or nothing. An event that has only moved in the source is the same event.
std::string departure(const checker::Trace& stored, const checker::Trace& fresh) {
  const auto [was, is] = std::ranges::mismatch(stored.events, fresh.events, {}, story_of, story_of);
  if (was == stored.events.end() && is == fresh.events.end()) {
    return stored.message == fresh.message ? "" : "it now ends otherwise: " + fresh.message;
  }
  return fmt::format(
      "step {} {}", was - stored.events.begin() + 1,
      is == fresh.events.end() ? "no longer happens" : "is now " + quote(story_of(*is)));
}

/// Whether `fresh` has each eventful step of `stored` after its setup, in order, and its last step.
/// The other steps and the message may have been reworded.
bool retells(const checker::Trace& stored, const checker::Trace& fresh) {
  auto next = fresh.events.begin();
  for (const std::size_t index : report::eventful_steps(stored)) {
    if (!stored.events[index].eventful && index + 1 < stored.events.size()) continue;
    next = std::ranges::find(next, fresh.events.end(), story_of(stored.events[index]), story_of);
    if (next == fresh.events.end()) return false;
    ++next;
  }
  return true;
}

std::string cannot_be_run(const report::TraceFile& file, std::string_view obstacle) {
  return fmt::format(
      "This trace can no longer be run: {}{} These are the steps that commit {} stored.", obstacle,
      obstacle.ends_with('?') ? "" : ".", file.build.commit);
}

std::string search_again(const report::TraceFile& file, relacy::Engine engine,
                         const checker::Program& program, std::string_view obstacle) {
  constexpr double patience_seconds = 10;
  const checker::Trace& stored = file.trace;
  const int bound = std::clamp(stored.preemptions, 0, scenario::limit::bound);
  const checker::SearchResult search =
      engine.explore(program, {.bound = bound, .limits = {.seconds = patience_seconds}});
  const auto fresh =
      std::ranges::find(search.violations, stored.property, &checker::Trace::property);
  const bool found = fresh != search.violations.end();
  if (found && retells(stored, *fresh)) {
    return fmt::format(
        "{} by a search: this build takes the same eventful steps, and violates the same property. "
        "Its other steps have changed since commit {}, whose steps these are.",
        replayed, file.build.commit);
  }
  const std::string refusal = cannot_be_run(file, obstacle);
  if (found) return refusal + " This build violates the same property, by other steps.";
  if (!search.complete) return refusal;
  return fmt::format("{} In this build no schedule of up to {} violates that property.", refusal,
                     counted(bound, "preemption"));
}

std::string obstacle_to(const checker::Trace& trace, relacy::Engine engine,
                        const checker::Program& program) {
  try {
    return departure(trace, engine.replay(program, trace));
  } catch (const checker::Diverged& error) {
    return error.what();
  }
}

/// Runs in a child process. Throws if the trace gives no program to run.
std::string run_again(const report::TraceFile& file) {
  const scenario::Scenario scenario = scenario::parse(file.scenario, "its scenario");
  const scenario::Tuned tuned = scenario::tune({file.variant}, file.without).at(0);
  if (const auto lack = scenario::lacks(tuned.variant, scenario)) {
    return cannot_be_run(file, fmt::format("its variant {}", *lack));
  }
  if (file.trace.property.empty()) return cannot_be_run(file, "it names no property");
  const relacy::Engine engine{
      relacy::Engine::Kind(pick("engine", file.engine, relacy::engine_names)),
      relacy::Plant(pick("fault", file.planted, relacy::plant_names))};
  const checker::Program program = engine.program(scenario, tuned.variant);
  const std::string obstacle = obstacle_to(file.trace, engine, program);
  if (obstacle.empty()) {
    return fmt::format("{}: this build takes the same steps, and violates the same property.",
                       replayed);
  }
  if (file.build.sources == report::this_build().sources) return cannot_be_run(file, obstacle);
  return search_again(file, engine, program, obstacle);
}

/// Follows the trace's choices, in a child process. Those of another build may no longer fit the
/// code, so it then searches for a schedule with the trace's eventful steps. Answers in sentences.
std::string rerun(const report::TraceFile& file) {
  std::string outcome;
  const auto run = [&](std::size_t /*index*/, WorkCounter& /*work*/) {
    try {
      return run_again(file);
    } catch (const std::runtime_error& error) {
      return cannot_be_run(file, error.what());
    }
  };
  const auto on_end = [&](std::size_t /*index*/, const JobEnd& end) {
    outcome = end.output.value_or(cannot_be_run(file, "the replay " + end.failure));
  };
  run_jobs({.count = 1, .run = run, .on_end = on_end, .grace_seconds = 0}, Budget());
  return outcome;
}

/// The same for a trace of `run`.
std::string rerun_program(const report::TraceFile& file, const std::string& path) try {
  const std::string obstacle = departure(file.trace, replay_program(file, path));
  if (!obstacle.empty()) return cannot_be_run(file, obstacle);
  return fmt::format(
      "{}: the saved program takes the same steps, and violates the same property. To check a "
      "change to its sources, use `pool-check run`.",
      replayed);
} catch (const std::runtime_error& error) {
  return cannot_be_run(file, error.what());
}

report::Status replay_trace(const ReplayOptions& options) {
  Paths pages;
  if (!options.html.empty()) pages.emplace_back(options.html);
  require_distinct({options.file}, pages);
  const report::TraceFile file =
      parse_file(options.file, report::largest_trace_bytes, report::parse_trace);
  const std::string outcome = file.program ? rerun_program(file, options.file) : rerun(file);
  const bool repeats = outcome.starts_with(replayed);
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
  report::add_value(command, "trace", "", options->file, "A *.trace.json file")->required();
  report::add_value(command, "--html", "FILE", options->html, "Write a page that steps through it");
  command.add_flag("--all-steps", options->all_steps, "Show setup and uneventful steps too");
  command.footer(R"(Examples:
  pool-check replay poolproof-traces/bug-65454.tomcat.no-stranding.trace.json
  pool-check replay TRACE --html page.html

The exit status is 0 if the trace repeats, and 2 if it can no longer be run.)");
  return [options] { return replay_trace(*options); };
}

}  // namespace poolproof::cli
