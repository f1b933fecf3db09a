#include <array>
#include <map>

#include "cli/commands.hpp"

namespace poolproof::stress {
namespace {

struct Subcommand {
  const char* name;
  const char* description;
  report::Action (*define)(CLI::App&);
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"soak", "Mix random calls, or play scenarios, with random delays", define_soak},
    {"bench", "Time the pool beside the JDK's, Boost.Asio's and oneTBB", define_bench},
    {"jvm", "Compare the jdk and tomcat variants with the real pools", define_jvm},
});

int run(std::vector<std::string> arguments) {
  CLI::App app("Runs the thread pool on real threads.", "pool-stress");
  std::map<const CLI::App*, report::Action> actions;
  for (const Subcommand& subcommand : subcommands) {
    CLI::App* const command = app.add_subcommand(subcommand.name, subcommand.description);
    actions[command] = subcommand.define(*command);
  }
  app.require_subcommand(1);
  app.footer("Each subcommand has its own --help, with examples.");
  return report::run_program(app, std::move(arguments),
                             [&] { return actions.at(app.get_subcommands().front())(); });
}

}  // namespace
}  // namespace poolproof::stress

int main(int argc, char** argv) { return poolproof::stress::run({argv + 1, argv + argc}); }
