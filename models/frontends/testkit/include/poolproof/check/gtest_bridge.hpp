// Makes GoogleTest's assertions work in a body. Left alone, they would store pointers into memory
// that the checker takes back, under a lock that an execution ending there would never release.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>

#include <poolproof/check/search.hpp>

namespace poolproof::check::detail {

/// What every assertion macro ends in. Outside a search, it does what GoogleTest's own would.
struct Assertion {
  testing::TestPartResult::Type type;
  const char* file;
  int line;
  const char* text;

  void operator=(const testing::Message& more) const {
    if (!searching()) {
      testing::internal::AssertHelper(type, file, line, text) = more;
    } else if (type == testing::TestPartResult::kSkip) {
      fail_assertion(file, line, "GTEST_SKIP cannot be used in the body of a search.");
    } else if (type != testing::TestPartResult::kSuccess) {
      fail_assertion(file, line, text + ('\n' + more.GetString()));
    }
  }
};

/// SCOPED_TRACE, which does nothing in a body.
class ScopedTrace {
 public:
  template <class Text>
  ScopedTrace(const char* file, int line, const Text& text) {
    if (!searching()) trace_.emplace(file, line, text);
  }

 private:
  std::optional<testing::ScopedTrace> trace_;
};

/// Catches the failures of code that was compiled without this header.
class StrayFailures : testing::ScopedFakeTestPartResultReporter {
 public:
  // On the checked types, GoogleTest takes all of a body's threads for the caller's.
  StrayFailures()
      : ScopedFakeTestPartResultReporter(
            instrumented() ? INTERCEPT_ALL_THREADS : INTERCEPT_ONLY_CURRENT_THREAD, nullptr) {
    SUCCEED();  // GoogleTest allocates at its first result, which must not be in a body.
  }

 private:
  void ReportTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) fail_untraced(result.file_name(), result.line_number(), result.message());
  }
};

/// "Suite.Test:1" for a test's first search.
inline Identity next_search_of_test() {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) return {};
  static std::pair<const testing::TestInfo*, testing::TimeInMillis> latest;
  static int searches = 0;
  const std::pair current(test, test->result()->start_timestamp());
  searches = std::exchange(latest, current) == current ? searches + 1 : 1;
  const std::string name = test->test_suite_name() + ('.' + std::string(test->name()));
  return {name + ':' + std::to_string(searches), "--gtest_filter=" + name};
}

}  // namespace poolproof::check::detail

#undef GTEST_MESSAGE_AT_
#define GTEST_MESSAGE_AT_(file, line, text, type)                                   \
  ::poolproof::check::detail::Assertion{type, file, static_cast<int>(line), text} = \
      ::testing::Message()

#undef SCOPED_TRACE
#define SCOPED_TRACE(text)                                                                   \
  const ::poolproof::check::detail::ScopedTrace GTEST_CONCAT_TOKEN_(gtest_trace_, __LINE__)( \
      __FILE__, __LINE__, (text))
