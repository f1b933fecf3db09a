// What the rounds of a soak tell its watchdog.
#pragma once

#include <fmt/core.h>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace poolproof::soak {

class Log {
 public:
  std::atomic<std::uint64_t> rounds{0};  ///< That have ended.
  std::atomic<std::uint64_t> tasks{0};   ///< Of those rounds.

  /// Keeps the first message for each property.
  void violate(std::string_view property, std::string_view message) {
    const std::lock_guard lock(mutex_);
    violations_.emplace(property, fmt::format("Round {}: {}", rounds + 1, message));
  }

  [[nodiscard]] auto reporter() { return std::bind_front(&Log::violate, this); }

  [[nodiscard]] std::map<std::string, std::string> violations() const {
    const std::lock_guard lock(mutex_);
    return violations_;
  }

  /// `describe` takes no lock of the pool's. It is replaced by null before the pool is freed.
  void watch(std::function<std::string()> describe) {
    const std::lock_guard lock(mutex_);
    describe_ = std::move(describe);
  }

  [[nodiscard]] std::string pool_state() const {
    const std::lock_guard lock(mutex_);
    return describe_ ? describe_() : "There is no pool.";
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> violations_;
  std::function<std::string()> describe_;
};

}  // namespace poolproof::soak
