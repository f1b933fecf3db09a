// What the running program's symbols and debugging information say about an address.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace poolproof::check::detail {

struct Place {
  std::string file;
  int line = 0;
};

/// Reading them needs more stack than a checked thread has, so do this first.
void load_symbols();

/// Whether the file is neither ours nor the standard library's.
bool is_users(std::string_view file);
bool is_pools(std::string_view file);

/// The innermost line of the user's on this stack. Nothing if it has none, or was built without -g.
std::optional<Place> users_place();

/// The linker's name for the variable at this address, or nothing.
std::string variable_at(const void* address);

}  // namespace poolproof::check::detail
