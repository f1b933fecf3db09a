// Checks that a body depends on its schedule alone. The checker goes back to earlier states by
// restoring what the body allocated, so a body that keeps state elsewhere could pass wrongly.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/search.hpp>

namespace poolproof::check::detail {

/// Runs a few schedules twice each. Throws checker::Diverged if the two runs differ.
void require_repetition(const checker::Program& program, const checker::Limits& limits);

/// A copy of the executable's static variables, and of the main thread's stack above `frame`.
class OuterMemory {
 public:
  explicit OuterMemory(const void* frame);

  /// Throws checker::BadProgram if the user's part of either has changed.
  void require_unchanged() const;

 private:
  struct Copy {
    std::string what;
    std::string_view now;
    std::string before{now};
  };

  std::vector<Copy> copies_;
};

}  // namespace poolproof::check::detail
