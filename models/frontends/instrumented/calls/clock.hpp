// Time in a native program. All its clocks show one time, from different starts.
//
// Invariant: no reading is earlier than one before it, or than the end of a wait that timed out
// before it. Until the program itself reads a clock, each relative wait starts from the same time,
// so that a loop which polls comes back to a state that it has been in.
#pragma once

#include <cerrno>
#include <cstdint>
#include <ctime>

#include "frontends/instrumented/runtime.hpp"

namespace poolproof::instrumented {

/// The end of a wait.
class Deadline {
 public:
  /// A null time is never.
  static Deadline at(clockid_t clock, const timespec* time);
  static Deadline after(const timespec* duration);

  bool is_never() const { return end_ == never; }
  bool has_passed() const;

  /// Its nanoseconds were out of range. It counts as passed, with another error.
  bool is_malformed() const { return end_ == malformed; }
  int error() const { return is_malformed() ? EINVAL : ETIMEDOUT; }

  /// `wait` takes the step, and says whether its time ran out. This returns that.
  template <class Wait>
  bool during(Wait wait) const {
    begin();
    const bool timed_out = wait();
    finish(timed_out);
    return timed_out;
  }

  void sleep() const;

 private:
  static constexpr std::int64_t never = INT64_MAX;
  static constexpr std::int64_t malformed = INT64_MIN;

  explicit Deadline(std::int64_t end) : end_(end) {}
  void begin() const;
  void finish(bool timed_out) const;

  std::int64_t end_;
};

/// The answer of a call that leaves its error in errno.
inline int by_errno(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

int read_clock_for_program(clockid_t clock, timespec* time);

/// Learns which functions are the standard library's own, whose readings the program never sees.
void find_library_readers();

}  // namespace poolproof::instrumented
