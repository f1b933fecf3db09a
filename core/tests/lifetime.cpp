// Shutting down, waiting, and who frees what.
#include <memory>

#include "support.hpp"

namespace poolproof::test {
namespace {

/// A move-only resource that calls `action` when it is freed.
template <class Action>
auto on_release(Action action) {
  auto release = [action](const char*) { action(); };
  return std::unique_ptr<const char, decltype(release)>("", release);
}

TEST_P(Hardened, ShutdownLetsAcceptedTasksFinish) {
  Gate gate;
  Log log;
  ThreadPool pool(with(Options::single()));
  gate.occupy(pool);
  pool.execute(log.task(1));
  EXPECT_EQ(pool.run_state(), RunState::running);
  pool.shutdown();
  EXPECT_TRUE(pool.is_terminating());
  EXPECT_FALSE(pool.await_termination(1ms));
  EXPECT_FALSE(pool.await_idle(1ms));
  gate.open();
  EXPECT_TRUE(pool.await_termination(std::chrono::seconds::max()));
  EXPECT_TRUE(pool.is_terminated());
  EXPECT_EQ(log.ran, std::vector{1});
}

TEST_P(Hardened, TerminationComesOnlyAfterTheTerminatedHook) {
  Gate hook;
  ThreadPool pool(with({.on_terminated = [&] { hook.pass(); }}));
  const std::jthread owner([&] { pool.shutdown(); });
  hook.await_arrivals(1);
  EXPECT_EQ(pool.run_state(), RunState::tidying);
  EXPECT_FALSE(pool.await_termination(0s));
  hook.open();
  EXPECT_TRUE(pool.await_termination());
}

// BS::thread_pool 110.
TEST_P(Hardened, EveryWaiterReturns) {
  Gate gate;
  ThreadPool pool(with(Options::single()));
  gate.occupy(pool);
  std::vector<std::jthread> waiters;
  for (int each = 0; each < 2; ++each) {
    waiters.emplace_back([&] { EXPECT_TRUE(pool.await_idle()); });
    waiters.emplace_back([&] { EXPECT_TRUE(pool.await_termination()); });
  }
  gate.open();
  pool.shutdown();
}

// BS::thread_pool 93 and 107, Poco 5213; with no keep-alive, folly commit a574e130f.
TEST_P(Hardened, IsDestroyedAtOnceOrWhileWorkersRetire) {
  std::atomic<int> runs = 0;
  for (int round = 0; round < 25; ++round) {
    ThreadPool(with(Options::fixed(2))).prestart_all_core_threads();
    ThreadPool retiring(with({.core = 0, .max = 2, .keep_alive = 0s}));
    for (int task = 0; task < 2; ++task) retiring.execute([&] { ++runs; });
  }
  EXPECT_EQ(runs, 50);
}

// BS::thread_pool 124 and 145.
TEST_P(Hardened, ACaptureIsFreedAsItsTaskEndsAndOutsideEveryLock) {
  std::atomic<int> freed = 0;
  Gate gate;
  ThreadPool pool(with(Options::single()));
  const auto holder = [&] {
    return [resource = on_release([&] {
              std::thread([&] { static_cast<void>(pool.stats()); }).join();  // Takes the locks.
              ++freed;
            })] {};
  };
  const auto future = pool.submit(holder());
  future.wait();
  EXPECT_EQ(freed, 1);
  pool.execute(holder());
  pool.await_idle();
  EXPECT_EQ(freed, 2);
  gate.occupy(pool);
  pool.remove(pool.execute(holder()));
  EXPECT_EQ(freed, 3);
  pool.submit(holder()).cancel();
  pool.purge();
  EXPECT_EQ(freed, 4);
  gate.open();
}

// PhotonLibOS 1561 and libcoro 420.
TEST_P(Hardened, ATaskOrItsCaptureMayDropTheLastReference) {
  for (const bool in_the_task : {true, false}) {
    Gate gate;
    std::atomic<bool> state_freed = false;
    {
      const std::shared_ptr witness = on_release([&] { state_freed = true; });
      auto pool = std::make_shared<ThreadPool>(with({.on_terminated = [witness] {}}));
      pool->execute([&gate, pool, in_the_task]() mutable {
        gate.pass();
        if (in_the_task) pool.reset();
      });
    }
    gate.open();
    EXPECT_TRUE(eventually([&] { return state_freed.load(); }));
  }
}

// folly commit ebb45e070.
TEST_P(Hardened, MayBeDestroyedWhileItsSubmitterIsInsideExecute) {
  Gate worker;
  Gate caller;
  std::atomic<bool> state_freed = false;
  std::shared_ptr witness = on_release([&] { state_freed = true; });
  auto pool = std::make_unique<ThreadPool>(with({.queue_capacity = 1,
                                                 .rejection = Rejection::caller_runs,
                                                 .on_terminated = [kept = std::move(witness)] {}}));
  worker.occupy(*pool);
  pool->execute(nothing);
  std::thread submitter([&caller, &target = *pool] { target.execute(caller.task()); });
  caller.await_arrivals(1);
  worker.open();
  pool.reset();
  EXPECT_FALSE(state_freed);
  caller.open();
  submitter.join();
  EXPECT_TRUE(state_freed);
}

TEST(Lifetime, AFutureOutlivesItsPool) {
  auto future = ThreadPool().submit([] { return 3; });
  EXPECT_EQ(future.get(), 3);
}

}  // namespace
}  // namespace poolproof::test
