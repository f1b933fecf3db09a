#include "engine/state/address_space.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace poolproof::checker::detail {
namespace {

rlim_t address_space() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

}  // namespace

std::size_t address_space_left() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const std::size_t reserved = pages * static_cast<std::size_t>(getpagesize());
  return address_space() - std::min<std::size_t>(reserved, address_space());
}

const char* limit_on_allocation() {
  return address_space() == RLIM_INFINITY ? "the memory limit"
                                          : "the limit on address space (ulimit -v)";
}

}  // namespace poolproof::checker::detail
