// For the tests that put the checked types beside their clauses of the C++20 standard.
// docs/checker.md lists where they depart from it.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <set>
#include <string>

#include <poolproof/check.hpp>

namespace poolproof::standard {

using namespace std::chrono_literals;
using check::record;
using check::require;
using checker::StopCallback;
using std::memory_order;
using Sync = CheckedSync;
using Words = std::set<std::string>;

/// "holds", the property that is violated, or else why neither.
inline std::string verdict(const check::Body& body, std::optional<int> bound = std::nullopt) {
  const check::Result result = check::attempt(body, check::Mode::explore, {.bound = bound});
  if (result.verdict == check::Verdict::inconclusive) return result.report;
  return result.passed() ? "holds" : result.property;
}

inline Words outcomes(const check::Body& body) {
  const check::Result result = check::attempt(body, check::Mode::explore, {.bound = std::nullopt});
  EXPECT_TRUE(result.passed()) << result.report;
  return result.outcomes;
}

inline void race(const check::Body& first, const check::Body& second) {
  Sync::thread other(first);
  second();
  other.join();
}

}  // namespace poolproof::standard
