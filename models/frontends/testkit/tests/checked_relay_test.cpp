// All that the executor for Asio shares between threads, under the checker.
#include <poolproof/detail/relay.hpp>

#include "checked_async.hpp"

namespace poolproof::async_checks {
namespace {

using Relay = detail::Relay<R>;

TEST(CheckedRelay, AFullPoolDelaysAHandlerAndLosesNone) {
  const auto body = [] {
    Plain<std::string> ran;
    Pool pool({.queue_capacity = 1, .rejection = Rejection::discard_oldest});
    const auto relay = Relay::open(pool);
    pool.execute([] {});
    relay->post([&] { ran.write() += 'a'; });
    pool.execute([] {});
    relay->post([&] { ran.write() += 'b'; });
    relay->await_idle(Timeout::forever());
    record(ran.read());
    relay->close();
  };
  expect_outcomes({"ab"}, body, 1);
}

TEST(CheckedRelay, EachHandlerIsRunOrDestroyedAtAShutdown) {
  const auto body = [] {
    Plain<bool> captured;
    Plain<bool> ran;
    Pool pool;
    const auto relay = Relay::open(pool);
    pool.prestart_core_thread();
    Thread stopper([&] { pool.shutdown_now(); });
    relay->post([&, alive = Alive(captured)] { ran.write() = true; });
    relay->await_idle(Timeout::forever());
    EXPECT_FALSE(captured.read());
    record(ran.read() ? "ran" : "destroyed");
    stopper.join();
    relay->close();
  };
  expect_outcomes({"ran", "destroyed"}, body, 1);
}

TEST(CheckedRelay, ClosingWaitsForAHandlerThatRuns) {
  const auto body = [] {
    Plain<bool> captured;
    Plain<bool> ran;
    Pool pool({.queue_capacity = 0});
    const Occupied occupied(pool);
    const auto relay = Relay::open(pool);
    Thread freer([&] { occupied.end(); });
    relay->post([&, alive = Alive(captured)] { ran.write() = true; });
    relay->close();
    EXPECT_FALSE(captured.read());
    record(ran.read() ? "ran" : "destroyed");
    freer.join();
  };
  expect_outcomes({"ran", "destroyed"}, body, 2);
}

TEST(CheckedRelay, ClosingEndsTheWaitForRoom) {
  const auto body = [] {
    Pool pool({.queue_capacity = 1});
    const Occupied occupied(pool);
    pool.execute([] {});
    const auto relay = Relay::open(pool);
    relay->post([] { record("ran"); });
    relay->close();
    record("closed");
  };
  expect_outcomes({"closed"}, body, 2);
}

TEST(CheckedRelay, OutstandingWorkKeepsItBusy) {
  const auto body = [] {
    Plain<bool> ran;
    Pool pool;
    const auto relay = Relay::open(pool);
    relay->begin_work();
    Thread operation([&] {
      relay->post([&] { ran.write() = true; });
      relay->end_work();
    });
    relay->await_idle(Timeout::forever());
    record(ran.read() ? "ran" : "early");
    operation.join();
    relay->close();
  };
  expect_outcomes({"ran"}, body, 1);
}

}  // namespace
}  // namespace poolproof::async_checks
