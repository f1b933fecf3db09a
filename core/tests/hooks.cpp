#include "support.hpp"

namespace poolproof::test {
namespace {

// JDK-6450200, 6450205, 6450207 and 6450211.
TEST_P(Hardened, SurvivesATaskOrABeforeHookThatThrows) {
  constexpr std::uint32_t fails_before = 1;
  std::atomic<int> errors = 0;
  std::atomic<int> terminations = 0;
  std::vector<bool> after_saw_error;
  ThreadPool pool(with({
      .before_task =
          [](const Task& task) {
            if (task.tag() == fails_before) fail();
          },
      .after_task = [&](const Task&,
                        const std::exception_ptr& error) { after_saw_error.push_back(!!error); },
      .on_terminated = [&] { ++terminations; },
      .on_error = [&](const std::exception_ptr&) { ++errors; },
  }));
  pool.execute(fail);
  pool.execute([] { ADD_FAILURE(); }, {.tag = fails_before});
  pool.execute(fail, {.tag = fails_before});
  pool.execute(nothing);
  pool.shutdown();
  pool.await_termination();
  pool.shutdown_now();
  EXPECT_EQ(after_saw_error, (std::vector{true, false}));
  EXPECT_EQ(errors, 3);
  EXPECT_EQ(terminations, 1);
  EXPECT_EQ(pool.completed_task_count(), 4);
  EXPECT_EQ(pool.submitted_count(), 0);
}

TEST(Hooks, AnEscapedExceptionGoesToStderrByDefault) {
  testing::internal::CaptureStderr();
  ThreadPool().execute(fail);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "poolproof: uncaught exception: failed on purpose\n");
}

// folly commit 99f7c27b2.
TEST_P(Hardened, HooksFireWhileThePoolIsDestroyed) {
  std::string calls;
  {
    ThreadPool pool(with({
        .before_task = [&](const Task&) { calls += "before "; },
        .after_task = [&](const Task&, const std::exception_ptr&) { calls += "after "; },
        .on_terminated = [&] { calls += "terminated"; },
    }));
    pool.execute([&] { eventually([&] { return pool.is_shutdown(); }); });
  }
  EXPECT_EQ(calls, "before after terminated");
}

}  // namespace
}  // namespace poolproof::test
