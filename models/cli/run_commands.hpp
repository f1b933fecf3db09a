// The other programs that `pool-check run` starts: compilers, and what they make.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/testkit/settings.hpp"
#include "support/files.hpp"

namespace poolproof::cli {

using Words = std::vector<std::string>;
using check::detail::Environment;

struct Command {
  Words words;
  Environment environment;  ///< In addition to ours. An empty value leaves a setting unset.
};

struct Ended {
  enum class How : char { well = 'w', badly = 'b', unstarted = 'u', stopped = 's' };

  How how = How::stopped;
  std::string output;  ///< With its errors.
};

struct Pace {
  std::string_view activity;  ///< For the line of progress.
  int at_once = 1;
  double grace_seconds = 0;        ///< How long a command may go on once the budget is spent.
  std::filesystem::path progress;  ///< A file in which a command may say more of its activity.
};

/// Each gets an empty standard input.
std::vector<Ended> run_commands(const std::vector<Command>& commands, const Pace& pace,
                                const Budget& budget);

/// Prints what a command said on our error stream.
void pass_on(std::string_view output);

/// Has an instrumented program search itself, or replay. Its result is inconclusive if it gave
/// none.
check::Result ask_program(Command program, const Budget& budget);

}  // namespace poolproof::cli
