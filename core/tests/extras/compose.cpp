// Futures that compose, on real threads. Each type of callable costs compile time, so they are few.
#include <pthread.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <memory>

#include <poolproof/compose.hpp>

#include "../support.hpp"
#include "chains.hpp"

namespace poolproof::test {
namespace {

using Step = std::function<int(int)>;
using Leap = std::function<Future<int>(int)>;

int successor(int value) { return value + 1; }
int out_of_range(int /*value*/) { throw std::range_error("out of range"); }
const Step next_number = successor;

TEST(Compose, AChainCarriesMoveOnlyVoidAndReferenceValues) {
  ThreadPool pool;
  int target = 0;
  Future<int&> end = pool.submit([] { return std::make_unique<int>(7); })
                         .then([&](std::unique_ptr<int> value) { target = *value; })
                         .then([&, own = std::make_unique<int>()]() -> int& { return target; });
  EXPECT_EQ(&end.get(), &target);
  EXPECT_EQ(target, 7);
}

TEST(Compose, AnExceptionPassesDownToAHandler) {
  auto recovered = make_ready_future(1)
                       .then(Step(out_of_range))
                       .then(next_number)
                       .handle([](Future<int> failed) {
                         EXPECT_THROW(failed.get(), std::range_error);
                         return -1;
                       });
  EXPECT_EQ(recovered.get(), -1);
}

TEST(Compose, APromiseThatIsNotKeptAbandonsItsChain) {
  Promise<int> promise;
  Future<int> end = promise.get_future().then(next_number).then(next_number);
  promise = {};
  EXPECT_EQ(drop_reason(end), DropReason::abandoned);
  promise.get_future().cancel();
  EXPECT_TRUE(promise.is_cancelled());
  EXPECT_FALSE(promise.set_value(1));
}

TEST(Compose, BadArgumentsAreRefusedAtOnce) {
  EXPECT_THROW(Future<int>().then(next_number), std::future_error);
  EXPECT_THROW(SharedFuture<int>().get(), std::future_error);
  Promise<int> moved;
  const Promise<int> owner = std::move(moved);
  EXPECT_THROW(moved.set_value(1), std::future_error);  // NOLINT(*-use-after-move)
  EXPECT_THROW(make_ready_future(1).then(Step()), std::invalid_argument);
  EXPECT_THROW(Promise<int>().set_exception(nullptr), std::invalid_argument);
  EXPECT_THROW(when_all(std::vector<Future<int>>(1)), std::future_error);
  EXPECT_THROW(when_any(std::vector<Future<int>>(1)), std::future_error);
  EXPECT_THROW(when_any(std::vector<Future<int>>()), std::invalid_argument);
  const Leap invalid = [](int) { return Future<int>(); };
  EXPECT_THROW(make_ready_future(1).then(invalid).get(), std::future_error);
}

TEST(Compose, ALinkOnAPoolEndsAsThePoolDecides) {
  Gate gate;
  ThreadPool pool({.queue_capacity = 1});
  gate.occupy(pool);
  const auto link = [&] { return make_ready_future(1).then(pool, next_number); };
  Future<int> oldest = link();
  EXPECT_THROW(link().get(), RejectedExecution);
  EXPECT_THROW(make_ready_future(1).then(Step(out_of_range)).then(pool, next_number).get(),
               std::range_error);
  pool.set_rejection(Rejection::discard);
  EXPECT_EQ(drop_reason(link()), DropReason::discarded);
  pool.set_rejection(Rejection::discard_oldest);
  Future<int> newest = link();
  EXPECT_EQ(drop_reason(oldest), DropReason::evicted);
  gate.open();
  EXPECT_EQ(newest.get(), 2);
}

TEST(Compose, ALinkThatEndsItsThreadIsAbandoned) {
  Promise<int> promise;
  const SharedFuture<int> shared = promise.get_future().share();
  Future<int> ended = shared.then(Step([](int) -> int { pthread_exit(nullptr); }));
  Future<int> sibling = shared.then(next_number);
  std::thread([&] { promise.set_value(1); }).join();
  EXPECT_EQ(drop_reason(ended), DropReason::abandoned);
  EXPECT_EQ(sibling.get(), 2);
}

TEST(Compose, ALongChainNeedsNoStack) {
  Gate gate;
  ThreadPool full({.queue_capacity = 0, .rejection = Rejection::caller_runs});
  gate.occupy(full);
  FlatStack stack;
  const Step step = [&](int value) { return stack.mark(), value + 1; };
  const Leap leap = [&](int value) { return make_ready_future(step(value)); };
  Promise<int> promise;
  Future<int> end = promise.get_future();
  for (int link = 0; link < chain_length(); ++link) {
    if (link % 3 == 0) end = std::move(end).then(step);
    if (link % 3 == 1) end = std::move(end).then(leap);
    if (link % 3 == 2) end = std::move(end).then(full, step);
  }
  promise.set_value(0);
  EXPECT_EQ(end.get(), chain_length());
  gate.open();
}

TEST(Compose, NorDoesItsDestruction) {
  FlatStack stack;
  Promise<int> promise;
  Future<int> end = promise.get_future();
  int destroyed = 0;
  for (int link = 0; link < chain_length(); ++link) {
    const std::shared_ptr<void> capture(nullptr, [&](void*) { stack.mark(), ++destroyed; });
    end = std::move(end).then(Step([capture](int value) { return value; }));
  }
  end = {};
  promise = {};
  EXPECT_EQ(destroyed, chain_length());
}

TEST(Compose, WhenAllEndsAsItsFirstFailure) {
  EXPECT_TRUE(when_all(std::vector<Future<int>>()).get().empty());
  std::vector<Promise<int>> promises(3);
  Future<std::vector<int>> all = when_all(
      std::vector{promises[0].get_future(), promises[1].get_future(), promises[2].get_future()});
  promises[2].set_exception(std::make_exception_ptr(std::range_error("")));
  promises[1].get_future().cancel();
  EXPECT_FALSE(all.is_ready());
  promises[0].set_value(0);
  EXPECT_TRUE(all.is_cancelled());
}

TEST(Compose, WhenAllJoinsSeveralTypes) {
  ThreadPool pool;
  const auto [number, nothing_more, owner] =
      when_all(make_ready_future(1), when_all(std::vector{pool.submit(nothing)}),
               make_ready_future(std::make_unique<int>(7)))
          .get();
  EXPECT_EQ(number + *owner, 8);
}

TEST(Compose, WhenAllAndWhenAnyGatherFromManyWorkers) {
  ThreadPool pool({.core = 4});
  std::vector<Future<int>> futures;
  Promise<int> never;
  for (int number = 0; number < 200; ++number) {
    Future<int> own = make_ready_future(number).then(pool, next_number);
    futures.push_back(when_any(std::vector{never.get_future(), own}).then([](Winner<int> first) {
      return first.index == 1 ? first.value : -1;
    }));
  }
  const std::vector<int> values = when_all(std::move(futures)).get();
  for (int number = 0; number < 200; ++number) EXPECT_EQ(values.at(number), number + 1);
}

TEST(Compose, AHandOffTakesAsManyAgainAfterWhenAll) {
  ThreadPool pool({.core = 3, .queue_capacity = 0});
  for (int round = 0; round < 100; ++round) {
    Gate gate;
    std::vector<Future<int>> futures;
    for (int task = 0; task < 3; ++task) {
      futures.push_back(pool.submit([&gate] {
        gate.pass();
        return 0;
      }));
    }
    Future<std::vector<int>> all = when_all(std::move(futures));
    gate.open();
    all.get();
  }
  EXPECT_EQ(pool.metrics().refused, 0);
}

TEST(Compose, RacesOnOneSignalEndAsFastInAnyOrder) {
  const auto processor_time = [](bool oldest_first) {
    const Promise<int> signal;
    std::vector<Promise<int>> requests(10'000);
    std::vector<Future<Winner<int>>> races;
    for (const Promise<int>& request : requests) {
      races.push_back(when_any(std::vector{signal.get_future(), request.get_future()}));
    }
    if (!oldest_first) std::ranges::reverse(requests);
    const std::clock_t start = std::clock();
    for (Promise<int>& request : requests) request.set_value(0);
    return std::clock() - start;
  };
  EXPECT_LT(processor_time(true), 10 * processor_time(false));
}

TEST(Compose, ASharedFutureGivesItsResultManyTimes) {
  const auto owner = make_ready_future(std::make_unique<int>(7)).share();
  EXPECT_EQ(&owner.get(), &SharedFuture<std::unique_ptr<int>>(owner).get());
  EXPECT_EQ(*owner.get(), 7);
  const SharedFuture<int> failed = make_ready_future(1).then(Step(out_of_range)).share();
  for (int time = 0; time < 2; ++time) EXPECT_THROW(failed.get(), std::range_error);
}

TEST(Compose, ASharedFutureCallsItsContinuationsInOrder) {
  Promise<int> promise;
  const SharedFuture<int> shared = promise.get_future().share();
  std::vector<int> order;
  for (int number : {1, 2, 3})
    shared.then(Step([&, number](int) { return order.emplace_back(number); }));
  promise.set_value(0);
  EXPECT_EQ(order, (std::vector{1, 2, 3}));
}

TEST(Compose, AWaitEndsAtATimeOrAStopRequest) {
  using std::chrono::system_clock;
  using Hours = std::chrono::time_point<system_clock, std::chrono::hours>;
  Promise<int> promise;
  const Future<int> future = promise.get_future();
  const auto limit = system_clock::now() + 1ms;
  EXPECT_FALSE(future.wait_until(limit));
  EXPECT_GE(system_clock::now(), limit);
  EXPECT_FALSE(future.wait_until(Hours::min()));
  std::jthread([&](const std::stop_token& stop) {
    EXPECT_FALSE(future.wait_until(Hours::max(), stop));
    EXPECT_TRUE(stop.stop_requested());
  }).request_stop();
  EXPECT_FALSE(future.is_cancelled());
}

}  // namespace
}  // namespace poolproof::test
