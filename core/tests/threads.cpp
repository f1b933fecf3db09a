// The thread factory, names, renewal and retirement.
#include <fstream>
#include <set>
#include <system_error>

#include "support.hpp"

namespace poolproof::test {
namespace {

/// As top and gdb read it.
std::string own_name() {
  std::string name;
  std::getline(std::ifstream("/proc/thread-self/comm"), name);
  return name;
}

std::thread no_thread(const std::function<void()>& /*body*/) {
  throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
}

TEST(Threads, HaveNamesThatKeepTheirNumberAndWholeCharacters) {
  const auto name_with = [](Options options) {
    return ThreadPool(std::move(options)).submit(own_name).get();
  };
  EXPECT_EQ(name_with({}), "pool-1");
  EXPECT_EQ(name_with({.thread_name = "a-very-long-service-name"}), "a-very-long-s-1");
  EXPECT_EQ(name_with({.thread_name = "обработчик"}), "обрабо-1");
  EXPECT_EQ(name_with({.thread_factory = [] { return ThreadPlan{.name = "mine"}; }}), "mine");
}

// The JDK's FlakyThreadFactory test.
TEST_P(Hardened, EveryTaskRunsThoughTheFactoryDeclinesTheSecondThread) {
  std::atomic<int> asked = 0;
  std::atomic<int> runs = 0;
  ThreadPool pool(with({.core = 2, .thread_factory = [&] {
                          return ++asked == 2 ? std::nullopt : std::optional(ThreadPlan{});
                        }}));
  for (int task = 0; task < 8; ++task) pool.execute([&] { ++runs; });
  pool.shutdown();
  pool.await_termination();
  EXPECT_GE(asked, 2);
  EXPECT_EQ(runs, 8);
}

// Tokio 8406.
TEST_P(Hardened, WithNoThreadTheCallerGetsTheErrorAndTheTaskNeverRuns) {
  ThreadPool pool(
      with({.core = 0, .thread_factory = [] { return ThreadPlan{.start = no_thread}; }}));
  EXPECT_THROW(pool.execute([] { ADD_FAILURE(); }), std::system_error);
  EXPECT_EQ(pool.stats(), Stats{});
  pool.set_thread_factory({});
  pool.submit(nothing).get();
}

TEST(Threads, ATaskThatNeverGetsAThreadIsAbandonedByTheDestructor) {
  const auto decline = [] { return std::optional<ThreadPlan>(); };
  const auto future = ThreadPool({.thread_factory = decline}).submit(nothing);
  EXPECT_EQ(drop_reason(future), DropReason::abandoned);
}

// The factory holds each start until the thread before has retired.
TEST(Threads, PrestartingEndsThoughWorkersRetireAsFastAsTheyStart) {
  for (const auto& named : named_variants) {
    ThreadPool pool({.core = 3, .keep_alive = 1ns, .core_timeout = true, .variant = named.variant});
    int asked = 0;
    pool.set_thread_factory([&] {
      eventually([&] { return pool.pool_size() == 0; });
      return ++asked > 10 ? std::nullopt : std::optional(ThreadPlan{});
    });
    ASSERT_TRUE(eventually([&] { return pool.pool_size() == 0; }));
    EXPECT_EQ(pool.prestart_all_core_threads(), 3) << named.name;
  }
}

// Tomcat 64765.
TEST(Threads, RenewalReplacesAWorkerAfterItsTask) {
  for (const Variant variant : {Variant::tomcat, Variant::tomcat_hardened}) {
    Gate gate;
    ThreadPool pool({.variant = variant});
    gate.occupy(pool);
    pool.renew_threads();
    auto name = pool.submit(own_name);
    gate.open();
    EXPECT_EQ(name.get(), "pool-2");
    pool.await_idle();
    EXPECT_EQ(pool.submitted_count(), 0);
  }
  EXPECT_THROW(ThreadPool().renew_threads(), std::logic_error);
}

TEST(Threads, OnlyOneIsRenewedInEachDelay) {
  Gate before;
  Gate after;
  ThreadPool pool({.core = 2, .variant = Variant::tomcat_hardened, .renewal_delay = 1h});
  before.occupy(pool, 2);
  pool.renew_threads();
  const auto name = [&] {
    after.pass();
    return own_name();
  };
  auto one = pool.submit(name);
  auto other = pool.submit(name);
  before.open();
  after.await_arrivals(2);
  after.open();
  const std::set names{one.get(), other.get()};
  EXPECT_TRUE(names.contains("pool-3"));
  EXPECT_TRUE(names.contains("pool-1") || names.contains("pool-2"));
}

TEST(Threads, ThatRetireDoNotWaitForTheDestructorToBeJoined) {
  const auto mappings = [] {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  };
  ThreadPool pool({.core = 0, .keep_alive = 0s});
  const auto retire = [&](int threads) {
    while (threads-- > 0) {
      pool.execute(nothing);
      pool.await_idle();
    }
  };
  retire(50);
  const auto before = mappings();
  retire(300);  // An unjoined thread keeps two mappings: its stack and the guard.
  EXPECT_TRUE(eventually([&] { return mappings() < before + 300; }));
}

}  // namespace
}  // namespace poolproof::test
