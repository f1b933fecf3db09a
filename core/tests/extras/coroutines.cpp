// Coroutines on real threads.
#include <memory>

#include <poolproof/coroutine.hpp>

#include "../support.hpp"
#include "chains.hpp"

namespace poolproof::test {
namespace {

Future<std::thread::id> thread_after_hop(ThreadPool& pool, std::shared_ptr<int> /*frame*/ = {}) {
  co_await pool.schedule({.tag = 7});
  co_return std::this_thread::get_id();
}

template <class Awaited>
Future<int> plus_one(Awaited awaited, FlatStack* stack = nullptr) {
  const int value = co_await awaited;
  if (stack != nullptr) stack->mark();
  co_return value + 1;
}

/// A coroutine type of another library's, which destroys its frame wherever that has come to.
struct Foreign {
  struct promise_type {
    Foreign get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { ADD_FAILURE(); }
  };
  std::coroutine_handle<> frame;
};

TEST(Coroutines, TheFrameIsGoneWhenTheFutureIsReady) {
  std::atomic<std::uint32_t> tag = 0;
  ThreadPool pool({.before_task = [&](const Task& task) { tag = task.tag(); }});
  const auto frame = std::make_shared<int>();
  EXPECT_NE(thread_after_hop(pool, frame).get(), std::this_thread::get_id());
  EXPECT_EQ(frame.use_count(), 1);
  EXPECT_EQ(tag, 7U);
}

TEST(Coroutines, TheyCarryMoveOnlyValuesAndExceptions) {
  ThreadPool pool;
  const auto unwrap = [&]() -> Future<std::unique_ptr<int>> {
    co_return co_await make_ready_future(std::make_unique<int>(7));
  };
  const auto failing = [&]() -> Future<void> { co_await pool.submit(fail); };
  EXPECT_EQ(*unwrap().get(), 7);
  EXPECT_THROW(failing().get(), std::runtime_error);
  EXPECT_THROW(plus_one(Future<int>()).get(), std::future_error);
}

TEST_P(Hardened, ACoroutineThatThePoolDoesNotRunIsResumedWithAnError) {
  Gate gate;
  const auto frame = std::make_shared<int>();
  ThreadPool pool(with({.queue_capacity = 1}));
  gate.occupy(pool);
  auto oldest = thread_after_hop(pool, frame);
  EXPECT_THROW(thread_after_hop(pool, frame).get(), RejectedExecution);
  pool.set_rejection(Rejection::discard);
  EXPECT_EQ(drop_reason(thread_after_hop(pool, frame)), DropReason::discarded);
  pool.set_rejection(Rejection::discard_oldest);
  auto newest = thread_after_hop(pool, frame);
  EXPECT_EQ(drop_reason(oldest), DropReason::evicted);
  pool.shutdown_now();
  EXPECT_EQ(drop_reason(newest), DropReason::abandoned);
  EXPECT_EQ(frame.use_count(), 1);
}

TEST(Coroutines, APoolWithNoThreadAbandonsThemWhenItIsDestroyed) {
  std::optional<ThreadPool> pool(Options{.thread_factory = [] { return std::nullopt; }});
  auto stranded = thread_after_hop(*pool);
  pool.reset();
  EXPECT_EQ(drop_reason(stranded), DropReason::abandoned);
}

TEST(Coroutines, AHandlerMayKeepTheTicketAndThrow) {
  Task kept;
  ThreadPool pool({.thread_factory = [] { return std::nullopt; },
                   .on_rejected =
                       [&](Task& task) {
                         kept = std::move(task);
                         fail();
                       }});
  pool.execute(nothing);
  pool.shutdown();
  auto later = thread_after_hop(pool);
  EXPECT_FALSE(later.is_ready());
  kept();
  EXPECT_EQ(later.get(), std::this_thread::get_id());
}

TEST(Coroutines, ACancelledOneStopsAtItsNextAwait) {
  Promise<int> promise;
  bool went_on = false;
  const auto body = [&]() -> Future<void> {
    co_await promise.get_future();
    went_on = true;
  };
  EXPECT_TRUE(body().cancel());
  promise.set_value(1);
  EXPECT_FALSE(went_on);
}

TEST(Coroutines, ManyMayAwaitASharedFuture) {
  Promise<int> promise;
  const SharedFuture<int> shared = promise.get_future().share();
  std::vector futures{plus_one(shared), plus_one(shared)};
  promise.set_value(1);
  for (Future<int>& future : futures) EXPECT_EQ(future.get(), 2);
}

TEST(Coroutines, ALongChainNeedsNoStack) {
  FlatStack stack;
  Promise<int> promise;
  Future<int> end = promise.get_future();
  for (int link = 0; link < chain_length(); ++link) end = plus_one(std::move(end), &stack);
  promise.set_value(0);
  EXPECT_EQ(end.get(), chain_length());
}

TEST(Coroutines, NorDoesALoopThatItsCallerRuns) {
  Gate gate;
  ThreadPool full({.queue_capacity = 0, .rejection = Rejection::caller_runs});
  gate.occupy(full);
  FlatStack stack;
  const auto loop = [&]() -> Future<void> {
    for (int turn = 0; turn < chain_length(); ++turn) {
      co_await full.schedule();
      stack.mark();
    }
  };
  EXPECT_TRUE(loop().is_ready());
  gate.open();
}

TEST(Coroutines, AnotherLibrarysAwaiterMayResumeOne) {
  struct Parking : std::suspend_always {
    Parking() = default;
    Parking(const Parking&) = delete;
    void await_suspend(std::coroutine_handle<> coroutine) { parked = coroutine; }
    std::coroutine_handle<> parked;
  } parking;
  Promise<int> promise;
  const auto body = [&]() -> Future<int> {
    const int value = co_await promise.get_future();
    co_await parking;
    co_return value;
  };
  Future<int> end = plus_one(body());
  promise.set_value(1);
  std::thread(parking.parked).join();
  EXPECT_EQ(end.get(), 2);
}

TEST(Coroutines, AnotherLibrarysMayBeDestroyedWhileSuspended) {
  Gate gate;
  ThreadPool pool;
  gate.occupy(pool);
  Promise<int> promise;
  const auto body = [&](bool hops) -> Foreign {
    if (hops) co_await pool.schedule();
    if (!hops) co_await promise.get_future();
    ADD_FAILURE() << "It was resumed.";
  };
  body(true).frame.destroy();
  body(false).frame.destroy();
  promise.set_value(1);
  gate.open();
  EXPECT_TRUE(pool.await_idle());
}

}  // namespace
}  // namespace poolproof::test
