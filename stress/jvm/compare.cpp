#include "jvm/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <poolproof/checker/search.hpp>

#include "jvm/snapshot.hpp"
#include "jvm/suspects.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"
#include "report/output.hpp"
#include "support/table.hpp"

namespace poolproof::jvm {
namespace {

using report::Result;
using scenario::Scenario;

// The budget is looked at between batches.
constexpr int races_per_batch = 100;

constexpr const char* generated = "generated";

std::filesystem::path script_path(const Settings& settings, std::string name,
                                  std::string_view variant) {
  std::ranges::replace(name, '/', '_');  // Files that share a stem are named by their paths.
  return settings.out / fmt::format("{}.{}.toml", name, variant);
}

class Comparer {
 public:
  Comparer(const Settings& settings, const Budget& budget)
      : settings_(settings), budget_(budget), upstream_(settings.tomcat_classpath) {}

  void add_scripts(const NamedVariant& named) {
    add(generated, named, [&] {
      Result result = step_through(generated, named, settings_.scripts, [&](std::uint32_t number) {
        return script_for(named.variant, settings_.seed, number);
      });
      result.extra["seed"] = std::uint64_t{settings_.seed};
      return result;
    });
  }

  void add_file(const scenario::ScenarioFile& file, const NamedVariant& named) {
    const Scenario& scenario = file.scenario;
    if (scenario::lacks(named.variant, scenario)) return;
    if (const auto departure = upstream_lacks(named.variant, scenario)) {
      left_out_[*departure].insert(file.name);
    } else if (scenario.threads.empty()) {
      add(file.name, named,
          [&] { return step_through(file.name, named, 1, [&](auto) { return scenario; }); });
    } else if (settings_.races > 0) {
      try {
        add(file.name, named, [&] { return race(scenario, named.variant); });
      } catch (const checker::BadProgram& flaw) {
        findings_.report.errors.push_back(file.path.string() + ':' + flaw.what());
      }
    }
  }

  Findings conclude() {
    std::string& text = findings_.text;
    report::Report& report = findings_.report;
    for (const auto& [departure, names] : left_out_) {
      text += fmt::format("Not compared ({}): {}\n", departure, fmt::join(names, ", "));
      report.extra[fmt::format("not_compared.{}", departure)] =
          std::vector(names.begin(), names.end());
    }
    for (const auto& [departure, plays] : upstream_.departures()) {
      text += fmt::format("Bridged by the driver ({}): {}\n", departure,
                          counted(static_cast<std::uint64_t>(plays), "time"));
      report.extra["bridged." + departure] = std::int64_t{plays};
    }
    const auto& versions = upstream_.versions();
    text += fmt::format("JDK {}, Tomcat {}\n\n", versions.at("jdk"), versions.at("tomcat"));
    report.build.tools.insert(versions.begin(), versions.end());
    if (report.results.empty() && report.errors.empty()) {
      report.errors.emplace_back("there is nothing to compare");
    }
    return std::move(findings_);
  }

 private:
  void add(const std::string& subject, const NamedVariant& named, auto run) {
    progress_.show(fmt::format("{} on {}", subject, named.name));
    const double start = budget_.seconds_used();
    Result result = budget_.spent() ? unfinished() : run();
    result.subject = subject;
    result.variant = named.name;
    result.seconds = budget_.seconds_used() - start;
    if (!result.details.empty()) {
      findings_.text += fmt::format("{} on {}: {}\n", subject, named.name, result.details);
    }
    findings_.report.results.push_back(std::move(result));
  }

  static Result unfinished() { return {.note = fmt::format("stopped by {}", Budget::cause())}; }

