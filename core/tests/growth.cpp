// How a pool grows and shrinks. The reference values were measured on OpenJDK 17 and Tomcat 10.1.
#include <array>
#include <deque>

#include "support.hpp"

namespace poolproof::test {
namespace {

/// Pool size, queued, active, completed and largest.
using Counts = std::array<std::int64_t, 5>;

class Reference : public testing::TestWithParam<int> {
 protected:
  void TearDown() override { release(); }

  void make(Options options) {
    options.variant = named().variant;
    options.on_error = ignore_error;
    pool.emplace(std::move(options));
    pool->await_idle();
  }

  /// Submits tasks that block, and lets the pool come to rest after each.
  TaskId add(int tasks) {
    TaskId id{};
    while (tasks-- > 0) {
      id = pool->execute([this, &gate = gates_.back()](const std::stop_token& stop) {
        ++held_;
        gate.pass(stop);
        --held_;
      });
      EXPECT_TRUE(eventually([this] {
        const std::int64_t held = held_;
        const Stats now = pool->stats();
        return held == now.active && (now.queued == 0 || held == now.pool_size) &&
               now.task_count > accepted_ - (is_full(now) ? 1 : 0);
      }));
      ++accepted_;
    }
    return id;
  }

  void release() {
    gates_.back().open();
    pool->await_idle();
    gates_.emplace_back();
  }

  /// `drifted` is Tomcat's submitted count. The repaired one is what is queued or running.
  void expect(Counts jdk, Counts tomcat, std::int64_t drifted) {
    const bool threads_first = named().variant.threads_first();
    const Counts wanted = threads_first ? tomcat : jdk;
    eventually([&] { return counts() == wanted; });
    EXPECT_EQ(counts(), wanted);
    EXPECT_EQ(pool->submitted_count(),
              threads_first && !named().hardened ? drifted : wanted[1] + wanted[2]);
  }

  static const NamedVariant& named() {
    return named_variants.at(static_cast<std::size_t>(GetParam()));
  }

 private:
  [[nodiscard]] bool is_full(const Stats& now) const {
    return pool->rejection() != Rejection::abort && now.queued == pool->queue_capacity() &&
           now.active == pool->max_size();
  }
  [[nodiscard]] Counts counts() const {
    const Stats now = pool->stats();
    return {now.pool_size, now.queued, now.active, now.completed, now.largest};
  }

  std::deque<Gate> gates_{1};
  std::atomic<int> held_ = 0;
  std::int64_t accepted_ = 0;

