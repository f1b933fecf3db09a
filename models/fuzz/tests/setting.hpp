// The variables by which ci/deep makes a test longer.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace poolproof::fuzz {

inline std::uint64_t setting(const char* name, std::uint64_t usual) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : usual;
}

}  // namespace poolproof::fuzz
