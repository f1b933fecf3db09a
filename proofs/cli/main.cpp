#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "report/command_line.hpp"

namespace poolproof::proofs {
namespace {

constexpr const char* overview = R"(Examples:
  pool-prove                                               The table of theorems
  pool-prove --solver cvc5 --emit smt                      The same by cvc5, with its input files
  pool-prove --variant tomcat-hardened --without recheck   What one repair is for
  pool-prove conform                                       Check that the code follows the model

Exit status:
  0  all as expected
  1  an unexpected violation, or an expected one missing
  2  bad input, or a missing solver
  3  a theorem is inconclusive, or the time ran out)";

void add_subject_options(CLI::App& command, Request& request) {
  command.add_option("--variant", request.variants, "A variant; the default is all five")
      ->type_name("V")
      ->allow_extra_args(false);
  command.add_option("--without", request.without, "Switch a repair off")
      ->type_name("REPAIR")
      ->allow_extra_args(false);
}

void add_prove_options(CLI::App& command, ProveOptions& options) {
  command.add_option("--solver", options.solver, "z3 (the default) or cvc5")->type_name("NAME");
  command.add_option("--emit", options.emit, "Write the obligations and the counterexamples")
      ->type_name("FOLDER");
  command.add_flag("--paths", options.paths, "Print the expected counterexamples too");
}

void add_conform_options(CLI::App& command, ConformOptions& options) {
  const CLI::Range sensible(std::int64_t{0}, std::int64_t{1'000'000'000}, "");
  command.add_option("scenarios", options.scenarios, "The default is the catalogue and more")
      ->type_name("FILE|FOLDER|NAME");
  command
      .add_option("--searched", options.effort.searched,
                  "For each scenario, how many of the exhaustive search's executions")
      ->check(sensible)
      ->capture_default_str();
  command.add_option("--runs", options.effort.sampled, "And how many sampled ones")
      ->check(sensible)
      ->capture_default_str();
  command.add_option("--seed", options.effort.seed, "Of the samples")
      ->check(sensible)
      ->capture_default_str();
  command.add_option("--least-share", options.least_share, "Fail if fewer steps are exercised")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.0, 100.0, ""));
  command.add_flag("--unexercised", options.unexercised, "List the steps that nothing took");
}

int run(std::vector<std::string> arguments) {
  CLI::App app("Proves the pool's safety and liveness for any number of threads and tasks.",
               "pool-prove");
  CLI::App& prove = *app.add_subcommand("prove", "Prove the theorems (the default)");
  CLI::App& conform = *app.add_subcommand("conform", "Follow the code's executions in the model");
  CLI::App& show = *app.add_subcommand("show", "Print the steps, the lemmas and the theorems");
  app.require_subcommand(1);
  app.footer(overview);

  Request request;
  report::CommonOptions common;
  ProveOptions prove_options;
  ConformOptions conform_options;
  for (CLI::App* command : {&prove, &conform, &show}) add_subject_options(*command, request);
  add_prove_options(prove, prove_options);
  add_conform_options(conform, conform_options);
  for (CLI::App* command : {&prove, &conform}) report::add_common_flags(*command, common);

  constexpr std::array<std::string_view, 6> own{"prove", "conform", "show",
                                                "-h",    "--help",  "--version"};
  if (arguments.empty() || std::ranges::count(own, arguments.front()) == 0) {
    arguments.insert(arguments.begin(), "prove");
  }
  return report::run_program(app, std::move(arguments), [&] {
    request.time_limit = common.time_limit;
    request.outputs = common.outputs;
    if (show.parsed()) return run_show(request);
    return conform.parsed() ? run_conform(request, conform_options)
                            : run_prove(request, prove_options);
  });
}

}  // namespace
}  // namespace poolproof::proofs

int main(int argc, char** argv) { return poolproof::proofs::run({argv + 1, argv + argc}); }