 protected:
  std::optional<ThreadPool> pool;
};

INSTANTIATE_TEST_SUITE_P(Pool, Reference, testing::Range(0, 5), [](const auto& test) {
  std::string name(named_variants.at(test.index).name);
  std::ranges::replace(name, '-', '_');
  return name;
});

// The first line is also Tomcat commit 1fd977d694: the core threads exist at once.
TEST_P(Reference, GrowsInItsOwnOrder) {
  make({.core = 2, .max = 4});
  expect({0, 0, 0, 0, 0}, {2, 0, 0, 0, 2}, 0);
  add(1);
  expect({1, 0, 1, 0, 1}, {2, 0, 1, 0, 2}, 1);
  add(2);
  expect({2, 1, 2, 0, 2}, {3, 0, 3, 0, 3}, 3);
  add(3);
  expect({2, 4, 2, 0, 2}, {4, 2, 4, 0, 4}, 6);
  release();
  expect({2, 0, 0, 6, 2}, {4, 0, 0, 6, 4}, 0);
}

// Tomcat commit f745dd1657.
TEST_P(Reference, AnIdleWorkerIsUsedBeforeANewOne) {
  make({.core = 1, .max = 4});
  for (int round = 0; round < 2; ++round) {
    add(1);
    release();
  }
  add(1);
  expect({1, 0, 1, 2, 1}, {1, 0, 1, 2, 1}, 1);
}

TEST_P(Reference, ShrinksToCoreAndThenToNothing) {
  make({.core = 1, .max = 3, .queue_capacity = 1});
  add(4);
  release();
  expect({3, 0, 0, 4, 3}, {3, 0, 0, 4, 3}, 0);
  pool->set_keep_alive(1ns);
  expect({1, 0, 0, 4, 3}, {1, 0, 0, 4, 3}, 0);
  pool->allow_core_timeout(true);
  expect({0, 0, 0, 4, 3}, {0, 0, 0, 4, 3}, 0);
}

TEST_P(Reference, ShutdownNowHandsBackTheQueue) {
  make({.core = 1, .max = 2, .queue_capacity = 2});
  add(4);
  EXPECT_EQ(pool->shutdown_now().size(), 2U);
  pool->await_termination();
  expect({0, 0, 0, 2, 2}, {0, 0, 0, 2, 2}, 2);
}

TEST_P(Reference, Discards) {
  make({.core = 1, .max = 1, .queue_capacity = 1, .rejection = Rejection::discard});
  add(3);
  expect({1, 1, 1, 0, 1}, {1, 1, 1, 0, 1}, 3);
}

TEST_P(Reference, DiscardsTheOldest) {
  make({.core = 1, .max = 1, .queue_capacity = 1, .rejection = Rejection::discard_oldest});
  add(3);
  expect({1, 1, 1, 0, 1}, {1, 1, 1, 0, 1}, 4);
}

TEST_P(Reference, ReplacesAWorkerWhoseTaskThrows) {
  Gate first;
  Gate second;
  make({.core = 1, .max = 2});
  pool->execute([&] {
    first.pass();
    fail();
  });
  first.await_arrivals(1);
  pool->execute(second.task());
  if (named().variant.threads_first()) second.await_arrivals(1);
  first.open();
  second.await_arrivals(1);
  expect({1, 0, 1, 1, 1}, {2, 0, 1, 1, 2}, 1);
  second.open();
  pool->await_idle();
}

TEST_P(Reference, RemovesAQueuedTask) {
  make({.core = 1, .max = 1});
  const TaskId second = add(2);
  add(1);
  EXPECT_TRUE(pool->remove(second));
  expect({1, 1, 1, 0, 1}, {1, 1, 1, 0, 1}, 3);
}

// The JDK's ConfigChanges test.
TEST_P(Hardened, ShrinksAfterEachChangeWithNoNewSubmission) {
  Gate gate;
  ThreadPool pool(with({.core = 4, .max = 4, .keep_alive = 1h}));
  const auto reaches = [&](int size) {
    return eventually([&] { return pool.pool_size() == size; });
  };
  gate.occupy(pool, 4);
  pool.set_core_size(1);
  pool.set_max_size(3);
  gate.open();
  EXPECT_TRUE(reaches(3));
  pool.set_keep_alive(1ms);
  EXPECT_TRUE(reaches(1));
  pool.allow_core_timeout(true);
  EXPECT_TRUE(reaches(0));
}

TEST_P(Hardened, RaisingTheWidthStartsQueuedTasks) {
  Gate gate;
  ThreadPool pool(with(Options::single()));
  for (int task = 0; task < 3; ++task) pool.execute(gate.task());
  gate.await_arrivals(1);
  pool.set_max_size(3);
  if (GetParam() == Growth::queue_first) pool.set_core_size(3);
  gate.await_arrivals(3);
  EXPECT_EQ(pool.active_count(), 3);
  gate.open();
}

// Tomcat 49730.
TEST(Growth, TwoBlockingTasksRunTogether) {
  Gate gate;
  ThreadPool pool({.core = 1, .max = 2, .variant = Variant::tomcat_hardened});
  pool.execute(gate.task());
  pool.execute(gate.task());
  gate.await_arrivals(2);
  EXPECT_EQ(pool.active_count(), 2);
  gate.open();
}

// concurrent-ruby 1066 and 1075.
TEST(Growth, ABurstAfterSilenceGetsTheFullWidth) {
  std::array<Gate, 3> bursts;
  ThreadPool pool({.core = 0, .max = 2, .keep_alive = 1ms, .variant = Variant::tomcat_hardened});
  for (Gate& burst : bursts) {
    burst.occupy(pool, 2);
    burst.open();
    EXPECT_TRUE(eventually([&] { return pool.pool_size() == 0; }));
  }
  EXPECT_EQ(pool.completed_task_count(), 6);
}

// CPython 88354.
TEST_P(Hardened, CountsAreExactAfterEachBurst) {
  ThreadPool pool(with(Options::fixed(3)));
  for (std::int64_t total = 50; total <= 1000; total += 50) {
    for (int task = 0; task < 50; ++task) pool.execute(nothing);
    pool.await_idle();
    ASSERT_EQ(pool.stats(),
              (Stats{.pool_size = 3, .completed = total, .largest = 3, .task_count = total}));
  }
}

// jcstress's ThreadPoolExecutorSizesTest.
TEST_P(Hardened, OneOfTwoConflictingSettersIsRefused) {
  for (int round = 0; round < 20; ++round) {
    ThreadPool pool(with({.core = 1, .max = 4}));
    std::atomic<int> refused = 0;
    const auto set = [&](void (ThreadPool::*setter)(std::int64_t), int size) {
      try {
        (pool.*setter)(size);
      } catch (const std::invalid_argument&) {
        ++refused;
      }
    };
    std::thread other([&] { set(&ThreadPool::set_core_size, 3); });
    set(&ThreadPool::set_max_size, 2);
    other.join();
    ASSERT_EQ(refused, 1);
  }
}

TEST(Growth, PrestartsOneOrAll) {
  ThreadPool pool(Options::fixed(3));
  EXPECT_TRUE(pool.prestart_core_thread());
  EXPECT_EQ(pool.pool_size(), 1);
  EXPECT_EQ(pool.prestart_all_core_threads(), 2);
  EXPECT_FALSE(pool.prestart_core_thread());
}

}  // namespace
}  // namespace poolproof::test
