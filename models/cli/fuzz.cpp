// pool-check fuzz
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <random>

#include "cli/campaign_options.hpp"
#include "cli/commands.hpp"
#include "pool/invent/invent.hpp"
#include "pool/scenario/property.hpp"
#include "support/table.hpp"

namespace poolproof::cli {
namespace {

constexpr const char* fuzz_examples = R"(Examples:
  pool-check fuzz                            Invent scenarios for 30 seconds, on every variant
  pool-check fuzz --seed 7 --runs 200        The same 200 scenarios and schedules every time
  pool-check fuzz --variant jdk-hardened --time-limit 600
  pool-check fuzz mine.toml --scheduler pct  Sample 10,000 schedules of your own file
  pool-check fuzz --without admit --stop-at-first

Each finding is shrunk, and saved as a scenario file with its trace. It leaves the exit status 0 if
your file expects it or, in an invented scenario, if the catalogue expects it of a faithful variant.)";

constexpr double usual_fuzz_seconds = 30;
constexpr std::uint64_t usual_schedules_per_file = 10'000;
constexpr std::uint64_t schedules_per_trial = 2'000;
constexpr std::uint64_t most_runs = std::uint64_t{1} << 40U;

/// Most defects show early in the right scenario, so most scenarios get a glance. Every 4th gets
/// three times as long, every 16th nine times, and so on up to the 1,024th.
std::uint64_t executions_for(std::uint64_t run) {
  std::uint64_t executions = 300;
  for (std::uint64_t every = 4; every <= 1024 && (run + 1) % every == 0; every *= 4)
    executions *= 3;
  return executions;
}

struct FuzzOptions : CampaignFlags {
  std::uint64_t seed = std::random_device()();
  std::optional<std::uint64_t> runs;
  std::optional<checker::Scheduler> scheduler;

  [[nodiscard]] bool invents() const { return request.files.empty(); }
};

class FuzzRun {
 public:
  explicit FuzzRun(const FuzzOptions& options)
      : options_(options),
        budget_(options.invents() && !options.runs
                    ? options.common.time_limit.value_or(usual_fuzz_seconds)
                    : options.common.time_limit),
        campaign_(campaign_options(options), budget_) {}

  report::Status run() {
    report::prepare(options_.common.outputs, inputs_);
    std::cerr << fmt::format("Fuzzing with seed {}.\n", options_.seed);
    std::string repeat = fmt::format("--seed {}", options_.seed);
    if (options_.invents()) {
      invent();
      repeat += fmt::format(" --runs {}", std::max<std::uint64_t>(campaign_.trials_run(), 1));
    } else {
      sample_files();
    }
    for (const fuzz::Tally& tally : campaign_.tallies()) {
      fuzz::add_results(tally, clean_result(tally), report_);
    }
    std::ranges::copy(campaign_.errors(), std::back_inserter(report_.errors));
    report_.extra = {{"seed", options_.seed}, {"trials", campaign_.trials_run()}};
    return report::publish(report_, options_.common.outputs,
                           fmt::format("{}To repeat: {}\n\n", fuzz::surprises(report_), repeat));
  }

 private:
  [[nodiscard]] fuzz::Effort sampling(std::uint64_t schedules, std::uint64_t trial) const {
    constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;  // Near seeds must not share their trials'.
    std::uint64_t uniform = schedules / 2;
    if (options_.scheduler) uniform = options_.scheduler == checker::Scheduler::pct ? 0 : schedules;
    return {.pct_runs = schedules - uniform,
            .random_runs = uniform,
            .seed = options_.seed * odd + trial};
  }

  void invent() {
    const std::string subject = "invented";
    const std::vector<NamedVariant> variants = variants_asked(options_);
    for (const NamedVariant& variant : variants) campaign_.tally_of(subject, variant);
    report::require_harmless(options_.common.outputs, inputs_, campaign_.possible_files());
    campaign_.run(options_.runs.value_or(most_runs), [&](std::uint64_t run) {
      fuzz::Effort effort = sampling(executions_for(run) / 8, run);
      effort.search = fuzz::short_search(3, executions_for(run));
      return fuzz::Trial{subject, fuzz::invent(options_.seed, run), variants, effort};
    });
  }

  /// The files take turns, so that a time limit is shared among them.
  void sample_files() {
    const Plan plan = make_plan(options_.request, budget_);
    report_.errors = plan.errors;
    for (const Case& item : plan.cases) campaign_.tally_of(item.file.name, as_named(item.variant));
    report::require_harmless(options_.common.outputs, inputs_, campaign_.possible_files());
    const std::uint64_t schedules =
        options_.runs.value_or(options_.common.time_limit ? most_runs : usual_schedules_per_file);
    const std::uint64_t turns = (schedules + schedules_per_trial - 1) / schedules_per_trial;
    campaign_.run(turns * plan.cases.size(), [&](std::uint64_t number) {
      const Case& item = plan.cases[number % plan.cases.size()];
      const std::uint64_t turn = number / plan.cases.size();
      const std::uint64_t left = schedules - turn * schedules_per_trial;
      return fuzz::Trial{item.file.name,
                         item.file.scenario,
                         {as_named(item.variant)},
                         sampling(std::min(left, schedules_per_trial), turn),
                         item.file.path.string()};
    });
  }

  [[nodiscard]] report::Result clean_result(const fuzz::Tally& tally) const {
    report::Result result{.verdict = report::Verdict::sampled,
                          .coverage = options_.invents()
                                          ? counted(campaign_.trials_run(), "scenario")
                                          : counted(tally.executions, "schedule"),
                          .extra = {{"seed", options_.seed}, {"trials", tally.trials}}};
    if (interrupted() || tally.executions == 0) {
      result.verdict = report::Verdict::inconclusive;
      result.note = interrupted() ? "stopped by an interrupt" : "no schedule was run";
    }
    return result;
  }

  const FuzzOptions& options_;
  const Paths inputs_ = scenario::input_files(options_.request.files);
  Budget budget_;
  fuzz::Campaign campaign_;
  report::Report report_{.program = "pool-check"};
};

}  // namespace

report::Action define_fuzz(CLI::App& command) {
  const auto options = std::make_shared<FuzzOptions>();
  const auto set_scheduler = [options](const std::string& word) {
    constexpr std::array<std::string_view, 2> names{"pct", "random"};
    options->scheduler = static_cast<checker::Scheduler>(pick("scheduler", word, names));
  };
  const auto set_until = [options](const std::vector<std::string>& words) {
    constexpr const auto& all = scenario::property::all;
    for (const std::string& word : words) {
      options->campaign.until.emplace_back(all.at(pick("property", word, all)));
    }
  };
  report::add_seed_option(command, options->seed);
  command.add_option("--runs", options->runs, "Scenarios to invent, or schedules of each file")
      ->type_name("N")
      ->check(CLI::Range(std::uint64_t{1}, most_runs).description(""));
  command
      .add_option_function<std::string>("--scheduler", set_scheduler,
                                        "How to sample schedules (default: half each way)")
      ->type_name("pct|random");
  command
      .add_option_function<std::vector<std::string>>(
          "--until", set_until, "End once every variant has violated this; may be repeated")
      ->type_name("PROPERTY")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_campaign_flags(command, *options);
  command.footer(fuzz_examples);
  return [options] { return FuzzRun(*options).run(); };
}

}  // namespace poolproof::cli
