// From a user's sources to an instrumented program.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/run_commands.hpp"

namespace poolproof::cli {

inline constexpr std::array compiler_families{"gcc", "clang"};

struct Sources {
  Words files;
  Words flags;  ///< The user's own, for the compilers and the linker.
};

struct Built {
  std::optional<std::filesystem::path> program;  ///< Nothing if the budget was spent first.
  std::string family;                            ///< Of the compiler that linked it.
  std::string version;
};

/// Throws BadInput, after it has passed on what a compiler said.
Built build_program(const Sources& sources, const ScratchFolder& folder, int jobs,
                    const Budget& budget);

}  // namespace poolproof::cli
