// pool-check fuzz
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <random>

#include "cli/commands.hpp"
#include "cli/options.hpp"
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

struct FuzzOptions : Request {
  fuzz::Campaign campaign;
  relacy::Engine engine;
  std::uint64_t seed = std::random_device()();
  std::optional<std::uint64_t> runs;
  std::optional<checker::Scheduler> scheduler;

  [[nodiscard]] bool invents() const { return files.empty(); }
};

class FuzzRun {
 public:
  explicit FuzzRun(const FuzzOptions& options)
      : options_(options),
        budget_(options.invents() && !options.runs ? options.time_limit.value_or(usual_fuzz_seconds)
                                                   : options.time_limit) {}

  report::Status run() {
    if (options_.engine.is_relacy() && options_.scheduler == checker::Scheduler::pct) {
      throw BadInput("Relacy has no PCT scheduler; leave out --scheduler, or give `random`");
    }
    constexpr const auto& properties = scenario::property::all;
    for (std::string& word : campaign_.until)
      word = properties.at(pick("property", word, properties));
    std::string repeat = fmt::format("--seed {}", options_.seed);
    if (options_.engine.is_relacy()) repeat += " --engine relacy";
    if (options_.invents()) {
      invent();
      repeat += fmt::format(" --runs {}", std::max<std::uint64_t>(trials_, 1));
    } else {
      sample_files();
    }
    for (const fuzz::Tally& tally : campaign_.tallies) {
      fuzz::add_results(tally, clean_result(tally), report_);
    }
    report_.extra = {{"seed", options_.seed}, {"trials", trials_}};
    return report::publish(report_, options_.outputs,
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

  void run_trials(std::uint64_t count, const std::function<fuzz::Trial(std::uint64_t)>& source) {
    const Paths inputs = scenario::input_files(options_.files);
    report::prepare(options_.outputs, inputs, fuzz::possible_files(campaign_));
    std::cerr << fmt::format("Fuzzing with seed {}.\n", options_.seed);
    trials_ = fuzz::run_trials(campaign_, count, source, budget_, report_);
  }

  void invent() {
    const std::string subject = "invented";
    const std::vector<scenario::Tuned> variants = options_.tuned();
    for (const auto& variant : variants) {
      campaign_.tallies.push_back({subject, variant, options_.engine});
    }
    run_trials(options_.runs.value_or(most_runs), [&](std::uint64_t run) {
      fuzz::Effort effort = sampling(executions_for(run) / 8, run);
      effort.search = fuzz::short_search(3, executions_for(run));
      return fuzz::Trial{subject, fuzz::invent(options_.seed, run), variants, effort};
    });
  }

  /// The files take turns, so that a time limit is shared among them.
  void sample_files() {
    const std::vector<scenario::Case> cases = options_.cases(budget_, report_);
    for (const auto& [file, variant] : cases) {
      campaign_.tallies.push_back({file.name, variant, options_.engine});
    }
    const std::uint64_t schedules =
        options_.runs.value_or(options_.time_limit ? most_runs : usual_schedules_per_file);
    const std::uint64_t turns = (schedules + schedules_per_trial - 1) / schedules_per_trial;
    run_trials(turns * cases.size(), [&](std::uint64_t number) {
      const auto& [file, variant] = cases[number % cases.size()];
      const std::uint64_t turn = number / cases.size();
      const std::uint64_t left = schedules - turn * schedules_per_trial;
      const fuzz::Effort effort = sampling(std::min(left, schedules_per_trial), turn);
      return fuzz::Trial{file.name, file.scenario, {variant}, effort, file.path.string()};
    });
  }

  [[nodiscard]] report::Result clean_result(const fuzz::Tally& tally) const {
    report::Result result{.verdict = report::Verdict::sampled,
                          .coverage = options_.invents() ? counted(trials_, "scenario")
                                                         : counted(tally.executions, "schedule"),
                          .extra = {{"seed", options_.seed}, {"trials", tally.trials}}};
    if (interrupted() || tally.executions == 0) {
      result.verdict = report::Verdict::inconclusive;
      result.note = interrupted() ? "stopped by an interrupt" : "no schedule was run";
    }
    return result;
  }

  const FuzzOptions& options_;
  Budget budget_;
  fuzz::Campaign campaign_ = options_.campaign;
  std::uint64_t trials_ = 0;
  report::Report report_{.program = "pool-check"};
};

}  // namespace

report::Action define_fuzz(CLI::App& command) {
  const auto options = std::make_shared<FuzzOptions>();
  const auto set_scheduler = [options](const std::string& word) {
    constexpr std::array<std::string_view, 2> names{"pct", "random"};
    options->scheduler = static_cast<checker::Scheduler>(pick("scheduler", word, names));
  };
  add_engine_option(command, options->engine);
  report::add_seed_option(command, options->seed);
  report::add_value(command, "--runs", "N", options->runs,
                    "Scenarios to invent, or schedules of each file")
      ->check(report::within(std::uint64_t{1}, most_runs));
  report::add_value(command, "--scheduler", "pct|random", set_scheduler,
                    "How to sample schedules (default: half each way)");
  report::add_list(command, "--until", "PROPERTY", options->campaign.until,
                   "End once every variant has violated this");
  add_campaign_flags(command, *options, options->campaign);
  command.footer(fuzz_examples);
  return [options] { return FuzzRun(*options).run(); };
}

}  // namespace poolproof::cli
