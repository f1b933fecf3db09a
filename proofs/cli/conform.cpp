// pool-prove conform: does the code follow the table?
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <poolproof/checker/search.hpp>

#include "cli/commands.hpp"
#include "conformance/conformance.hpp"
#include "pool/scenario/files.hpp"
#include "support/table.hpp"

namespace poolproof::proofs {
namespace {

constexpr const char* conformance_name = "conformance";

struct ConformOptions : Request {
  std::vector<std::string> scenarios;
  Effort effort;
  double least_share = 0;  ///< Of the steps, in percent.
  bool unexercised = false;
};

/// The catalogue, and the busier scenarios beside it, which reach the table's rarer steps.
std::vector<std::string> default_scenarios() {
  return {scenario::catalog_folder().string(), shared_file("conformance").string()};
}

double percent(std::size_t part, std::size_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string rounded_down(double share) {
  return fmt::format("{:.1f}%", std::floor(share * 10) / 10);
}

/// Follows every scenario that the variant can play, up to the first mismatch.
report::Result follow_all(const Subject& subject, const scenario::Selection& selection,
                          const Effort& effort, const Budget& budget, Conformance& conformance) {
  report::Result result{.subject = conformance_name,
                        .variant = std::string(subject.name),
                        .without = subject.without};
  ProgressLine progress;
  for (const scenario::ScenarioFile& file : selection.files) {
    if (budget.spent()) break;
    const std::vector<NamedVariant> meant = scenario::variants_of(file.scenario);
    if (std::ranges::count(meant, subject.name, &NamedVariant::name) == 0) continue;
    progress.show(file.name + " on " + subject.label());
    std::optional<std::string> mismatch;
    try {
      mismatch = conformance.check(file.scenario, effort, budget);
    } catch (const checker::BadProgram& error) {
      throw BadInput(file.path.string() + ':' + error.what());
    }
    if (!mismatch) continue;
    result.verdict = report::Verdict::violated;
    result.status = report::Status::unexpected;
    result.violated = {conformance_name};
    result.note = "an execution of " + file.name + " is no path of the table";
    result.details = *mismatch;
    return result;
  }
  if (budget.spent()) {
    result.note = fmt::format("stopped by {}", Budget::cause());
  } else {
    result.verdict = report::Verdict::sampled;
    result.status = report::Status::expected;
  }
  return result;
}

std::string unexercised_steps(const Subject& subject, const Table& table, const StepSet& taken) {
  std::string text;
  for (std::size_t index = 0; index < table.steps.size(); ++index) {
    if (!taken[index]) text += "  " + table.describe(table.steps[index]) + '\n';
  }
  return text.empty() ? text : fmt::format("Not exercised in {}:\n{}\n", subject.label(), text);
}

report::Status run_conform(const ConformOptions& options) {
  const std::vector<Subject> subjects = subjects_of(options);
  const Budget budget(options.time_limit);
  const std::vector<std::string> arguments =
      options.scenarios.empty() ? default_scenarios() : options.scenarios;
  report::prepare(options.outputs, scenario::input_files(arguments));
  const scenario::Selection selection = scenario::load_all(arguments, budget);

  report::Report report{.program = "pool-prove", .subject = "property", .errors = selection.errors};
  std::vector<Row> rows{{"variant", "executions", "distinct", "steps", "exercised", "for certain"}};
  std::string preface;
  double least_exercised = 100;
  double least_certain = 100;
  for (const Subject& subject : subjects) {
    const double began = budget.seconds_used();
    const Table table(subject.variant);
    Conformance conformance(table, subject.variant);
    report::Result result = follow_all(subject, selection, options.effort, budget, conformance);
    if (conformance.executions() == 0 && result.verdict == report::Verdict::sampled) continue;

    const std::size_t steps = table.steps.size();
    const std::size_t exercised = conformance.coverage().possible.count();
    const std::size_t certain = conformance.coverage().certain.count();
    least_exercised = std::min(least_exercised, percent(exercised, steps));
    least_certain = std::min(least_certain, percent(certain, steps));
    result.executions = conformance.executions();
    result.seconds = budget.seconds_used() - began;
    result.extra = {{"distinct", conformance.distinct_executions()},
                    {"steps", std::uint64_t{steps}},
                    {"exercised", std::uint64_t{exercised}},
                    {"certain", std::uint64_t{certain}}};
    const bool falls_short = result.verdict == report::Verdict::sampled &&
                             percent(exercised, steps) < options.least_share;
    if (falls_short) {
      result.status = report::Status::unexpected;
      result.note = fmt::format("fewer than {}% of the steps were exercised", options.least_share);
    }
    if (falls_short || options.unexercised) {
      preface += unexercised_steps(subject, table, conformance.coverage().possible);
    }
    if (!result.details.empty()) {
      preface += fmt::format("{}: {}.\n{}\n", subject.label(), result.note, result.details);
    }
    rows.push_back({subject.label(), std::to_string(result.executions),
                    std::to_string(conformance.distinct_executions()), std::to_string(steps),
                    fmt::format("{} ({:.1f}%)", exercised, percent(exercised, steps)),
                    fmt::format("{} ({:.1f}%)", certain, percent(certain, steps))});
    report.results.push_back(std::move(result));
  }
  if (report.results.empty() && report.errors.empty()) {
    throw BadInput("there is no execution to follow on the chosen variants");
  }
  preface += text_table(rows) + '\n';
  if (!report.results.empty()) {
    preface += fmt::format(
        "In each variant at least {} of the steps were exercised, and {} for certain.\n\n",
        rounded_down(least_exercised), rounded_down(least_certain));
  }
  return report::publish(report, options.outputs, preface);
}

}  // namespace

report::Action define_conform(CLI::App& command) {
  const auto options = std::make_shared<ConformOptions>();
  const auto add_number = [&](const char* flag, std::uint64_t& number, const char* help) {
    const CLI::Range sensible(std::int64_t{0}, std::int64_t{1'000'000'000}, "");
    command.add_option(flag, number, help)->check(sensible)->capture_default_str();
  };
  add_subject_options(command, *options);
  report::add_value(command, "scenarios", "FILE|FOLDER|NAME", options->scenarios,
                    "The default is the catalogue and more");
  add_number("--searched", options->effort.searched,
             "For each scenario, how many of the exhaustive search's executions");
  add_number("--runs", options->effort.sampled, "And how many sampled ones");
  add_number("--seed", options->effort.seed, "Of the samples");
  report::add_value(command, "--least-share", "PERCENT", options->least_share,
                    "Fail if fewer steps are exercised")
      ->check(CLI::Range(0.0, 100.0, ""));
  command.add_flag("--unexercised", options->unexercised, "List the steps that nothing took");
  report::add_common_flags(command, *options);
  return [options] { return run_conform(*options); };
}

}  // namespace poolproof::proofs
