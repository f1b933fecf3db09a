// What the running executable's symbols and debugging information say, as binutils reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::check::detail {

struct Place {
  std::string file;
  int line = 0;
};

/// Whether the file is neither ours nor the standard library's.
bool is_users(std::string_view file);
bool is_pools(std::string_view file);

/// The calls in progress on this stack, the innermost first.
std::vector<std::uintptr_t> calls_in_progress();

/// Those of the calls that stand on a line of the user's. One built without -g has none.
std::map<std::uintptr_t, Place> users_places(const std::set<std::uintptr_t>& calls);

struct Variable {
  std::string name;
  const char* address = nullptr;
  std::size_t size = 0;
};

/// The writable static variables, read at the first call. A stripped executable has none.
const std::vector<Variable>& static_variables();

}  // namespace poolproof::check::detail