  /// Stops at the first script that is not followed to its end.
  Result step_through(const std::string& stem, const NamedVariant& named, std::uint32_t count,
                      auto script_of) {
    Result result{.verdict = report::Verdict::sampled, .status = report::Status::expected};
    std::uint32_t agreed = 0;
    std::uint64_t rests = 0;
    std::uint64_t searched = 0;
    for (; agreed < count; ++agreed) {
      progress_.show(fmt::format("{} on {}: {} of {}", stem, named.name, agreed, count));
      Scenario script = script_of(agreed);
      const Comparison comparison = judge_script(script, named.variant, upstream_, budget_);
      if (!comparison.agrees()) {
        result = explain(stem, named, script, comparison);
        break;
      }
      if (budget_.spent()) {
        result = unfinished();
        break;
      }
      rests += rest_count(scenario::Plan(script));
      searched += comparison.agreement == Agreement::searched ? 1 : 0;
    }
    result.executions = agreed;
    result.coverage = counted(rests, "rest");
    if (count > 1) result.coverage += " in " + counted(agreed, "script");
    result.extra = {{"rests", rests}, {"searched", searched}};
    return result;
  }

  Result explain(const std::string& stem, const NamedVariant& named, Scenario script,
                 const Comparison& comparison) {
    Result result{.note = "stopped by a limit of the search"};
    if (comparison.agreement == Agreement::differs) {
      result = {.verdict = report::Verdict::violated,
                .status = report::Status::unexpected,
                .violated = {"step-by-step"}};
    } else if (budget_.spent()) {
      return unfinished();
    }
    script.variants = {std::string(named.name)};
    script.description.clear();
    script.expect.clear();
    result.details = "no schedule of ours was found to match this script.\n\n" + to_toml(script);
    if (const scenario::Plan plan(script); !comparison.ours.empty()) {
      result.details += fmt::format("\nAfter {}:\n\n{}", cause_of_rest(plan, comparison.rest),
                                    side_by_side(plan, comparison.upstream, comparison.ours));
    }
    if (!settings_.out.empty()) {
      const auto path = script_path(settings_, stem, named.name);
      write_file(path, to_toml(script));
      result.traces = {path};
    }
    return result;
  }

  Result race(const Scenario& scenario, Variant variant) {
    std::set<std::string> seen;
    for (int left = settings_.races; left > 0; left -= races_per_batch) {
      if (budget_.spent()) return unfinished();
      const auto outcomes = upstream_.outcomes(scenario, variant, std::min(left, races_per_batch));
      seen.insert(outcomes.begin(), outcomes.end());
    }
    Result result = judge_outcomes(scenario, variant, seen, budget_);
    result.executions = static_cast<std::uint64_t>(settings_.races);
    return result;
  }

  const Settings& settings_;
  const Budget& budget_;
  Upstream upstream_;
  ProgressLine progress_;
  Findings findings_{{.program = "pool-stress"}};
  std::map<std::string_view, std::set<std::string>> left_out_;  ///< Scenarios, by departure.
};

}  // namespace

Paths possible_scripts(const Settings& settings, const std::vector<scenario::ScenarioFile>& files) {
  Paths paths;
  if (settings.out.empty()) return paths;
  for (const std::string& variant : std::set(settings.variants.begin(), settings.variants.end())) {
    if (settings.scripts > 0) paths.push_back(script_path(settings, generated, variant));
    for (const scenario::ScenarioFile& file : files) {
      if (file.scenario.threads.empty()) paths.push_back(script_path(settings, file.name, variant));
    }
  }
  return paths;
}

Findings compare(const Settings& settings, const std::vector<scenario::ScenarioFile>& files,
                 const Budget& budget) {
  const std::vector<scenario::Tuned> variants = scenario::tune(settings.variants);
  Comparer comparer(settings, budget);
  for (const NamedVariant& named : variants) {
    if (settings.scripts > 0) comparer.add_scripts(named);
  }
  for (const scenario::ScenarioFile& file : files) {
    for (const NamedVariant& named : variants) comparer.add_file(file, named);
  }
  return comparer.conclude();
}

}  // namespace poolproof::jvm
