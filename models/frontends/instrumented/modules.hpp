// The executable and its shared libraries, as the dynamic linker has loaded them.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace poolproof::instrumented {

/// A word through which a module calls a function, or takes its address.
struct Import {
  std::string_view name;  ///< It ends in a null.
  std::uint64_t* slot;
  bool is_lazy;  ///< It may not have been looked up yet.
};

struct Loaded {
  enum class Kind : std::uint8_t {
    program,           ///< The executable, or a library that was instrumented.
    standard_library,  ///< libstdc++.
    c_library,         ///< Or the dynamic linker. Its variables are no part of a state.
    pure,              ///< The C library's mathematics, the unwinder, and this runtime.
    foreign,
  };

  std::string_view name;  ///< Without its folder. The executable's is empty.
  Kind kind = Kind::foreign;
  std::uint64_t bias = 0;
  std::span<std::byte> extent;
  std::span<std::byte> relocated;  ///< The pages that became read-only once they were relocated.
  std::span<std::byte> variables;  ///< The pages that stay writable.
  const Elf64_Dyn* dynamic = nullptr;
  std::vector<Import> imports;

  bool has(std::uint64_t address) const;
  bool imports_any(std::string_view prefix) const;

  /// The value of an entry of its dynamic section, or 0.
  std::uint64_t entry(Elf64_Sxword tag) const;
};

/// The executable comes first. A library that is opened after the first call is not listed.
const std::vector<Loaded>& loaded_modules();

/// The whole pages that hold these bytes.
std::span<std::byte> pages_around(std::uint64_t start, std::uint64_t end);

}  // namespace poolproof::instrumented
