// The subcommands of pool-stress. Each has a file in this folder that only reads its arguments.
#pragma once

#include <functional>

#include <CLI/CLI.hpp>

namespace poolproof::stress {

/// Runs once the arguments are parsed, and returns the exit status. What it throws is reported with
/// status 2.
using Action = std::function<int()>;

// Each adds its description and options to `command`.

}  // namespace poolproof::stress
