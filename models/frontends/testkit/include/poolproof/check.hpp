// Checks concurrent code inside a GoogleTest test. docs/tutorial.md is the guide.
//
//   TEST(Counter, CountsEveryIncrement) {
//     poolproof::check::explore([] {
//       poolproof::CheckedSync::atomic<int> count;
//       poolproof::CheckedSync::thread other([&] { ++count; });
//       ++count;
//       other.join();
//       EXPECT_EQ(count.load(), 2);
//     });
//   }
#pragma once

// <windows.h> makes these macros, and some standard headers cannot bear that.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <gtest/gtest.h>

#include <iostream>
#include <string>

#include <poolproof/check/gtest_bridge.hpp>
#include <poolproof/check/search.hpp>
#include <poolproof/check/sync.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace poolproof::check {

/// Runs a search as part of the current test, and leaves the judgement to the caller.
inline Result attempt(const Body& body, Mode mode = Mode::explore, const Options& options = {}) {
  const detail::StrayFailures stray_failures;
  return run(body, mode, options, detail::next_search_of_test());
}

/// Prints what was covered, or fails the current test.
inline void expect_pass(const Result& result, Where where = Where::current()) {
  if (result.passed()) {
    std::cout << result.report << std::flush;
  } else {
    ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line())) << result.report;
  }
}

/// Runs the body under every schedule within the bound. The current test fails on a violation, and
/// also if the search cannot finish.
inline void explore(const Body& body, const Options& options = {}, Where where = Where::current()) {
  expect_pass(attempt(body, Mode::explore, options), where);
}

/// The same under random schedules, with no bound on preemptions.
inline void fuzz(const Body& body, const Options& options = {}, Where where = Where::current()) {
  expect_pass(attempt(body, Mode::fuzz, options), where);
}

}  // namespace poolproof::check
