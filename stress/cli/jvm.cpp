// The comparison is a program of its own, beside this one. jvm/main.cpp says why.
#include <unistd.h>

#include <filesystem>

#include "cli/commands.hpp"

namespace poolproof::stress {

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

}  // namespace poolproof::stress
