// pool-stress: the pool on real threads.
#include <exception>
#include <iostream>
#include <map>
#include <string>

#include "cli/commands.hpp"

namespace poolproof::stress {
namespace {

constexpr int bad_input_status = 2;

int run_command_line(int argc, char** argv) {
  CLI::App app("Runs the pool on real threads.", "pool-stress");
  app.set_version_flag("--version", "pool-stress " POOLPROOF_VERSION);
  app.require_subcommand(1);

  std::map<std::string, Action> actions;
  // actions["name"] = name_command(*app.add_subcommand("name"));

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input_status;
  }
  return actions.at(app.get_subcommands().front()->get_name())();
}

}  // namespace
}  // namespace poolproof::stress

int main(int argc, char** argv) {
  try {
    return poolproof::stress::run_command_line(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "pool-stress: " << error.what() << '\n';
    return poolproof::stress::bad_input_status;
  }
}
