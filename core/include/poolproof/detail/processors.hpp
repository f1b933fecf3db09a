// How many processors this process may use.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace poolproof::detail {

inline constexpr std::int64_t no_quota = (std::numeric_limits<std::int64_t>::max)();

/// Empty if it cannot be read. Every user of the pool would have to parse <fstream>.
inline std::string text_of(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::array<char, 8192> bytes{};
  const std::size_t size = std::fread(bytes.data(), 1, bytes.size(), file);
  static_cast<void>(std::fclose(file));
  return {bytes.data(), size};
}

/// From "QUOTA PERIOD", rounded up. Where there is none, the quota reads "max" or "-1".
inline std::int64_t processors_in(const std::string& text) {
  char* rest = nullptr;
  const std::int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const std::int64_t period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : no_quota;
}

/// The least quota of the group and of those above it. A container may see its own group as the
/// top of the mount, under a path that is the host's, and the walk comes to that too.
inline std::int64_t least_quota(const std::string& mount, std::string group) {
  for (std::int64_t least = no_quota;; group.resize(group.rfind('/'))) {
    const std::string folder = mount + group;
    const std::string version_1 =
        text_of(folder + "/cpu.cfs_quota_us") + ' ' + text_of(folder + "/cpu.cfs_period_us");
    least = (std::min)(least, processors_in(version_1));
    least = (std::min)(least, processors_in(text_of(folder + "/cpu.max")));
    if (group.find('/') == std::string::npos) return least;
  }
}

/// `groups` has lines of "NUMBER:CONTROLLERS:PATH", as /proc/self/cgroup does. Version 2 names no
/// controller.
inline std::int64_t quota_of(const std::string& groups, const std::string& mount) {
  std::int64_t least = no_quota;
  for (std::size_t start = 0, end = 0; start < groups.size(); start = end + 1) {
    end = (std::min)(groups.find('\n', start), groups.size());
    const std::string line = groups.substr(start, end - start);
    const std::size_t names = line.find(':') + 1;
    const std::size_t path = line.find(':', names) + 1;
    if (path == 0) continue;
    const std::string controllers = ',' + line.substr(names, path - 1 - names) + ',';
    const bool is_version_1 = controllers.find(",cpu,") != std::string::npos;
    if (!is_version_1 && controllers != ",,") continue;
    least =
        (std::min)(least, least_quota(is_version_1 ? mount + "/cpu" : mount, line.substr(path)));
  }
  return least;
}

inline std::int64_t usable_processors() {
  std::int64_t count = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#ifndef POOLPROOF_INSTRUMENTED  // The checker's machine has no files.
  count = (std::min)(count, quota_of(text_of("/proc/self/cgroup"), "/sys/fs/cgroup"));
#endif
#endif
  return (std::max<std::int64_t>)(count, 1);
}

}  // namespace poolproof::detail
