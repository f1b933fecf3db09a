// Checks that a body depends on its schedule alone. The checker goes back to earlier states by
// restoring what the body allocated, so a body that keeps state elsewhere could pass wrongly.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/search.hpp>

namespace poolproof::check::detail {

/// Runs a few schedules twice each. Throws checker::Diverged if the two runs differ.
void require_repetition(const checker::Program& program, const checker::Limits& limits);

/// A replay in the test's own process leaves the checker's data on the heap.
enum class Heap : std::uint8_t { users, shared_with_checker };

/// A copy of the executable's static variables, of the heap, and of the main thread's stack above
/// `frame`.
class OuterMemory {
 public:
  OuterMemory(const void* frame, Heap heap);

  /// Throws checker::BadProgram if the user's part of any has changed, or a real thread has
  /// started.
  void require_unchanged() const;

 private:
  struct Copy {
    std::string what;
    std::string_view now;
    std::string before{now};
  };

  bool single_threaded_;
  std::vector<Copy> copies_;
};

}  // namespace poolproof::check::detail
