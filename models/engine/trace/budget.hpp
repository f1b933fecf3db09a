// The limits of one call of explore or sample, and what it has used so far. Once it is exhausted it
// stays so, and names the first limit that was met.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <poolproof/checker/search.hpp>

namespace poolproof::checker::detail {

class Budget {
 public:
  explicit Budget(const Limits& limits) : limits_(limits) {}

  Progress used;
  std::uint64_t moves = 0;

  /// The limit that has ended the search, or empty.
  std::string exhausted;

  const Limits& limits() const { return limits_; }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// Whether to go on. This is cheap enough to ask at every move.
  bool has_executions() {
    if (limits_.executions && used.executions >= *limits_.executions) {
      stop("the limit on executions");
    }
    return exhausted.empty();
  }

  /// Whether to go on. This reads the clock, and reports progress if that is due.
  bool has_time() {
    const double now = seconds();
    if (limits_.seconds && now >= *limits_.seconds) stop("the time limit");
    if (limits_.on_progress && !quiet_ && now >= next_report_) {
      next_report_ = now + 0.1;
      if (!limits_.on_progress(used)) stop("an interruption");
    }
    return exhausted.empty();
  }

  void stop(const std::string& limit) {
    if (exhausted.empty()) exhausted = limit;
  }

  /// A forked process leaves progress to the first.
  void stop_reporting() { quiet_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  const Limits& limits_;
  Clock::time_point start_ = Clock::now();
  double next_report_ = 0;
  bool quiet_ = false;
};

}  // namespace poolproof::checker::detail
