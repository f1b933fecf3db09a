// What the checker's tests have in common.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <poolproof/checker/runtime.hpp>
#include <poolproof/checker/search.hpp>

namespace poolproof::checker::test {

using Names = std::set<std::string>;
using Body = std::function<void()>;

inline constexpr std::optional<int> no_bound;
inline const Deadline soon{std::chrono::seconds(1)};

inline Names violated(const SearchResult& result) {
  Names names;
  for (const Trace& trace : result.violations) names.insert(trace.property);
  return names;
}

/// A search that must come to its end.
inline SearchResult search(const Body& body, std::optional<int> bound = 2) {
  SearchResult result = explore({body}, {.bound = bound});
  EXPECT_TRUE(result.complete) << result.limit;
  return result;
}

inline void require(bool holds) {
  if (!holds) model::violate("assertion", "It is false.");
}

/// Runs both bodies on threads of their own, and waits for them.
inline void race(const Body& first, const Body& second) {
  Thread one(first);
  Thread other(second);
  one.join();
  other.join();
}

/// Three threads take `rounds` tickets each. The outcome is who got the last one. In a short game,
/// the assertion fails if they took turns from first to last.
inline void tickets(int rounds, const Body* at_each_turn = nullptr) {
  Atomic<int> next;
  int last = 0;
  int turns = 0;
  const auto take = [&] {
    for (int round = 0; round < rounds; ++round) {
      next.fetch_add(1);
      model::observe();
      const int self = model::current_thread();
      turns += std::exchange(last, self) != self ? 1 : 0;
      if (at_each_turn != nullptr) (*at_each_turn)();
    }
  };
  Thread third(take);
  race(take, take);
  third.join();
  model::record_outcome(std::to_string(last) + " after " + std::to_string(turns));
  require(turns < 3 * rounds || rounds > 3);
}

}  // namespace poolproof::checker::test
