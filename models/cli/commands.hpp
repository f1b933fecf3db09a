// pool-check's subcommands. Each adds its options to `command` and returns what it then does.
#pragma once

#include "report/command_line.hpp"

namespace poolproof::cli {

report::Action define_advise(CLI::App& command);
report::Action define_check(CLI::App& command);
report::Action define_fuzz(CLI::App& command);
report::Action define_list(CLI::App& command);
report::Action define_merge(CLI::App& command);
report::Action define_replay(CLI::App& command);
report::Action define_run(CLI::App& command);
report::Action define_summary(CLI::App& command);
report::Action define_sweep(CLI::App& command);

/// Makes an option of each word after `--`, which CLI11 would take for one more source of `run`.
std::vector<std::string> with_compiler_flags_named(const std::vector<std::string>& arguments);

}  // namespace poolproof::cli
