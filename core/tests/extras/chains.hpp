// What the tests of long chains share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace poolproof::test {

/// ci/deep sets POOLPROOF_LINKS to a million.
inline int chain_length() {
  const char* const links = std::getenv("POOLPROOF_LINKS");
  return links != nullptr ? std::atoi(links) : 2000;
}

/// Fails the test if the stack's depth at one mark is far from that at another.
class FlatStack {
 public:
  FlatStack() = default;
  FlatStack(const FlatStack&) = delete;
  FlatStack& operator=(const FlatStack&) = delete;
  ~FlatStack() { EXPECT_LT(highest_ - lowest_, 8192U); }

  void mark() {
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    lowest_ = highest_ == 0 ? here : std::min(lowest_, here);
    highest_ = std::max(highest_, here);
  }

 private:
  std::uintptr_t lowest_ = 0;
  std::uintptr_t highest_ = 0;
};

}  // namespace poolproof::test
