// Futures that compose, under the checker. A test with no bound covers every schedule.
#include <memory>
#include <vector>

#include "checked_async.hpp"

namespace poolproof::async_checks {
namespace {

int add_one(int value) { return value + 1; }
Future<int> and_one(Future<int> future) { return std::move(future).then(&add_one); }

TEST(CheckedCompose, TheFirstToSetAPromiseWins) {
  expect_outcomes({"1", "failed", "cancelled"}, [] {
    Promise<int> promise;
    Future<int> future = promise.get_future();
    Count winners;
    Thread setter([&] { winners += promise.set_value(1); });
    Thread failer(
        [&] { winners += promise.set_exception(std::make_exception_ptr(std::range_error(""))); });
    winners += future.cancel();
    record(ending_of(future));
    setter.join();
    failer.join();
    EXPECT_EQ(winners.load(), 1);
  });
}

TEST(CheckedCompose, AReaderMayDestroyThePromiseAtOnce) {
  expect_outcomes({"1"}, [] {
    auto promise = std::make_unique<Promise<int>>();
    Thread setter([raw = promise.get()] { raw->set_value(1); });
    record(ending_of(promise->get_future()));
    promise.reset();
    setter.join();
  });
}

TEST(CheckedCompose, AChainRacesWithItsValueAndACancel) {
  expect_outcomes({"3", "cancelled"}, [] {
    Promise<int> promise;
    Plain<bool> captured;
    Thread setter([&] { promise.set_value(1); });
    Thread canceller([&] { promise.get_future().cancel(); });
    Future<int> end = and_one(promise.get_future()).then([alive = Alive(captured)](int value) {
      return value + 1;
    });
    const std::string ending = ending_of(end);
    EXPECT_EQ(end.is_cancelled(), ending == "cancelled");
    EXPECT_FALSE(captured.read());
    record(ending);
    setter.join();
    canceller.join();
  });
}

TEST(CheckedCompose, ACancelledLinkIsNotCalled) {
  expect_outcomes({"1 called", "cancelled called", "cancelled"}, [] {
    Promise<int> promise;
    Plain<bool> called;
    Future<int> end = promise.get_future().then([&](int value) {
      called.write() = true;
      return value;
    });
    Thread setter([&] { promise.set_value(1); });
    end.cancel();
    setter.join();
    record(ending_of(end) + (called.read() ? " called" : ""));
  });
}

TEST(CheckedCompose, ALinkFollowsTheFutureThatItReturns) {
  expect_outcomes({"2", "cancelled"}, [] {
    Promise<void> outer;
    Promise<int> inner;
    Thread first([&] { outer.set_value(); });
    Thread second([&] { inner.set_value(2); });
    Future<int> end = outer.get_future().then([&] { return inner.get_future(); });
    inner.get_future().cancel();
    record(ending_of(end));
    first.join();
    second.join();
  });
}

TEST(CheckedCompose, ALinkOnAPoolRacesWithItsDestruction) {
  const auto body = [] {
    Promise<int> promise;
    std::optional<Pool> pool(std::in_place);
    Future<int> end = promise.get_future().then(*pool, &add_one);
    Thread setter([&] { promise.set_value(1); });
    pool.reset();
    record(ending_of(end));
    setter.join();
  };
  expect_outcomes({"2", "refused"}, body, 3);
}

TEST(CheckedCompose, ACancelAsksTheTaskToStopBeforeAnyContinuation) {
  const auto body = [] {
    Pool pool;
    Future<void> task = pool.submit([](const CheckedSync::stop_token& stop) {
      while (!stop.stop_requested()) CheckedSync::this_thread::yield();
    });
    Future<void> end = Future<void>(task).handle([&](Future<void> /*task*/) { pool.await_idle(); });
    task.cancel();
    record(ending_of(end));
  };
  expect_outcomes({"done"}, body, 2);
}

TEST(CheckedCompose, EveryReaderOfASharedFutureSeesTheValue) {
  expect_outcomes({"1 2"}, [] {
    Promise<int> promise;
    const auto shared = promise.get_future().share();
    Thread setter([&] { promise.set_value(1); });
    Thread reader([&] { EXPECT_EQ(shared.get(), 1); });
    const std::string next = ending_of(shared.then(&add_one));
    record(std::to_string(shared.get()) + ' ' + next);
    EXPECT_THROW(promise.get_future().get(), std::future_error);
    setter.join();
    reader.join();
  });
}

TEST(CheckedCompose, WhenAllWaitsForEveryFuture) {
  expect_outcomes({"12", "cancelled"}, [] {
    std::array<Promise<int>, 2> promises;
    Thread first([&] { promises[0].set_value(1); });
    Thread second([&] { promises[1].set_value(2); });
    auto all = when_all(std::vector{promises[0].get_future(), promises[1].get_future()});
    promises[0].get_future().cancel();
    record(
        ending_of(std::move(all).then([](std::vector<int> got) { return 10 * got[0] + got[1]; })));
    EXPECT_TRUE(promises[1].get_future().is_ready());
    first.join();
    second.join();
  });
}

TEST(CheckedCompose, WhenAnyTakesExactlyOneResult) {
  expect_outcomes({"0", "1"}, [] {
    std::array<Promise<int>, 2> promises;
    Thread first([&] { promises[0].set_value(10); });
    Thread second([&] { promises[1].set_value(11); });
    const auto [index, value] =
        when_any(std::vector{promises[0].get_future(), promises[1].get_future()}).get();
    EXPECT_EQ(value, 10 + static_cast<int>(index));
    EXPECT_EQ(promises[1 - index].get_future().get(), 11 - static_cast<int>(index));
    record(std::to_string(index));
    first.join();
    second.join();
  });
}

// The race owns all its futures, and so the late one's value, while any lane is attached.
TEST(CheckedCompose, WhenAnyLeavesNothingOnALoser) {
  expect_outcomes({"0"}, [] {
    Promise<std::shared_ptr<int>> loser;
    std::weak_ptr<int> prize;
    {
      Promise<std::shared_ptr<int>> winner;
      Promise<std::shared_ptr<int>> late;
      Thread setter([&] { winner.set_value(nullptr); });
      auto any = when_any(std::vector{winner.get_future(), loser.get_future(), late.get_future()});
      record(std::to_string(any.get().index));
      setter.join();
      const auto value = std::make_shared<int>();
      prize = value;
      late.set_value(value);
    }
    EXPECT_TRUE(prize.expired());
  });
}

TEST(CheckedCompose, AStopRequestEndsAWait) {
  expect_outcomes({"stopped"}, [] {
    Promise<int> promise;
    CheckedSync::stop_source source;
    Thread stopper([&] { source.request_stop(); });
    record(promise.get_future().wait(source.get_token()) ? "ready" : "stopped");
    stopper.join();
  });
}

TEST(CheckedCompose, AWaitUntilATimeEndsNoEarlier) {
  expect_outcomes({"ready", "late"}, [] {
    Promise<int> promise;
    Thread setter([&] { promise.set_value(1); });
    const auto limit = CheckedSync::clock::now() + std::chrono::days(45);  // Two time-outs.
    const bool ready = promise.get_future().wait_until(limit);
    EXPECT_TRUE(ready || CheckedSync::clock::now() >= limit);
    record(ready ? "ready" : "late");
    setter.join();
  });
}

}  // namespace
}  // namespace poolproof::async_checks
