#include <functional>
#include <sstream>

#include "support.hpp"

namespace poolproof::test {
namespace {

void expect_refusal(const std::function<void()>& call, const std::string& start) {
  try {
    call();
    ADD_FAILURE() << "accepted, though " << start;
  } catch (const std::invalid_argument& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("poolproof: " + start)) << error.what();
  }
}

TEST(Options, ABadOneIsNamedWithItsValue) {
  const auto refuses = [](const Options& options, const std::string& start) {
    expect_refusal([&] { const ThreadPool pool(options); }, start);
  };
  refuses({.core = -1}, "core is -1");
  refuses({.core = 0, .max = 0}, "max is 0");
  refuses({.core = 3, .max = 2}, "core is 3");
  refuses({.keep_alive = -5ns}, "keep_alive is -5 ns");
  refuses({.keep_alive = 0s, .core_timeout = true}, "keep_alive is 0");
  refuses({.queue_capacity = -2}, "queue_capacity is -2");
  refuses({.queue_capacity = 0, .variant = Variant::tomcat}, "queue_capacity is 0");
  refuses({.queue_capacity = 0, .queue_order = QueueOrder::priority}, "queue_capacity is 0");
  refuses({.renewal_delay = -1ns}, "renewal_delay is -1 ns");
}

TEST(Options, ARefusedSettingChangesNothing) {
  ThreadPool pool({.core = 2, .max = 4, .keep_alive = 5s, .core_timeout = true});
  expect_refusal([&] { pool.set_core_size(5); }, "core is 5");
  expect_refusal([&] { pool.set_max_size(1); }, "max is 1");
  expect_refusal([&] { pool.set_keep_alive(0s); }, "keep_alive is 0");
  expect_refusal([&] { pool.set_renewal_delay(-1ns); }, "renewal_delay is -1");
  EXPECT_EQ(pool.core_size(), 2);
  EXPECT_EQ(pool.max_size(), 4);
  EXPECT_EQ(pool.keep_alive(), 5s);
  EXPECT_EQ(pool.renewal_delay(), 1s);
  EXPECT_TRUE(pool.allows_core_timeout());
  EXPECT_EQ(pool.variant(), Variant::jdk_hardened);
}

TEST(Options, ThePresetsAreJavas) {
  const auto shape = [](const Options& options) {
    return std::vector{options.core, options.max, options.queue_capacity.value_or(-1)};
  };
  using Shape = std::vector<std::int64_t>;
  EXPECT_EQ(shape(Options::fixed(3)), (Shape{3, 3, -1}));
  EXPECT_EQ(shape(Options::single()), (Shape{1, 1, -1}));
  EXPECT_EQ(shape(Options::cached()), (Shape{0, max_pool_size, 0}));
  EXPECT_EQ(Options::cached().keep_alive, Timeout(60s));
}

TEST(Options, OnlyUpstreamsThreeVariantsAreFaithful) {
  EXPECT_TRUE(Variant::jdk.is_faithful() && Variant::tomcat.is_faithful());
  EXPECT_TRUE(Variant::tomcat_pre_65454.is_faithful());
  EXPECT_FALSE(Variant::jdk_hardened.is_faithful() || Variant::tomcat_hardened.is_faithful());
}

TEST(Options, AnEmptyTaskIsRefused) {
  EXPECT_THROW(Task()(), std::bad_function_call);
  ThreadPool pool;
  expect_refusal([&] { pool.execute(Task()); }, "task is empty");
  expect_refusal([&] { pool.execute(std::function<void()>()); }, "task is empty");
  expect_refusal([&] { pool.submit(static_cast<void (*)()>(nullptr)); }, "task is empty");
}

TEST(Options, TheLongestDurationOfAnyTypeMeansForEver) {
  EXPECT_TRUE(Timeout(std::chrono::nanoseconds::max()).is_forever());
  EXPECT_TRUE(Timeout(std::chrono::duration<double>::max()).is_forever());
  EXPECT_TRUE(Timeout(std::chrono::duration<std::uint64_t>::max()).is_forever());
  EXPECT_TRUE(Timeout(std::chrono::seconds::max() - 1s).is_forever());
  EXPECT_FALSE(Timeout(std::chrono::hours::min()).is_positive());

  ThreadPool pool({.core = 0, .keep_alive = std::chrono::hours::max()});
  pool.execute(nothing);
  pool.await_idle();
  EXPECT_EQ(pool.pool_size(), 1);
}

TEST(Options, SizesFollowTheUsualFormulas) {
  EXPECT_GE(cpu_bound_size(), 1);
  EXPECT_EQ(io_bound_size(90ms, 10ms, 4), 40);
  EXPECT_EQ(io_bound_size(0ms, 10ms, 4), 4);
  EXPECT_EQ(io_bound_size(Timeout::forever(), 1ns, 4), max_pool_size);
  expect_refusal([] { io_bound_size(1ms, 0ms); }, "compute is 0");
}

TEST(Stats, PrintOnOneLine) {
  std::ostringstream out;
  out << Stats{1, 2, 3, 4, 5, 6, 7} << ' ' << RunState::stop;
  EXPECT_EQ(out.str(),
            "pool_size=1 active=2 queued=3 completed=4 largest=5 task_count=6 submitted=7 STOP");
}

}  // namespace
}  // namespace poolproof::test
