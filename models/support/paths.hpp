// Keeps a command from writing over what it reads, or over what else it writes.
#pragma once

#include <filesystem>
#include <vector>

namespace poolproof::inline support {

using Paths = std::vector<std::filesystem::path>;

/// Throws BadInput if an output is the same file as an input or as another output, by any
/// link or spelling. The standard output counts as one. A pipe or a device may be named twice.
void require_distinct(const Paths& inputs, const Paths& outputs);

}  // namespace poolproof::inline support
