// When a run must stop: at its time limit, or at Ctrl-C.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace poolproof::inline support {

/// From now on SIGINT and SIGTERM only ask the run to stop, so that it can still write its report.
/// One that is stuck, as on a standard output that nobody reads, dies 30 seconds after SIGTERM.
void catch_interrupts();
bool interrupted();

/// Whether a search that this limit has ended was only too large, so that a sample may do better.
inline bool is_time_or_memory(std::string_view limit) {
  return limit == "the time limit" || limit == "the memory limit";
}

/// The time that a whole run may take. A forked child's copy runs out at the same moment.
class Budget {
 public:
  explicit Budget(std::optional<double> seconds = std::nullopt) : seconds_(seconds) {}

  [[nodiscard]] double seconds_used() const;
  [[nodiscard]] std::optional<double> seconds_left() const;

  /// Whether the time is up or the user has interrupted.
  [[nodiscard]] bool spent() const;

  /// Which of the two: "the time limit" or "an interrupt".
  static std::string_view cause();

 private:
  std::optional<double> seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace poolproof::inline support
