// What the coverage script wraps around each condition, in its copy of the pool.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <type_traits>

namespace poolproof::coverage {

/// The bytes of a file. They lie outside the checker's state, so going back to an earlier state
/// keeps them, and a forked search has nothing to flush.
inline char* map_outcomes() noexcept {
  const char* const path = std::getenv("POOLPROOF_OUTCOMES");  // NOLINT(concurrency-mt-unsafe)
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) std::abort();
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  void* const bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) std::abort();
  close(file);
  return static_cast<char*>(bytes);
}

inline char* const outcomes = map_outcomes();

constexpr bool probe(std::size_t condition, bool value) {
  if (!std::is_constant_evaluated()) outcomes[2 * condition + (value ? 1 : 0)] = 1;
  return value;
}

}  // namespace poolproof::coverage
