// Names a thread for top and gdb.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#if defined(__linux__) || defined(__APPLE__)
#include <pthread.h>
#endif

namespace poolproof::detail {

inline constexpr std::size_t max_thread_name = 15;  ///< Bytes, on Linux.

/// At most `bytes` of `text`, without splitting a UTF-8 character.
constexpr std::string_view shorten(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80U) --bytes;
  return text.substr(0, bytes);
}

inline void name_this_thread([[maybe_unused]] const std::string& name) noexcept {
  char terminated[max_thread_name + 1]{};  // NOLINT(*-c-arrays)
  shorten(name, max_thread_name).copy(terminated, max_thread_name);
#if defined(__linux__)
  pthread_setname_np(pthread_self(), terminated);
#elif defined(__APPLE__)
  pthread_setname_np(terminated);
#endif
}

}  // namespace poolproof::detail
