#include "fuzz/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pool/findings/match.hpp"
#include "pool/scenario/format.hpp"
#include "report/output.hpp"
#include "report/trace_file.hpp"
#include "support/table.hpp"

namespace poolproof::fuzz {
namespace {

report::TraceFile trace_file_of(const Finding& finding, const Tally& tally) {
  return {.name = std::filesystem::path(finding.scenario_path).stem().string(),
          .scenario = scenario::to_toml(finding.witness.scenario),
          .variant = std::string(tally.variant.name),
          .without = tally.variant.without,
          .trace = finding.witness.trace,
          .engine = tally.engine.name()};
}

report::Result result_of(const Finding& finding, const Tally& tally, report::Result result) {
  const auto& [scenario, trace] = finding.witness;
  const std::vector<const scenario::Step*> steps = scenario::steps_of(scenario);
  const auto tasks = std::ranges::count_if(steps, scenario::gives_task, &scenario::Step::verb);
  const report::TraceFile file = trace_file_of(finding, tally);
  result.verdict = report::Verdict::violated;
  result.status = finding.known ? report::Status::expected : report::Status::unexpected;
  result.violated = {trace.property};
  result.traces = {finding.trace_path};
  result.note =
      fmt::format("{}{}: {}", counted(steps.size(), "step"),
                  finding.shrunk ? "" : ", not fully shrunk", printable(finding.scenario_path));
  result.details =
      fmt::format("{}\n{}  Scenario: {}\n  Trace: {}\n\n", file.scenario,
                  report::counterexample(file, report::Steps::eventful, report::terminal_width()),
                  printable(finding.scenario_path), printable(finding.trace_path));
  result.extra["findings"] = findings::ids_matched({&trace, 1}, tally.variant.variant);
  result.extra.insert({{"known", finding.known},
                       {"saved", finding.scenario_path},
                       {"shrunk", finding.shrunk},
                       {"tasks", std::int64_t{tasks}},
                       {"preemptions", std::int64_t{trace.preemptions}},
                       {"found_in_trial", finding.trial},
                       {"found_after_cpu_seconds", finding.cpu_seconds}});
  return result;
}

}  // namespace

bool Tally::has_found(std::string_view property) const {
  return std::ranges::count(findings, property, &Finding::property) > 0;
}

bool Tally::wants(const Witness& witness) const {
  return std::ranges::all_of(findings, [&](const Finding& finding) {
    return finding.property() != witness.trace.property ||
           (finding.known && !finding.settled && weight_of(witness) < weight_of(finding.witness));
  });
}

std::string packed(const Witness& witness) {
  return report::to_json(
      report::TraceFile{.scenario = scenario::to_toml(witness.scenario), .trace = witness.trace});
}

Witness unpacked(const std::string& text) {
  report::TraceFile file = report::parse_trace(text);
  return {scenario::parse(file.scenario), std::move(file.trace)};
}

std::filesystem::path scenario_path(const Tally& tally, std::string_view label,
                                    const std::filesystem::path& folder) {
  std::string stem =
      tally.subject + '-' + report::variant_stem(tally.variant.name, tally.variant.without);
  std::ranges::replace(stem, '/', '_');  // Files that share a stem are named by their paths.
  return folder / fmt::format("{}-{}.toml", stem, label);
}

void save(Finding& finding, const Tally& tally, const std::filesystem::path& folder) {
  const std::filesystem::path path = scenario_path(tally, finding.property(), folder);
  write_file(path, scenario::to_toml(finding.witness.scenario));
  finding.scenario_path = path;
  finding.trace_path = report::save_trace(trace_file_of(finding, tally), folder);
}

void add_results(const Tally& tally, report::Result clean, report::Report& report) {
  clean.subject = tally.subject;
  clean.variant = tally.variant.name;
  clean.without = tally.variant.without;
  clean.executions = tally.executions;
  clean.seconds = tally.seconds;
  clean.coverage += tally.engine.caveat();
  report::add_search_fields(clean, tally.engine.name(), tally.engine.model_name(), tally.states);
  if (!tally.trouble.empty()) {
    clean.verdict = report::Verdict::inconclusive;
    clean.note = tally.trouble;
  }
  for (const Finding& finding : tally.findings) {
    report.results.push_back(result_of(finding, tally, clean));
    clean.executions = 0;  // So that the results add up to the whole run.
    clean.seconds = 0;
    clean.extra["states"] = std::uint64_t{0};
  }
  const bool undecided = clean.verdict == report::Verdict::inconclusive;
  clean.status = undecided ? report::Status::undecided : report::Status::expected;
  if (undecided || tally.findings.empty()) report.results.push_back(std::move(clean));
}

std::string surprises(const report::Report& report) {
  int left = 3;
  std::string text;
  for (const report::Result& result : report.results) {
    if (result.status == report::Status::unexpected && left-- > 0) text += result.details;
  }
  return text;
}

}  // namespace poolproof::fuzz
