// What the running executable's symbols and debugging information say, as libdw reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace poolproof::inline support {

struct Place {
  std::string file;
  int line = 0;
};

/// The calls in progress on this stack, the innermost first.
std::vector<std::uintptr_t> calls_in_progress();

/// For each call, its own line, and then those of the calls that it was inlined into, from the
/// inside out. A call that was built without -g, or is in a shared library, has none.
std::map<std::uintptr_t, std::vector<Place>> places_of(const std::set<std::uintptr_t>& calls);

struct Variable {
  std::string name;
  const char* address = nullptr;
  std::size_t size = 0;
};

/// The writable static variables, read at the first call. A stripped executable has none.
const std::vector<Variable>& static_variables();

}  // namespace poolproof::inline support
