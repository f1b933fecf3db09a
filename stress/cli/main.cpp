#include <array>

#include "cli/commands.hpp"

namespace poolproof::stress {
namespace {

constexpr auto subcommands = std::to_array<report::Subcommand>({
    {"soak", "Mix random calls, or play scenarios, with random delays", define_soak},
#ifndef POOLPROOF_SOAK_ONLY
    {"bench", "Time the pool beside the JDK's, Boost.Asio's and oneTBB", define_bench},
    {"jvm", "Compare the jdk and tomcat variants with the real pools", define_jvm},
#endif
});

int run(std::vector<std::string> arguments) {
  CLI::App app("Runs the thread pool on real threads.", "pool-stress");
  const report::Action action = report::add_subcommands(app, subcommands);
  app.footer("Each subcommand has its own --help, with examples.");
  return report::run_program(app, std::move(arguments), action);
}

}  // namespace
}  // namespace poolproof::stress

int main(int argc, char** argv) { return poolproof::stress::run({argv + 1, argv + argc}); }
