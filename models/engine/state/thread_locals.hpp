// Gives each fiber thread_local variables of its own, errno and the C++ runtime's included.
//
// On x86-64 they lie just below the address in the FS register, and glibc's control block for the
// thread lies above it. Each fiber has a copy of both, and FS changes whenever the fiber does. The
// checker's own code on a fiber uses that fiber's copies, which share the real thread's malloc.
//
// Invariant: only the variables are state. A control block never changes once it is made.
#pragma once

#include <cstddef>
#include <vector>

namespace poolproof::checker::detail {

class ThreadLocals {
 public:
  static constexpr std::size_t control_bytes = 8192;

  /// How many bytes the variables of all loaded modules take.
  static std::size_t bytes();

  /// Every fiber will start with the values that the calling thread has now.
  ThreadLocals();

  /// Fills in the variables below `pointer`, and the control block above it.
  void start(std::byte* pointer) const;

  /// Null stands for the real thread.
  void switch_to(const std::byte* pointer) const;

 private:
  std::byte* real_;
  std::vector<std::byte> values_;
  bool has_instruction_;  ///< Otherwise each switch is a system call.
};

}  // namespace poolproof::checker::detail
