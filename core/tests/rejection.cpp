#include <memory>

#include "support.hpp"

namespace poolproof::test {
namespace {

/// One worker, held at the gate, and a queue of one that is full.
struct FullPool {
  explicit FullPool(Options options) : pool((options.queue_capacity = 1, std::move(options))) {
    gate.occupy(pool);
    queued = pool.submit(nothing);
  }
  ~FullPool() { gate.open(); }

  Gate gate;
  ThreadPool pool;
  Future<void> queued;
};

TEST_P(Hardened, AbortThrowsAndChangesNoCount) {
  FullPool full(with({}));
  const Stats before = full.pool.stats();
  EXPECT_THROW(full.pool.execute([] { ADD_FAILURE(); }), RejectedExecution);
  EXPECT_EQ(full.pool.stats(), before);
}

TEST_P(Hardened, CallerRunsOnceEvenIfTheTaskThrowsARefusal) {
  FullPool full(with({.rejection = Rejection::caller_runs}));
  std::vector<std::thread::id> runs;
  const auto task = [&] {
    runs.push_back(std::this_thread::get_id());
    throw RejectedExecution("the task's own");
  };
  EXPECT_THROW(full.pool.execute(task), RejectedExecution);
  full.gate.open();
  full.pool.await_idle();
  EXPECT_EQ(runs, std::vector{std::this_thread::get_id()});
}

TEST_P(Hardened, ADroppedTasksFutureSaysWhy) {
  FullPool full(with({.rejection = Rejection::discard}));
  EXPECT_EQ(drop_reason(full.pool.submit(nothing)), DropReason::discarded);
  full.pool.set_rejection(Rejection::discard_oldest);
  auto newest = full.pool.submit(nothing);
  EXPECT_EQ(drop_reason(full.queued), DropReason::evicted);
  full.pool.shutdown();
  for (const auto policy :
       {Rejection::caller_runs, Rejection::discard, Rejection::discard_oldest}) {
    full.pool.set_rejection(policy);
    EXPECT_EQ(drop_reason(full.pool.submit(nothing)), DropReason::shut_down);
  }
  full.gate.open();
  EXPECT_EQ(drop_reason(newest), std::nullopt);
}

TEST_P(Hardened, AHandlerReceivesTheTask) {
  Task kept;
  FullPool full(with({.on_rejected = [&](Task& task) { kept = std::move(task); }}));
  auto future = full.pool.submit([] { return 5; }, {.tag = 8});
  EXPECT_EQ(kept.tag(), 8U);
  kept();
  EXPECT_EQ(future.get(), 5);
  full.pool.set_rejection_handler({});
  EXPECT_THROW(full.pool.execute(nothing), RejectedExecution);
}

TEST_P(Hardened, TheLatestRejectionSettingWins) {
  int handled = 0;
  FullPool full(with({.on_rejected = [&](Task&) { ++handled; }}));
  full.pool.set_rejection(Rejection::abort);
  EXPECT_THROW(full.pool.execute(nothing), RejectedExecution);
  full.pool.set_rejection_handler([&](Task&) { handled += 10; });
  full.pool.execute(nothing);
  EXPECT_EQ(handled, 10);
}

TEST(Rejection, AReplacedHandlerOrFactoryIsDestroyed) {
  const auto witness = std::make_shared<int>();
  ThreadPool pool({.on_rejected = [witness](Task&) {}});
  for (int round = 0; round < 3; ++round) {
    const auto saved = pool.copy_rejection_handler();
    pool.set_rejection_handler([witness](Task&) {});
    pool.set_rejection_handler(saved);
    pool.set_thread_factory([witness] { return ThreadPlan{}; });
  }
  EXPECT_EQ(witness.use_count(), 3);
  pool.set_rejection(Rejection::abort);
  pool.set_thread_factory({});
  EXPECT_EQ(witness.use_count(), 1);
}

TEST(Rejection, AReferenceToAHandlerLastsAsLongAsThePool) {
  const auto witness = std::make_shared<int>();
  ThreadPool pool({.on_rejected = [witness](Task&) { ++*witness; }});
  const auto& first = pool.rejection_handler();
  pool.set_rejection_handler([&first](Task& task) { first(task); });
  const auto& second = pool.rejection_handler();
  pool.set_rejection(Rejection::abort);
  EXPECT_FALSE(pool.rejection_handler());
  ASSERT_EQ(witness.use_count(), 2);
  Task task;
  second(task);
  EXPECT_EQ(*witness, 1);
}

TEST(Rejection, AHandlerThatIsReplacedLivesUntilItReturns) {
  const auto witness = std::make_shared<int>();
  long owners_in_the_call = 0;
  ThreadPool pool;
  pool.set_rejection_handler([&, copy = witness](Task&) {
    pool.set_rejection_handler({});
    owners_in_the_call = witness.use_count();
  });
  pool.shutdown();
  pool.execute(nothing);
  EXPECT_EQ(owners_in_the_call, 2);
  EXPECT_EQ(witness.use_count(), 1);
}

TEST_P(Hardened, ATimedSubmissionWaitsForRoom) {
  FullPool full(with({}));
  EXPECT_THROW(full.pool.execute_for(1ms, nothing), RejectedExecution);
  const std::jthread opener([&] { full.gate.open(); });
  EXPECT_EQ(full.pool.submit_for(std::chrono::days::max(), [] { return 4; }).get(), 4);
}

// Elasticsearch 82931 and 104580.
TEST_P(Hardened, ShutdownRefusesEverySubmissionAndEndsAWaitForRoom) {
  FullPool full(with({}));
  const std::jthread owner([&] { full.pool.shutdown(); });
  EXPECT_THROW(full.pool.execute_for(Timeout::forever(), nothing), RejectedExecution);
  full.gate.open();
  full.pool.await_termination();
  EXPECT_THROW(full.pool.execute(nothing), RejectedExecution);
  EXPECT_THROW(full.pool.execute_for(1h, nothing), RejectedExecution);
}

TEST(Rejection, DiscardOldestEndsOnAHandOff) {
  Gate gate;
  ThreadPool pool({.queue_capacity = 0, .rejection = Rejection::discard_oldest});
  gate.occupy(pool);
  EXPECT_EQ(drop_reason(pool.submit(nothing)), DropReason::discarded);
  gate.open();
}

}  // namespace
}  // namespace poolproof::test
