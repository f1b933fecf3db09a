// First guesses at how many threads a pool needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <poolproof/detail/processors.hpp>
#include <poolproof/options.hpp>

namespace poolproof {

/// For tasks that only compute: one thread for each processor that the calling thread may run on,
/// and no more than the cgroup's CPU quota, rounded up. Each call asks the system again.
/// @check{Sizes.FollowTheAffinity} @check{Sizes.FollowTheLeastQuotaOfACgroupAndItsParents}
inline std::int64_t cpu_bound_size() { return detail::usable_processors(); }

/// For tasks that each `wait` and `compute` for about so long: cores x (1 + wait / compute).
/// @check{Options.SizesFollowTheUsualFormulas}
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
  const double capped = (std::min)(size, static_cast<double>(max_pool_size));
  return (static_cast<std::int64_t>(2 * capped) + 1) / 2;  // Rounded, without all of <cmath>.
}

}  // namespace poolproof
