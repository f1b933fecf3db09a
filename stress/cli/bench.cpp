#include "bench/bench.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace poolproof::stress {

report::Action define_bench(CLI::App& command) {
  const auto settings = std::make_shared<bench::Settings>();
  const auto common = std::make_shared<report::CommonOptions>();
  command.add_option("--peer", settings->peers, "Compare with these only")
      ->transform(CLI::IsMember(settings->peers, CLI::ignore_case));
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
  pool-stress bench --peer asio --rounds 3   A quick look, without Java
  pool-stress bench --retirements 1000000    Memory and threads after a million retirements)");
  return [=] {
    report::prepare(common->outputs);
    const bench::Outcome outcome = bench::run(*settings, Budget(common->time_limit));
    return report::publish(outcome.report, common->outputs, outcome.tables);
  };
}

}  // namespace poolproof::stress
