#include "support/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "support/text.hpp"

namespace poolproof::inline support {

std::optional<std::size_t> width_of_terminal(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

void ProgressLine::show(std::string_view text) {
  constexpr double interval_seconds = 0.1;
  constexpr std::size_t usual_width = 80;
  const double now = clock_.seconds_used();
  if (now - shown_ < interval_seconds || isatty(STDERR_FILENO) == 0) return;
  const std::string line = fmt::format("{:4.0f} s  {}", now, printable(text));
  const std::size_t width = width_of_terminal(STDERR_FILENO).value_or(usual_width);
  std::cerr << fmt::format("\r{}\x1b[K", clip(line, width - 1));
  shown_ = now;
  showing_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(showing_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace poolproof::inline support
