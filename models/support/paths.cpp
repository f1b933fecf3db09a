// Keeps a command from writing over what it reads, or over what else it writes.
#include <fmt/core.h>
#include <sys/stat.h>

#include <map>
#include <optional>
#include <string>
#include <system_error>

#include "support/files.hpp"
#include "support/text.hpp"

namespace poolproof::inline support {
namespace {

namespace fs = std::filesystem;

/// Where a write would land once its folders were made. weakly_canonical() would stop at the first
/// part that is missing, and would not follow a link to a file that does not exist yet.
fs::path destination(fs::path from, const fs::path& path, int& links_left) {
  for (const fs::path& part : path) {
    if (part == "..") {
      from = from.parent_path();
    } else if (part != "." && !part.empty()) {
      from /= part;
      std::error_code not_a_link;
      const fs::path target = fs::read_symlink(from, not_a_link);
      if (!not_a_link && links_left-- > 0) {
        from = destination(from.parent_path(), target, links_left);
      }
    }
  }
  return from;
}

/// Equal for two paths to one file, and empty for a file in which a write replaces nothing.
std::optional<std::string> identity_if_present(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return S_ISREG(status.st_mode) ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

class Identities {
 public:
  std::string of(const fs::path& path) {
    if (const auto identity = identity_if_present(path)) return *identity;
    int links_left = 40;  // As in Linux.
    const auto [folder, is_new] = folders_.try_emplace(path.parent_path().string());
    if (is_new) folder->second = destination(fs::current_path(), path.parent_path(), links_left);
    const fs::path file = destination(folder->second, path.filename(), links_left);
    return identity_if_present(file).value_or(file.string());
  }

 private:
  std::map<std::string, fs::path> folders_;  ///< Thousands of traces may share one.
};

}  // namespace

void require_distinct(const Paths& inputs, const Paths& outputs) {
  Identities identities;
  std::map<std::string, std::string> taken;
  for (const fs::path& input : inputs) {
    taken.emplace(identities.of(input), "the input " + input.string());
  }
  const auto take = [&](const std::string& identity, const std::string& name) {
    if (identity.empty()) return;
    const auto [other, is_new] = taken.emplace(identity, name);
    if (!is_new) throw BadInput(name + " would overwrite " + other->second);
  };
  take(identity_if_present("/proc/self/fd/1").value_or(""), "the standard output");
  for (const fs::path& output : outputs) {
    take(identities.of(output), "the output " + output.string());
  }
}

}  // namespace poolproof::inline support
