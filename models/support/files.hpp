// Whole files, read and written so that no pipe can hold a command past its limits.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/budget.hpp"

namespace poolproof::inline support {

/// Throws BadInput: "PATH: cause".
[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);

/// A file's bytes. Throws BadInput if it cannot be read or is larger than `most_bytes`, and for a
/// pipe that nobody writes to, or that has not ended when the budget is spent.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes,
                      const Budget& budget = Budget());

/// Makes the folders on the way. Throws BadInput.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace poolproof::inline support
