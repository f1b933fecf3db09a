// Whole files, read and written so that no pipe can hold a command past its limits.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/budget.hpp"
#include "support/text.hpp"

namespace poolproof::inline support {

/// Throws BadInput: "PATH: cause".
[[noreturn]] void refuse_file(const std::filesystem::path& path, std::string_view cause);

/// A file's bytes. Throws BadInput if it cannot be read or is larger than `most_bytes`, and for a
/// pipe that nobody writes to, or that has not ended when the budget is spent.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes,
                      const Budget& budget = Budget());

/// What `parse` makes of those bytes. Its BadInput gains the file's name.
auto parse_file(const std::filesystem::path& path, std::size_t most_bytes, auto parse) {
  const std::string text = read_file(path, most_bytes);
  try {
    return parse(text);
  } catch (const BadInput& error) {
    refuse_file(path, error.what());
  }
}

/// Makes the folders on the way. Throws BadInput.
void write_file(const std::filesystem::path& path, std::string_view bytes);

using Paths = std::vector<std::filesystem::path>;

/// Throws BadInput if an output is the same file as an input or as another output, by any
/// link or spelling. The standard output counts as one. A pipe or a device may be named twice.
void require_distinct(const Paths& inputs, const Paths& outputs);

/// A new folder, which goes with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// In ../share/poolproof from the running program, both installed and in a build folder.
std::filesystem::path shared_file(std::string_view name);

}  // namespace poolproof::inline support
