// A pool in a child of fork, which has none of the parent's threads.
#include <unistd.h>

#include <memory>

#include "child.hpp"
#include "support.hpp"

namespace poolproof::test {
namespace {

TEST_P(Hardened, InAForkedChildThePoolIsTerminatedAndSaysWhy) {
  Gate gate;
  auto pool = std::make_unique<ThreadPool>(with({.rejection = Rejection::discard}));
  auto finished = pool->submit([] { return 4; });
  gate.occupy(*pool);
  auto queued = pool->submit([] { return 5; });
  expect_in_child([&] {
    EXPECT_THROW(pool->execute(nothing), RejectedExecution);
    EXPECT_THROW(pool->submit_for(Timeout::forever(), nothing), RejectedExecution);
    EXPECT_THROW(pool->set_max_size(2), std::logic_error);
    EXPECT_THROW(pool->prestart_all_core_threads(), std::logic_error);
    EXPECT_FALSE(pool->remove(queued.id()));
    EXPECT_TRUE(pool->is_terminated());
    EXPECT_EQ(pool->stats(), Stats{});
    pool->shutdown();
    EXPECT_TRUE(pool->shutdown_now().empty());
    EXPECT_TRUE(pool->await_idle() && pool->await_termination());
    EXPECT_EQ(finished.get(), 4);
    EXPECT_EQ(drop_reason(queued), DropReason::abandoned);
    pool.reset();
  });
  gate.open();
  EXPECT_EQ(queued.get(), 5);
}

// As in a program that makes its pool and then becomes a daemon.
TEST(Fork, APoolThatHasStartedNoThreadWorksInTheChild) {
  const auto no_thread = [](const auto&) { return std::thread(); };
  auto pool = std::make_unique<ThreadPool>();
  pool->set_thread_factory([&] { return ThreadPlan{.start = no_thread}; });
  EXPECT_ANY_THROW(pool->execute(nothing));
  pool->set_thread_factory({});
  expect_in_child([&] {
    EXPECT_EQ(pool->submit([] { return 1; }).get(), 1);
    pool.reset();
  });
}

TEST(Fork, AWorkerWhoseTaskForksRunsNoOtherTaskInTheChild) {
  const pid_t parent = getpid();
  Gate gate;
  ThreadPool pool({.thread_factory = [&] {
    return ThreadPlan{.start = [&](std::function<void()> body) {
      return std::thread([parent, body = std::move(body)] {
        body();
        if (getpid() != parent) _exit(0);
      });
    }};
  }});
  gate.occupy(pool);
  std::atomic<pid_t> child = 0;
  pool.execute([&] { child = fork(); });
  auto next = pool.submit([parent] {
    if (getpid() != parent) _exit(1);
  });
  gate.open();
  next.get();
  EXPECT_EQ(status_of(child), 0);
}

}  // namespace
}  // namespace poolproof::test
