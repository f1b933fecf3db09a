// A pool on the standard's own types, instrumented.
#include <gtest/gtest.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include <poolproof/sync.hpp>

#include "pool/adapter/tests/full_pool.hpp"

namespace {

namespace check = poolproof::check;

enum class Slip : std::uint8_t { none, counts_submissions, counts_ends, stops_unlocked };
Slip slip = Slip::none;

class PlainPool {
 public:
  static constexpr check::Offers offers{.futures = true};

  explicit PlainPool(int threads) {
    for (int i = 0; i < threads; ++i) workers_.emplace_back([this] { work(); });
  }
  PlainPool(const PlainPool&) = delete;
  PlainPool& operator=(const PlainPool&) = delete;
  ~PlainPool() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (slip != Slip::stops_unlocked) lock.lock();
    stopping_ = true;
    lock = {};
    changed_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  bool execute(std::function<void()> task) { return submit(std::move(task)).valid(); }

  std::future<void> submit(std::function<void()> task) {
    if (slip == Slip::counts_submissions) ++count_;
    const std::lock_guard lock(mutex_);
    unfinished_.fetch_add(1, std::memory_order_relaxed);
    changed_.notify_one();
    return tasks_.emplace_back(std::move(task)).get_future();
  }

  void await_idle() {
    while (unfinished_.load(std::memory_order_acquire) > 0) std::this_thread::yield();
  }

 private:
  void work() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      changed_.wait(lock, [this] { return taken_ < tasks_.size() || stopping_; });
      if (taken_ == tasks_.size()) return;
      std::packaged_task<void()> task = std::move(tasks_[taken_]);
      ++taken_;
      lock.unlock();
      task();
      if (slip == Slip::counts_ends) ++count_;
      unfinished_.fetch_sub(1, std::memory_order_release);
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::packaged_task<void()>> tasks_;
  std::size_t taken_ = 0;
  std::atomic<int> unfinished_ = 0;
  int count_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

check::PoolResult play(Slip with, const std::vector<std::string>& names) {
  slip = with;
  check::PoolOptions options{.paths = {}, .search = {.bound = 1}};
  for (const std::string& name : names) {
    options.paths.push_back(POOLPROOF_CATALOG "/" + name + ".toml");
  }
  return check::attempt_pool<PlainPool>(check::Mode::explore, options);
}

TEST(PlainPool, WithEveryOfferItHoldsOnMostOfTheCatalogue) {
  using Pool = poolproof::BasicFullPool<poolproof::RealSync>;
  const auto result = check::attempt_pool<Pool>(check::Mode::explore, {.search = {.bound = 1}});
  EXPECT_EQ(result.verdict, check::Verdict::holds) << result.report;
  EXPECT_GT(result.played.size(), 3 * result.skipped.size());
  std::cout << "It plays " << result.played.size() << " and skips " << result.skipped.size()
            << '\n';
}

// Between them these have gates, holds, futures that change hands, and a destructor that races.
TEST(PlainPool, TheAdaptersOwnRecordsAreNoRace) {
  const check::PoolResult result =
      play(Slip::none, {"two-blocking-tasks", "race-past-core", "get-vs-submit",
                        "future-of-a-thrower", "destroy-inside-execute"});
  EXPECT_EQ(result.verdict, check::Verdict::holds) << result.report;
  EXPECT_EQ(result.played.size(), 5U);
}

// Under weak memory the waiter could otherwise miss a task that another thread has given.
TEST(PlainPool, AWaitForIdlenessComesAfterTheTasksThatItAnswersFor) {
  const check::PoolResult result = play(Slip::none, {"await-idle-vs-submit"});
  EXPECT_EQ(result.verdict, check::Verdict::holds) << result.report;
}

TEST(PlainPool, TheAdapterOrdersNoThreads) {
  EXPECT_EQ(play(Slip::counts_submissions, {"force-no-worker"}).property, "data-race");
  EXPECT_EQ(play(Slip::counts_ends, {"two-blocking-tasks"}).property, "data-race");
}

TEST(PlainPool, ADestructorRacesTheWorkers) {
  const check::PoolResult result = play(Slip::stops_unlocked, {"destroy-after-submit"});
  EXPECT_EQ(result.property, "data-race");
  EXPECT_NE(result.report.find("stopping_"), std::string::npos) << result.report;
}

}  // namespace
