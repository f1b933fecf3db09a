// The subcommands of pool-stress. Each adds its options to `command` and returns what it then does.
#pragma once

#include "report/command_line.hpp"

namespace poolproof::stress {

report::Action define_bench(CLI::App& command);
report::Action define_jvm(CLI::App& command);
report::Action define_soak(CLI::App& command);

}  // namespace poolproof::stress
