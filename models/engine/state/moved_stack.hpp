// A suspended thread's stack may be copied to another slot, if all that points into it moves too.
// This is for the pointers that the program cannot see: those in the thread's saved registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/state/relacy.hpp"

namespace poolproof::checker::detail {

struct MovedStack {
  /// It must know how the C library disguises saved registers.
#if defined(__x86_64__) && defined(__GLIBC__)
  static constexpr bool is_possible = true;
#else
  static constexpr bool is_possible = false;
#endif

  std::uint64_t old_top;
  std::uint64_t new_top;
  std::size_t bytes;

  /// The same word, unless it points into the stack.
  std::uint64_t follow(std::uint64_t word) const {
    return old_top - word <= bytes ? word - old_top + new_top : word;
  }

  relacy::Registers follow(const relacy::Registers& registers) const;
};

}  // namespace poolproof::checker::detail
