#include <array>

#include "cli/commands.hpp"

namespace poolproof::cli {
namespace {

constexpr auto subcommands = std::to_array<report::Subcommand>({
    {"check", "Search every schedule up to a preemption bound (the default)", define_check},
    {"run", "Compile C or C++ as it is written, and search its schedules", define_run},
    {"advise", "Say which known defects apply to a Java pool's configuration", define_advise},
    {"fuzz", "Sample schedules, of given or of invented scenarios", define_fuzz},
    {"sweep", "Search every scenario up to a size", define_sweep},
    {"replay", "Show a trace, and run it again", define_replay},
    {"list", "List the catalogue, the variants, the repairs and the properties", define_list},
    {"merge", "Join the JSON reports of a run's shards", define_merge},
    {"summary", "Put the central claims and the defects of some reports on one screen",
     define_summary},
});

constexpr const char* overview = R"(Examples:
  pool-check                                 Check the whole catalogue
  pool-check bug-65454 --variant tomcat      One scenario, with its counterexample
  pool-check mine.toml --bound 3             Your own file, at a higher bound
  pool-check run main.cpp                    Your own program, unmodified
  pool-check advise conf/server.xml          Which defects apply to your Java pools
  pool-check replay TRACE --html page.html   Step through a trace in a browser
  pool-check check --help                    The options of one subcommand

Exit status:
  0  all as expected
  1  an unexpected violation, or an expected one missing
  2  bad input
  3  a limit was hit before that could be told)";

constexpr report::Program pool_check{
    "pool-check", "Model-checks the thread pool on scenarios, or your own program.", subcommands,
    overview, "check"};

}  // namespace
}  // namespace poolproof::cli

int main(int argc, char** argv) {
  namespace cli = poolproof::cli;
  return run_program(cli::pool_check, cli::with_compiler_flags_named({argv + 1, argv + argc}));
}
