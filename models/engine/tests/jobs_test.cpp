// One search in several processes.
#include <unistd.h>

#include <csignal>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

constexpr int many_rounds = 9;

SearchResult with_jobs(const Body& body, int jobs, std::optional<int> bound = no_bound) {
  return explore({body}, {.bound = bound, .jobs = jobs});
}

/// A program that does something else in any process but this one.
Body with_helper_doing(const Body& action) {
  return [action, first = getpid()] {
    tickets(many_rounds);
    if (getpid() != first) action();
  };
}

TEST(Jobs, DoNotChangeTheAnswer) {
  for (const std::optional<int> bound : {std::optional(6), no_bound}) {
    const Body body = with_helper_doing([] { model::record_outcome("far"); });
    const SearchResult alone = with_jobs(body, 1, bound);
    SearchResult together = with_jobs(body, 3, bound);
    EXPECT_EQ(together.outcomes.erase("far"), 1);
    EXPECT_TRUE(alone.complete && together.complete);
    EXPECT_EQ(together.outcomes, alone.outcomes);
    EXPECT_EQ(violated(together), Names{});
  }
}

// Only a helper meets the violation. The replay, which alone makes a narrator, meets it again if it
// is given a whole schedule.
TEST(Jobs, BringBackAViolationWithItsSchedule) {
  for (const std::optional<int> bound : {std::optional(6), no_bound}) {
    bool replaying = false;
    const Program program{[&, first = getpid()] {
                            tickets(many_rounds);
                            require(getpid() == first && !replaying);
                          },
                          [&] {
                            replaying = true;
                            return nullptr;
                          }};
    EXPECT_EQ(violated(explore(program, {.bound = bound})), Names{});
    const SearchResult result =
        explore(program, {.bound = bound, .stop_at_first = true, .jobs = 2});
    ASSERT_EQ(violated(result), Names{"assertion"});
    EXPECT_GT(result.violations.front().events.size(), 3 * many_rounds);
  }
}

TEST(Jobs, BringBackARefusal) {
  EXPECT_THROW(with_jobs(with_helper_doing([] { model::refuse("no"); }), 2), BadProgram);
}

TEST(Jobs, AreIncompleteIfAProcessDies) {
  const SearchResult result = with_jobs(with_helper_doing([] { raise(SIGKILL); }), 2);
  EXPECT_FALSE(result.complete);
  EXPECT_EQ(result.limit, "the death of a worker process");
}

}  // namespace
}  // namespace poolproof::checker::test
