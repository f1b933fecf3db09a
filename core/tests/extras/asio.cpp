// The pool under Boost.Asio.
#include <utility>  // Boost 1.74 uses std::exchange without it.

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <memory>
#include <numeric>

#include <poolproof/asio.hpp>

#include "../support.hpp"

namespace poolproof::test {
namespace {

namespace asio = boost::asio;

TEST(Asio, AStrandOutlivesRefusalAndEviction) {
  for (const Rejection policy :
       {Rejection::abort, Rejection::caller_runs, Rejection::discard, Rejection::discard_oldest}) {
    Gate gate;
    ThreadPool pool({.core = 2, .queue_capacity = 1, .rejection = policy});
    AsioContext context(pool);
    const auto strand = asio::make_strand(context);
    std::vector<int> ran;
    gate.occupy(pool, 2);
    if (policy != Rejection::discard_oldest) pool.execute(nothing);
    for (int number = 0; number < 1000; ++number) {
      asio::post(strand, [&ran, number] { ran.push_back(number); });
      if (number == 0 && policy == Rejection::discard_oldest) pool.execute(nothing);
      if (number != 10) continue;
      EXPECT_TRUE(ran.empty());
      gate.open();
    }
    EXPECT_TRUE(context.await_idle(120s));
    std::vector<int> all(1000);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(ran, all);
  }
}

TEST(Asio, AStrandOutlivesAHandlerThatThrows) {
  std::atomic<int> errors = 0;
  ThreadPool pool({.on_error = [&](const std::exception_ptr&) { ++errors; }});
  AsioContext context(pool);
  const auto strand = asio::make_strand(context);
  bool ran = false;
  asio::post(strand, &fail);
  asio::post(strand, [&ran] { ran = true; });
  EXPECT_TRUE(context.await_idle(120s) && ran);
  EXPECT_TRUE(eventually([&] { return errors == 1; }));
}

TEST(Asio, AHandlerOutlivesAThreadThatFailsToStart) {
  std::atomic<int> attempts = 0;
  ThreadPool pool({.thread_factory = [&] {
    if (++attempts < 4) fail();
    return ThreadPlan{};
  }});
  AsioContext context(pool);
  bool ran = false;
  asio::post(context, [&ran] { ran = true; });
  EXPECT_TRUE(context.await_idle(120s) && ran);
}

TEST(Asio, TimersAndCoroutinesRunOnThePool) {
  ThreadPool pool;
  const std::thread::id worker = pool.submit([] { return std::this_thread::get_id(); }).get();
  AsioContext context(pool);
  std::thread::id woken_on;
#ifdef BOOST_ASIO_HAS_CO_AWAIT
  const auto sleeper = [&]() -> asio::awaitable<void> {
    asio::steady_timer timer(co_await asio::this_coro::executor, 5ms);
    co_await timer.async_wait(asio::use_awaitable);
    woken_on = std::this_thread::get_id();
  };
  asio::co_spawn(context, sleeper, asio::detached);
#else  // Boost 1.74 does not know that clang has coroutines.
  asio::steady_timer timer(context, 5ms);
  timer.async_wait([&](boost::system::error_code) { woken_on = std::this_thread::get_id(); });
#endif
  EXPECT_TRUE(context.await_idle(120s));
  EXPECT_EQ(woken_on, worker);
}

TEST(Asio, AHandlerCannotAwaitItsContext) {
  ThreadPool pool;
  AsioContext context(pool);
  AsioContext other(pool);
  asio::post(asio::make_strand(context), [&] {
    EXPECT_THROW(context.await_idle(), std::system_error);
    EXPECT_FALSE(context.await_idle(1ms));
    EXPECT_TRUE(other.await_idle());
  });
  EXPECT_TRUE(context.await_idle(120s));
  EXPECT_TRUE(pool.submit([&] { return context.await_idle(); }).get());
}

TEST(Asio, DestructionFreesWhatHasNotRun) {
  for (const bool stops : {false, true}) {
    Gate gate;
    ThreadPool pool({.queue_capacity = 1});
    gate.occupy(pool);
    const auto capture = std::make_shared<int>();
    const auto handler = [capture] { ADD_FAILURE() << "It ran."; };
    std::vector<Task> unrun;
    {
      AsioContext context(pool);
      const auto strand = asio::make_strand(context);
      for (int time = 0; time < 3; ++time) asio::post(strand, handler);
      asio::post(context, handler);
      if (stops) unrun = pool.shutdown_now();
    }
    EXPECT_EQ(capture.use_count(), 2);
    gate.open();
  }
}

/// As the newest service, it is the first to be shut down.
struct Onlooker : asio::execution_context::service {
  static inline asio::execution_context::id id;

  explicit Onlooker(asio::execution_context& context) : service(context) {}
  void shutdown() override {
    EXPECT_TRUE(asio::use_service<asio::detail::io_context_impl>(context()).stopped());
  }
};

TEST(Asio, DestructionStopsAsiosThreadBeforeItsServices) {
  ThreadPool pool;
  const auto capture = std::make_shared<int>();
  for (int round = 0; round < 20; ++round) {
    AsioContext context(pool);
    for (int number = 0; number < 100; ++number) {
      const auto delay = number * std::chrono::microseconds(50);
      const auto timer = std::make_shared<asio::steady_timer>(context, delay);
      timer->async_wait([timer, capture](boost::system::error_code) {});
    }
    asio::use_service<Onlooker>(context);
  }
  EXPECT_EQ(capture.use_count(), 1);
}

}  // namespace
}  // namespace poolproof::test
