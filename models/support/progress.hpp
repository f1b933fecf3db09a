// What a person at a terminal sees of long work.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "support/budget.hpp"

namespace poolproof::inline support {

/// Nothing if that is no terminal, or does not say.
std::optional<std::size_t> width_of_terminal(int descriptor);

/// One line on the error stream, rewritten in place. Only a terminal shows it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  /// Adds the time so far. Calls that come faster than people read are ignored.
  void show(std::string_view text);
  void clear();

 private:
  Budget clock_;
  double shown_ = 0;
  bool showing_ = false;
};

}  // namespace poolproof::inline support
