// Numbers strings of bytes, so that equal ones share a number and are stored once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace poolproof::checker::detail {

struct HashBytes {
  std::size_t operator()(std::string_view bytes) const {
    return XXH3_64bits(bytes.data(), bytes.size());
  }
};

class Interner {
 public:
  /// Counted from 0.
  std::uint32_t number_of(std::string_view bytes) {
    if (const auto known = numbers_.find(bytes); known != numbers_.end()) return known->second;
    bytes_used_ += bytes.size() + overhead;
    const auto number = static_cast<std::uint32_t>(strings_.size());
    strings_.emplace_back(bytes);
    numbers_.emplace(strings_.back(), number);
    return number;
  }

  std::string_view operator[](std::uint32_t number) const { return strings_[number]; }
  std::size_t size() const { return strings_.size(); }
  std::size_t bytes_used() const { return bytes_used_; }

 private:
  static constexpr std::size_t overhead = 112;  ///< Of a string and its entry in the map.

  std::deque<std::string> strings_;  ///< They never move, so the map can point into them.
  std::unordered_map<std::string_view, std::uint32_t, HashBytes> numbers_;
  std::size_t bytes_used_ = 0;
};

template <class T>
std::string_view bytes_of(const T* first, std::size_t count = 1) {
  return {static_cast<const char*>(static_cast<const void*>(first)), count * sizeof(T)};
}

}  // namespace poolproof::checker::detail
