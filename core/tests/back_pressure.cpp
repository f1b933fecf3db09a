// Refusals that give the task back, the limits of waits, and waits that could never end.
#include <array>
#include <functional>
#include <memory>
#include <system_error>

#include "support.hpp"

namespace poolproof::test {
namespace {

int seven() { return 7; }

TEST_P(Hardened, TryExecuteGivesTheTaskBackAndBypassesThePolicy) {
  Gate gate;
  Log log;
  ThreadPool pool(with({.queue_capacity = 1, .rejection = Rejection::discard_oldest}));
  gate.occupy(pool);
  const Attempt queued = pool.try_execute(log.task(1));
  EXPECT_TRUE(queued && !queued.task && queued.id != TaskId::none);

  Attempt full = pool.try_execute(log.task(2, {.tag = 9}));
  EXPECT_EQ(full.refusal, Refusal::full);
  EXPECT_EQ(full.task.tag(), 9U);
  EXPECT_EQ(pool.submitted_count(), 2);
  gate.open();
  EXPECT_TRUE(pool.try_execute_for(120s, std::move(full.task)));

  pool.shutdown();
  Attempt late = pool.try_execute(log.task(3));
  EXPECT_EQ(late.refusal, Refusal::shut_down);
  pool.await_termination();
  late.task();
  EXPECT_EQ(log.ran, (std::vector{1, 2, 3}));
  EXPECT_EQ(pool.metrics().refused, 2);
}

TEST(TrySubmit, TheFutureFollowsTheTaskThatCameBack) {
  ThreadPool pool;
  EXPECT_EQ(pool.try_submit(seven).future.get(), 7);
  pool.shutdown();
  auto run = pool.try_submit(seven);
  EXPECT_FALSE(run || run.future.is_ready());
  run.task();
  EXPECT_EQ(run.future.get(), 7);
  auto let_go = pool.try_submit(seven);
  let_go.task = {};
  EXPECT_EQ(drop_reason(let_go.future), DropReason::abandoned);
}

TEST_P(Hardened, EachWaitEndsAtAStopRequestOrATimePoint) {
  using Callables = std::array<int (*)(), 1>;
  const std::array<bool (*)(ThreadPool&, const WaitLimit&), 3> on_a_full_pool{
      [](ThreadPool& pool, const WaitLimit& limit) { return pool.await_idle(limit); },
      [](ThreadPool& pool, const WaitLimit& limit) { return pool.await_termination(limit); },
      [](ThreadPool& pool, const WaitLimit& limit) {
        return static_cast<bool>(pool.try_execute_for(limit, nothing));
      }};
  const auto stopping = [](const std::function<void(const std::stop_token&)>& wait) {
    std::atomic<int> thread = 0;
    const std::jthread waiter([&](const std::stop_token& stop) {
      thread = gettid();
      wait(stop);
    });
    EXPECT_TRUE(eventually([&] { return thread != 0 && is_asleep(thread); }));
  };

  Gate gate;
  ThreadPool pool(with({.queue_capacity = 2}));
  gate.occupy(pool);
  stopping([&](const auto& stop) {
    EXPECT_TRUE(pool.invoke_all(Callables{seven}, stop)[0].is_cancelled());
  });
  stopping(
      [&](const auto& stop) { EXPECT_THROW(pool.invoke_any(Callables{seven}, stop), TimedOut); });
  while (pool.try_execute(nothing)) continue;
  for (const auto wait : on_a_full_pool) {
    stopping([&](const auto& stop) { EXPECT_FALSE(wait(pool, {1h, stop})); });
    const auto deadline = std::chrono::steady_clock::now() + 1ms;
    EXPECT_FALSE(wait(pool, deadline));
    EXPECT_GE(std::chrono::steady_clock::now(), deadline);
    EXPECT_FALSE(wait(pool, std::chrono::system_clock::time_point::min()));
  }
  gate.open();
  EXPECT_TRUE(pool.await_idle(std::chrono::system_clock::time_point::max()));
}

TEST(Waits, TakeWhateverConvertsToATimeout) {
  struct Setting {
    operator Timeout() const { return 5s; }  // NOLINT(*-explicit-*)
  };
  const WaitLimit limit = Setting{};
  EXPECT_EQ(limit.time, Timeout(5s));
}

TEST_P(Hardened, ATaskThatAwaitsItsOwnPoolGetsAnError) {
  ThreadPool other;
  ThreadPool pool(with({}));
  auto future = pool.submit([&] {
    EXPECT_THROW(pool.await_termination(), std::system_error);
    EXPECT_FALSE(pool.await_idle(1ns));
    EXPECT_TRUE(other.await_idle());
    pool.await_idle();
  });
  try {
    future.get();
    ADD_FAILURE();
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.code(), std::errc::resource_deadlock_would_occur);
  }
}

TEST(HandOff, NeverRefusesALoneCallerAfterGet) {
  for (const Timeout keep_alive : {Timeout(1h), Timeout()}) {
    ThreadPool pool({.core = 0, .max = 1, .keep_alive = keep_alive, .queue_capacity = 0});
    for (int round = 0; round < 300; ++round) pool.submit(seven).get();
    EXPECT_EQ(pool.metrics().refused, 0);
  }
}

TEST(HandOff, RefusesInTheEndIfAHookHoldsTheWorkerUp) {
  Gate gate;
  ThreadPool pool({.queue_capacity = 0, .after_task = [&](auto&, auto) { gate.pass(); }});
  pool.submit(seven).get();
  EXPECT_EQ(pool.try_execute(nothing).refusal, Refusal::full);
  gate.open();
}

}  // namespace
}  // namespace poolproof::test
