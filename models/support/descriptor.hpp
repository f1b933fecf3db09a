// An open file that never blocks, so that a pipe cannot hold a command past its limits.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "support/budget.hpp"

namespace poolproof::inline support {

class Descriptor {
 public:
  /// Leaves the cause in errno if it is not open.
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_NONBLOCK | O_CLOEXEC | O_NOCTTY, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// Waits a moment for POLLIN or POLLOUT. The other end's leaving counts too.
  [[nodiscard]] bool is_ready(short event) const {
    constexpr int milliseconds = 100;
    pollfd request{.fd = number_, .events = event};
    return poll(&request, 1, milliseconds) > 0;
  }

  /// Some file systems report a failed write only here.
  bool close() {
    const bool closed = is_open() && ::close(number_) == 0;
    number_ = -1;
    return closed;
  }

 private:
  int number_;
};

/// How long to wait for the other end of a pipe.
class Patience {
 public:
  explicit Patience(const Budget& budget) : budget_(budget) {}

  /// A second after the budget is spent, so that what is already on its way still arrives.
  bool has_run_out() {
    if (!last_second_ && budget_.spent()) last_second_.emplace(1);
    return last_second_ && last_second_->seconds_left() == 0.0;
  }

  /// For a named pipe whose other end nobody has opened.
  bool has_run_out_alone() { return has_run_out() || alone_.seconds_left() == 0.0; }

 private:
  Budget budget_;
  Budget alone_{5};
  std::optional<Budget> last_second_;
};

}  // namespace poolproof::inline support
