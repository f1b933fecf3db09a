// First guesses at how many threads a pool needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <thread>

#include <poolproof/options.hpp>

namespace poolproof {

/// For tasks that only compute: one thread for each hardware thread.
inline std::int64_t cpu_bound_size() { return (std::max)(std::thread::hardware_concurrency(), 1U); }

/// For tasks that each `wait` and `compute` for about so long: cores x (1 + wait / compute).
inline std::int64_t io_bound_size(Timeout wait, Timeout compute,
                                  std::int64_t cores = cpu_bound_size()) {
  detail::check_not_negative("wait", wait);
  if (!compute.is_positive()) {
    detail::refuse_value("compute", std::to_string(compute.length().count()) + " ns",
                         "it must be positive");
  }
  if (cores < 1) detail::refuse_value("cores", std::to_string(cores), "it must be at least 1");
  const double ratio = std::chrono::duration<double, std::nano>(wait.length()) / compute.length();
  const double size = static_cast<double>(cores) * (1 + ratio);
  return std::llround((std::min)(size, static_cast<double>(max_pool_size)));
}

}  // namespace poolproof
