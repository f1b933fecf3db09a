// Threads that end in ways that the pool did not plan, or never begin.
#include <pthread.h>
#include <unistd.h>

#include <memory>

#include "support.hpp"

namespace poolproof::test {
namespace {

[[noreturn]] void exit_thread() { pthread_exit(nullptr); }

[[noreturn]] void cancel_thread() {
  pthread_cancel(pthread_self());
  for (;;) pthread_testcancel();
}

Options::ThreadFactory starting_with(std::function<std::thread(std::function<void()>)> start) {
  return [start = std::move(start)] { return ThreadPlan{.start = start}; };
}

TEST_P(Hardened, ATaskMayEndItsThread) {
  for (const auto end : {exit_thread, cancel_thread}) {
    std::atomic<int> errors = 0;
    ThreadPool pool(with({.on_error = [&](const std::exception_ptr&) { ++errors; }}));
    pool.execute(end);
    EXPECT_EQ(drop_reason(pool.submit(end)), DropReason::abandoned);
    EXPECT_EQ(pool.submit([] { return 1; }).get(), 1);
    pool.await_idle();
    EXPECT_EQ(errors, 2);
    EXPECT_EQ(pool.completed_task_count(), 3);
    EXPECT_EQ(pool.submitted_count(), 0);
  }
}

TEST(ThreadEnds, AHookMayEndItsThread) {
  ThreadPool pool({.before_task =
                       [](const Task& task) {
                         if (task.tag() == 1) exit_thread();
                       },
                   .on_error = ignore_error});
  EXPECT_EQ(drop_reason(pool.submit(nothing, {.tag = 1})), DropReason::abandoned);
  EXPECT_EQ(drop_reason(pool.submit(nothing)), std::nullopt);
}

TEST(ThreadEnds, TheAfterHookIsNotCalledOnAThreadThatIsEnding) {
  std::atomic<int> calls = 0;
  ThreadPool pool({.after_task =
                       [&](const auto&...) {
                         ++calls;
                         exit_thread();
                       },
                   .on_error = ignore_error});
  pool.execute(exit_thread);
  pool.execute(nothing);
  pool.shutdown();
  pool.await_termination();
  EXPECT_EQ(calls, 1);
}

TEST(ThreadEnds, ACancellationWaitsForThePoolsDestructor) {
  bool destroyed = false;
  std::thread([&] {
    pthread_cancel(pthread_self());
    const pid_t owner = gettid();
    ThreadPool().execute([owner] { eventually([&] { return is_asleep(owner); }); });
    destroyed = true;
  }).join();
  EXPECT_TRUE(destroyed);
}

TEST(ThreadEnds, ACancellationThatOutlastsItsTaskEndsTheIdleWorker) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps the poison of frames that a cancellation unwinds";
#endif
  for (const std::optional<std::int64_t> capacity : {std::optional<std::int64_t>(), {0}}) {
    std::atomic<int> errors = 0;
    ThreadPool pool({.queue_capacity = capacity, .on_error = [&](const auto&) { ++errors; }});
    pool.execute([] { pthread_cancel(pthread_self()); });
    ASSERT_TRUE(eventually([&] { return errors == 1; }));
    EXPECT_EQ(pool.submit_for(Timeout::forever(), [] { return 1; }).get(), 1);
    EXPECT_TRUE(pool.await_idle(120s));
  }
}

TEST(ThreadEnds, ACancellationWaitsWhileTheWorkerLeaves) {
  std::atomic<int> hooks_finished = 0;
  const auto hook = [&](const auto&...) {
    pthread_testcancel();
    ++hooks_finished;
  };
  Gate gate;
  ThreadPool pool({.on_terminated = hook, .on_error = hook});
  pool.execute([&] {
    gate.pass();
    pthread_cancel(pthread_self());
    pool.shutdown_now();
    fail();
  });
  gate.open();
  pool.await_termination();
  EXPECT_EQ(hooks_finished, 2);
}

TEST_P(Hardened, AFactoryThatStartsNoThreadIsAFailedStart) {
  ThreadPool pool(with(
      {.core = 0, .thread_factory = starting_with([](const auto&) { return std::thread(); })}));
  EXPECT_THROW(pool.execute([] { ADD_FAILURE(); }), std::runtime_error);
  EXPECT_EQ(pool.stats(), Stats{});
}

TEST(ThreadEnds, AThreadThatNeverCallsItsBodyGivesUpItsTask) {
  std::atomic<int> errors = 0;
  ThreadPool pool({.thread_factory = starting_with([](std::function<void()> body) {
                     return std::thread([uncalled = std::move(body)] {});
                   }),
                   .on_error = [&](const auto&) { ++errors; }});
  EXPECT_EQ(drop_reason(pool.submit(nothing)), DropReason::abandoned);
  pool.shutdown();
  pool.await_termination();
  EXPECT_EQ(errors, 1);
}

TEST(ThreadEnds, AFactoryMayDetachItsThreadAndATaskThereMayDestroyThePool) {
  Gate before_body;
  std::atomic<bool> destroyed = false;
  auto pool = std::make_unique<ThreadPool>(
      Options{.thread_factory = starting_with([&](std::function<void()> body) {
                std::thread([&before_body, body = std::move(body)] {
                  before_body.pass();
                  body();
                }).detach();
                return std::thread();
              })});
  pool->execute([&] {
    pool.reset();
    destroyed = true;
  });
  before_body.open();
  EXPECT_TRUE(eventually([&] { return destroyed.load(); }));
}

/// Holds its thread, as that ends, until the gate opens, and then drops what it owns.
struct Farewell {
  ~Farewell() { gate->pass(); }
  Gate* gate = nullptr;
  std::shared_ptr<void> owned;
};

// The second worker to retire joins the first, whose thread_local then drops the pool.
TEST_P(Hardened, TheLastOwnerMayBeAThreadLocalOfAWorkerThatIsBeingJoined) {
  Gate second_worker;
  Gate farewell;
  std::atomic<bool> destroyed = false;
  std::atomic<pid_t> second_id = 0;
  const auto destroy = [&](ThreadPool* pool) {
    delete pool;
    destroyed = true;
  };
  std::shared_ptr<ThreadPool> pool(
      new ThreadPool(with({.core = 2, .keep_alive = 1ms, .core_timeout = true})), destroy);
  pool->execute([&] {
    second_id = gettid();
    second_worker.pass();
  });
  second_worker.await_arrivals(1);
  pool->submit([&] {
        thread_local Farewell last;
        last.gate = &farewell;
        last.owned = pool;
      })
      .get();
  farewell.await_arrivals(1);
  second_worker.open();
  ASSERT_TRUE(eventually([&] { return pool->pool_size() == 0 && is_asleep(second_id); }));
  pool.reset();
  farewell.open();
  EXPECT_TRUE(eventually([&] { return destroyed.load(); }));
}

}  // namespace
}  // namespace poolproof::test
