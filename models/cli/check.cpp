// pool-check check
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/search_case.hpp"
#include "pool/scenario/format.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

constexpr const char* check_examples = R"(Examples:
  pool-check check                           The whole catalogue, on every variant
  pool-check check scenarios/ --junit r.xml  Every *.toml under a folder, for CI
  pool-check check bug-65454 --bound none    With no bound on preemptions
  pool-check check bug-65454 --engine relacy On stock Relacy
  pool-check check --without recheck         What fails without one repair
  pool-check check --shard 1/4 --json 1.json A quarter of the work)";

/// Relacy remembers no state, so with no bound it would not end.
constexpr int relacys_bound_for_none = 2;

struct CheckOptions : Request {
  relacy::Engine engine;
  std::optional<std::optional<int>> bound;
  checker::SearchOptions search;
  int jobs = 1;
  std::optional<report::Shard> shard;
  std::string out;
  bool all_steps = false;
};

class CheckRun {
 public:
  explicit CheckRun(const CheckOptions& options) : options_(options), budget_(options.time_limit) {}

  report::Status run() {
    require_options_of_engine();
    take_share(options_.cases(budget_, report_));
    report::prepare(options_.outputs, scenario::input_files(options_.files), possible_traces());
    const auto failed = [&](std::size_t index, const std::string& how) {
      return failed_case(cases_[index], options_.engine, bound_of(cases_[index]),
                         "the search " + how);
    };
    report::gather({.count = cases_.size(),
                    .at_once = options_.jobs,
                    .unit = "execution",
                    .run = std::bind_front(&CheckRun::search_one, this),
                    .failed = failed},
                   budget_, report_);
    return report::publish(report_, options_.outputs, counterexamples());
  }

 private:
  void require_options_of_engine() const {
    const std::set<std::string>& disabled = options_.search.disabled;
    if (options_.engine.is_relacy() && !disabled.empty()) {
      throw BadInput(
          fmt::format("--no-{}: Relacy has no reduction to switch off", *disabled.begin()));
    }
    if (!options_.engine.is_relacy() && options_.engine.plant != relacy::Plant::none) {
      throw BadInput("--plant needs --engine relacy");
    }
  }

  [[nodiscard]] std::optional<int> bound_of(const Case& item) const {
    std::optional<int> own = item.file.scenario.bound;
    if (!own && options_.engine.is_relacy()) own = relacys_bound_for_none;
    return options_.bound.value_or(own);
  }

  void take_share(std::vector<Case> cases) {
    report_.shard = options_.shard;
    if (!report_.shard) {
      cases_ = std::move(cases);
      return;
    }
    std::string work =
        fmt::format("{}{}\n", options_.search.stop_at_first, options_.engine.caveat());
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Case& item = cases[i];
      work += fmt::format("{} {} {}\n{}", item.file.name, bound_of(item).value_or(-1),
                          report::variant_label(item.variant.name, item.variant.without),
                          scenario::to_toml(item.file.scenario));
      if (report::owns(*report_.shard, i)) cases_.push_back(item);
    }
    report_.shard->plan = report::plan_digest(work);
  }

  [[nodiscard]] Paths possible_traces() const {
    const std::vector<std::string_view> properties = report::trace_properties();
    Paths paths;
    for (const Case& item : cases_) {
      for (const std::string_view property : properties) {
        paths.push_back(report::trace_path(options_.out, item.file.name, item.variant.name,
                                           item.variant.without, property));
      }
    }
    return paths;
  }

  /// Runs in a child process.
  report::Report search_one(std::size_t index, WorkCounter& executions) const {
    const auto searches = static_cast<int>(cases_.size());
    const int spare = static_cast<int>(index) < options_.jobs % searches ? 1 : 0;
    checker::SearchOptions search = options_.search;
    search.bound = bound_of(cases_[index]);
    search.jobs = std::max(1, options_.jobs / searches + spare);
    search.limits.seconds = budget_.seconds_left();
    search.limits.on_progress = [&](const checker::Progress& progress) {
      executions = progress.executions;
      return !interrupted();
    };
    const auto steps = options_.all_steps ? report::Steps::all : report::Steps::eventful;
    report::Report part =
        search_case(cases_[index], options_.engine, search, {options_.out, steps});
    executions = part.results.front().executions;
    return part;
  }

  /// All of one scenario's. Of many scenarios', the first few that were not expected.
  [[nodiscard]] std::string counterexamples() const {
    constexpr int most_shown = 3;
    const auto& results = report_.results;
    const bool one_scenario = !results.empty() && results.front().subject == results.back().subject;
    std::string text;
    int shown = 0;
    std::size_t others = 0;
    for (const report::Result& result : results) {
      if (result.details.empty()) continue;
      if (one_scenario || (result.status == report::Status::unexpected && shown++ < most_shown)) {
        text += result.details;
      } else {
        others += result.traces.size();
      }
    }
    if (others == 0) return text;
    return text + fmt::format("Wrote {} to {}, for `pool-check replay`.\n\n",
                              counted(others, text.empty() ? "trace" : "more trace"),
                              printable(options_.out));
  }

  const CheckOptions& options_;
  Budget budget_;
  std::vector<Case> cases_;
  report::Report report_{.program = "pool-check"};
};

}  // namespace

report::Action define_check(CLI::App& command) {
  const auto options = std::make_shared<CheckOptions>();
  checker::SearchOptions& search = options->search;
  add_request_options(command, *options);
  add_bound_option(command, options->bound, "Preemptions, in place of the file's own bound");
  add_engine_option(command, options->engine);
  report::add_value(command, "--plant", "cas-as-store",
                    report::choice(options->engine.plant, "fault", relacy::plant_names),
                    "On Relacy, make each CAS of ctl a plain store");
  command.add_flag("--stop-at-first", search.stop_at_first,
                   "End each search at its first violation");
  command.add_flag("--all-steps", options->all_steps, "Show setup and uneventful steps too");
  add_out_and_jobs(command, options->out, options->jobs);
  add_memory_option(command, search.limits.memory_bytes);
  add_shard_option(command, options->shard);
  report::add_common_flags(command, *options);
  report::add_html_flag(command, options->outputs);
  add_reduction_flags(command,
                      [&search](const std::string& name) { search.disabled.insert(name); });
  command.footer(check_examples);
  return [options] { return CheckRun(*options).run(); };
}

}  // namespace poolproof::cli
