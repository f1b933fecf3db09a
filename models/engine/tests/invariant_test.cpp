// A broken invariant of the engine must never pass for a verdict on the program.
#include "engine/state/invariant.hpp"

#include "helper.hpp"
#include "support.hpp"

namespace poolproof::checker::test {
namespace {

// This style starts the program anew, so that the process which dies is a first process.
void expect_abort(const Body& body, int jobs) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(explore({body}, {.bound = no_bound, .jobs = jobs}), testing::KilledBySignal(SIGABRT),
              "invariant_test.cpp:[0-9]+: broken invariant");
}

TEST(Invariant, AbortsTheTestFromAProgramsThread) {
  expect_abort([] { POOLPROOF_INVARIANT(model::current_thread() != 0); }, 1);
}

TEST(Invariant, AbortsTheTestFromAForkedProcess) {
  expect_abort(with_helper_doing([] { POOLPROOF_INVARIANT(model::current_thread() != 0); }), 2);
}

}  // namespace
}  // namespace poolproof::checker::test
