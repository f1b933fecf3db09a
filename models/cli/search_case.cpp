#include "cli/search_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "pool/findings/match.hpp"
#include "pool/scenario/property.hpp"
#include "report/expectation.hpp"
#include "report/output.hpp"

namespace poolproof::cli {
namespace {

report::Expectation expectation_of(const Case& item) {
  const scenario::Scenario& scenario = item.file.scenario;
  return {expected_of(item.variant, scenario.expect), scenario.bound, item.variant.hardened};
}

report::Result named_after(const Case& item, relacy::Engine engine, std::uint64_t states,
                           report::Result result) {
  result.subject = item.file.name;
  result.variant = item.variant.name;
  result.without = item.variant.without;
  result.coverage += engine.caveat();
  report::add_search_fields(result, engine.name(), engine.model_name(), states);
  if (engine.plant != relacy::Plant::none) result.extra["planted"] = engine.plant_name();
  result.extra["clients"] = std::uint64_t{item.file.scenario.threads.size()};
  return result;
}

/// Even a faithful variant fails the future of a task that it drops, and upstream does not. So its
/// `futures-resolve` says nothing of upstream's, once an execution has dropped one.
void note_departure(const std::set<std::string>& dropped, report::Result& result) {
  if (dropped.empty()) return;
  result.extra["futures_hanging_in_java"] = std::vector(dropped.begin(), dropped.end());
  if (!result.note.empty()) result.note += "; ";
  result.note += fmt::format("the port departs on {}: Java's future of `{}` would hang",
                             scenario::property::futures_resolve, fmt::join(dropped, "`, `"));
}

/// Adds a file for each violation to the result, and its counterexample to the details.
void add_traces(const Case& item, relacy::Engine engine,
                const std::vector<checker::Trace>& violations, const TraceOutput& output,
                report::Report& report) {
  report::Result& result = report.results.front();
  const auto is_surprise = [&](const checker::Trace& trace) {
    return report::is_surprise(trace, expectation_of(item));
  };
  const bool any_surprise = std::ranges::any_of(violations, is_surprise);
  const checker::Trace* shown = nullptr;
  for (const checker::Trace& trace : violations) {
    const report::TraceFile file{.name = item.file.name,
                                 .scenario = item.file.text,
                                 .variant = std::string(item.variant.name),
                                 .without = item.variant.without,
                                 .trace = trace,
                                 .engine = engine.name(),
                                 .planted = engine.plant_name()};
    const std::size_t width = report::terminal_width();
    std::string text = shown != nullptr && shown->events == trace.events
                           ? "  After the same steps:\n" + report::conclusion(trace, width) +
                                 report::attribution(file, width)
                           : report::counterexample(file, output.steps, width);
    try {
      result.traces.push_back(report::save_trace(file, output.folder).string());
      text += fmt::format("  Trace: {}\n", printable(result.traces.back()));
    } catch (const BadInput& error) {
      report.add_unsaved(error);
    }
    if (any_surprise && !is_surprise(trace)) continue;
    result.details += text + '\n';
    shown = &trace;
  }
}

}  // namespace

report::Result failed_case(const Case& item, relacy::Engine engine, std::optional<int> bound,
                           const std::string& note) {
  return named_after(item, engine, 0,
                     {.bound = bound, .coverage = report::bound_text(bound), .note = note});
}

report::Report search_case(const Case& item, relacy::Engine engine,
                           const checker::SearchOptions& options, const TraceOutput& output) {
  checker::SearchResult search;
  try {
    search = engine.explore(engine.program(item.file.scenario, item.variant.variant,
                                           harness::Outcomes::dropped_futures),
                            options);
  } catch (const checker::BadProgram& error) {
    return {.results = {failed_case(item, engine, options.bound, "the setup cannot be played")},
            .errors = {fmt::format("{}:{}", item.file.path.string(), error.what())}};
  }
  if (!search.limit.empty() && interrupted()) search.limit = Budget::cause();
  std::ranges::sort(search.violations, {}, [](const checker::Trace& trace) {
    return std::ranges::find(scenario::property::all, trace.property);
  });
  report::Report report{
      .results = {named_after(item, engine, search.states,
                              report::judge(search, options.bound, expectation_of(item)))}};
  if (engine.plant == relacy::Plant::none) {
    report.results.front().extra["findings"] =
        findings::ids_matched(search.violations, item.variant.variant);
  }
  if (!item.variant.hardened) note_departure(search.outcomes, report.results.front());
  add_traces(item, engine, search.violations, output, report);
  return report;
}

}  // namespace poolproof::cli
