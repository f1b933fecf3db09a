// The two kinds of round. Each makes a pool, uses it, destroys it and judges each task's fate.
#pragma once

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include <poolproof/variant.hpp>

#include "pool/play/plan.hpp"

namespace poolproof::soak {

/// What the rounds of a soak tell its watchdog.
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

/// A fault of the soak's own, which shows that it can fail.
enum class Plant : std::uint8_t { none, race, loss, hang };

inline constexpr std::array<std::string_view, 4> plant_names{"none", "race", "loss", "hang"};

/// Random options, and a few clients that make random calls. The seed fixes both, but not the
/// schedule.
void mix_round(Variant variant, std::uint64_t seed, Plant plant, Log& log);

enum class Threads : std::uint8_t { ended, left_blocked };

/// Plays a scenario once. Throws BadInput, "LINE: cause", if its setup cannot return.
Threads play_round(const scenario::Plan& plan, Variant variant, std::uint64_t seed, Log& log);

}  // namespace poolproof::soak
