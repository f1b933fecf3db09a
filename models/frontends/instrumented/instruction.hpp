// Just enough of x86-64's encoding to walk a function, and to see what each instruction refers to.
#pragma once

#include <cstddef>
#include <cstdint>

namespace poolproof::instrumented {

struct Instruction {
  std::size_t length = 0;
  bool is_atomic = false;        ///< It has a lock prefix, or exchanges with memory.
  std::uintptr_t relative = 0;   ///< An address that it reckons from its own, or 0.
  std::uintptr_t immediate = 0;  ///< A constant that is wide enough to be an address, or 0.
};

/// `code` must be the start of an instruction that is loaded where it runs.
Instruction decode(const std::uint8_t* code);

}  // namespace poolproof::instrumented
