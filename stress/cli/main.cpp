// The command line of pool-stress.
#include <unistd.h>

#include <array>
#include <memory>
#include <random>

#include "bench/bench.hpp"
#include "pool/scenario/files.hpp"
#include "report/command_line.hpp"
#include "soak/soak.hpp"

namespace poolproof::stress {
namespace {

report::Status run_soak(soak::Settings settings, const report::CommonOptions& common) {
  constexpr double usual_seconds = 10;
  constexpr std::uint64_t usual_rounds_per_file = 100;
  std::optional<double> seconds = common.time_limit;
  if (!seconds && !settings.tasks && !settings.rounds) {
    if (settings.files.empty()) seconds = usual_seconds;
    if (!settings.files.empty()) settings.rounds = usual_rounds_per_file;
  }
  report::prepare(common.outputs, scenario::input_files(settings.files));
  std::cerr << "Soaking with seed " << settings.seed << ".\n";
  const report::Report report = soak::run(settings, Budget(seconds));
  std::string details;
  for (const report::Result& result : report.results) {
    if (!result.details.empty()) details += result.details + '\n';
  }
  return report::publish(report, common.outputs, details);
}

report::Action define_soak(CLI::App& command) {
  const auto settings = std::make_shared<soak::Settings>();
  const auto common = std::make_shared<report::CommonOptions>();
  const auto amount = report::within(std::uint64_t{1}, std::uint64_t{1} << 50U);
  settings->seed = std::random_device()();
  CLI::Option* const files = report::add_value(command, "scenarios", "", settings->files,
                                               "Files, folders, or names in the catalogue");
  report::add_list(command, "--variant", "V", settings->variants, "Only this variant");
  report::add_seed_option(command, settings->seed);
  report::add_value(command, "--tasks", "N", settings->tasks,
                    "End each variant's run after this many tasks")
      ->check(amount);
  report::add_value(command, "--runs", "N", settings->rounds, "Or after this many pools")
      ->check(amount);
  report::add_value(command, "--watchdog", "SECONDS", settings->watchdog_seconds,
                    "Call a pool hung after this long")
      ->check(report::within(0.1, 1e6))
      ->capture_default_str();
  report::add_value(command, "--plant", "race|loss|hang",
                    report::choice(settings->plant, "fault", soak::plant_names),
                    "Add a fault, to see the run fail")
      ->excludes(files);
  report::add_common_flags(command, *common);
  command.footer(R"(Examples:
  pool-stress soak                           Random calls on both hardened variants, for 10 seconds
  pool-stress soak --tasks 1000000 --seed 7  The same pools and calls every time
  pool-stress soak shutdown-backout          Play a scenario 100 times on each of its variants)");
  return [=] { return run_soak(*settings, *common); };
}

#ifndef POOLPROOF_SOAK_ONLY
report::Action define_bench(CLI::App& command) {
  const auto settings = std::make_shared<bench::Settings>();
  const auto common = std::make_shared<report::CommonOptions>();
  command.add_option("--peer", settings->peers, "Compare with these only")
      ->transform(CLI::IsMember(settings->peers, CLI::ignore_case));
  command.add_option("--machine", settings->machines, "Under these conditions only")
      ->transform(CLI::IsMember(settings->machines, CLI::ignore_case));
  command.add_option("--rounds", settings->rounds, "How often each pool runs each workload")
      ->check(CLI::Range(1, 1'000))
      ->capture_default_str();
  command.add_option("--tasks", settings->tasks, "Tasks in one run of a throughput workload")
      ->check(CLI::Range(1'000, 10'000'000))
      ->capture_default_str();
  command.add_option("--retirements", settings->retirements, "Threads to start and retire")
      ->check(CLI::Range(1, 100'000'000))
      ->capture_default_str();
  report::add_common_flags(command, *common);
  command.footer(R"(Examples:
  pool-stress bench                          Every workload, beside every peer
  pool-stress bench --machine loaded         Only beside spinning threads
  pool-stress bench --peer asio --rounds 3   A quick look, without Java
  pool-stress bench --retirements 1000000    Memory and threads after a million retirements)");
  return [=] {
    report::prepare(common->outputs);
    const bench::Outcome outcome = bench::run(*settings, Budget(common->time_limit));
    return report::publish(outcome.report, common->outputs, outcome.tables);
  };
}

/// The comparison is a program of its own, beside this one. jvm/main.cpp says why.
report::Action define_jvm(CLI::App& command) {
  command.prefix_command()->set_help_flag();
  return [&command]() -> report::Status {
    std::string program =
        std::filesystem::canonical("/proc/self/exe").replace_filename("pool-stress-jvm");
    std::vector<std::string> arguments = command.remaining();
    std::vector<char*> argv{program.data()};
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);
    execv(program.c_str(), argv.data());
    throw BadInput("cannot run " + program + "; build the target pool-stress-jvm");
  };
}
#endif

constexpr auto subcommands = std::to_array<report::Subcommand>({
    {"soak", "Mix random calls, or play scenarios, with random delays", define_soak},
#ifndef POOLPROOF_SOAK_ONLY
    {"bench", "Time the pool beside the JDK's, Boost.Asio's and oneTBB", define_bench},
    {"jvm", "Compare the jdk and tomcat variants with the real pools", define_jvm},
#endif
});

constexpr report::Program pool_stress{"pool-stress", "Runs the thread pool on real threads.",
                                      subcommands,
                                      "Each subcommand has its own --help, with examples."};

}  // namespace
}  // namespace poolproof::stress

int main(int argc, char** argv) {
  return run_program(poolproof::stress::pool_stress, {argv + 1, argv + argc});
}
