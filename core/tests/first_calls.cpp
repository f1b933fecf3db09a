// What people type first: a number of threads, arguments, a loop, and the sizes and traps of
// options.
#include <sched.h>
#include <sys/stat.h>

#include <cstdlib>
#include <limits>
#include <memory>

#include <poolproof/parallel.hpp>
#include <poolproof/traps.hpp>

#include "support.hpp"

namespace poolproof::test {
namespace {

TEST(FirstCalls, ANumberIsAFixedSizeAndBracesAreStillOptions) {
  const auto sizes = [](const ThreadPool& pool) {
    return std::pair(pool.core_size(), pool.max_size());
  };
  using Sizes = std::pair<std::int64_t, std::int64_t>;
  EXPECT_EQ(sizes(ThreadPool(4U)), Sizes(4, 4));
  EXPECT_EQ(sizes(ThreadPool({3})), Sizes(3, 3));
  EXPECT_EQ(sizes(ThreadPool({0})), Sizes(0, 1));
  EXPECT_EQ(sizes(ThreadPool({1, 5})), Sizes(1, 5));
  EXPECT_EQ(sizes(ThreadPool({})), Sizes(1, 1));
  EXPECT_THROW(ThreadPool(0), std::invalid_argument);
  static_assert(!std::is_move_constructible_v<ThreadPool>);
}

TEST(FirstCalls, SubmitPassesArgumentsAndStillTakesOptions) {
  std::vector<int> priorities;
  ThreadPool pool(
      {.before_task = [&](const Task& task) { priorities.push_back(task.priority()); }});
  int total = 1;
  const auto add_to = [](int& to, std::unique_ptr<int> amount) -> int& { return to += *amount; };
  EXPECT_EQ(&pool.submit(add_to, std::ref(total), std::make_unique<int>(2)).get(), &total);
  EXPECT_EQ(total, 3);
  EXPECT_EQ(pool.submit([](auto number) { return 2 * number; }, 21).get(), 42);
  const auto stoppable = [](const std::stop_token& stop, int) { return stop.stop_possible(); };
  EXPECT_TRUE(pool.submit(stoppable, 0).get());
  EXPECT_THROW(pool.execute(static_cast<void (*)(int)>(nullptr), 1), std::invalid_argument);

  const TaskOptions urgent{.priority = 6};
  pool.submit(nothing, {.priority = 5});
  pool.submit(nothing, urgent).get();
  EXPECT_EQ(priorities, (std::vector{0, 0, 0, 5, 6}));
}

TEST(FirstCalls, ATaskThatFillsItsStorageKeepsItsOptions) {
  std::array<char, Task::inline_size> bytes{};
  bytes.fill('x');
  const auto check = [bytes] { EXPECT_EQ(bytes.back(), 'x'); };
  for (const TaskOptions options : {TaskOptions{}, {.priority = -1}, {.tag = 2}}) {
    Task first(check, options);
    Task task = std::move(first);
    EXPECT_TRUE(task.priority() == options.priority && task.tag() == options.tag);
    task();
  }
  static_assert(sizeof(Task) == Task::inline_size + sizeof(void*));
}

TEST_P(Hardened, ALoopVisitsEachElementOnceEvenFromATaskOrAfterShutdown) {
  ThreadPool pool(with(Options::fixed(2)));
  std::vector<std::vector<int>> rows(8, std::vector<int>(100));
  const auto visit_all = [&] {
    parallel_for(pool, 0, rows.size(), [&](std::size_t row) {
      parallel_for(pool, rows[row], [](int& cell) { ++cell; });
    });
  };
  visit_all();
  EXPECT_EQ(pool.queue_size(), 0);
  pool.shutdown();
  visit_all();
  EXPECT_EQ(rows, std::vector(8, std::vector(100, 2)));
}

TEST(Loop, UsesTheWorkersAndRethrows) {
  using Body = std::function<void(std::int64_t)>;
  using Limits = std::numeric_limits<std::int64_t>;
  ThreadPool pool(2);
  std::atomic<int> inside = 0;
  const auto loop = [&](std::int64_t first, std::int64_t last, const Body& body,
                        const LoopOptions& options = {}) {
    parallel_for(pool, first, last, body, options);
  };
  loop(-3, 0, [&](std::int64_t) {
    ++inside;
    EXPECT_TRUE(eventually([&] { return inside == 3; }));
  });
  const Body throws = [](std::int64_t) { fail(); };
  EXPECT_THROW(loop(Limits::min(), Limits::max(), throws), std::runtime_error);
  EXPECT_THROW(loop(0, 1, throws, {.grain = 0}), std::invalid_argument);
  loop(5, 4, throws);
}

TEST(Sizes, FollowTheAffinity) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(cpu_bound_size(), 1);
  }).join();
}

TEST(Sizes, FollowTheLeastQuotaOfACgroupAndItsParents) {
  std::string mount = testing::TempDir() + "poolproof-XXXXXX";
  ASSERT_NE(mkdtemp(mount.data()), nullptr);
  const std::vector<std::pair<std::string, const char*>> files{
      {"/cpu.max", "800000 100000\n"},      {"/a", nullptr},
      {"/a/cpu.max", "250000 100000\n"},    {"/a/b", nullptr},
      {"/a/b/cpu.max", "max 100000\n"},     {"/cpu", nullptr},
      {"/cpu/cpu.cfs_quota_us", "50000\n"}, {"/cpu/cpu.cfs_period_us", "100000\n"}};
  for (const auto& [name, text] : files) {
    if (text == nullptr) mkdir((mount + name).c_str(), S_IRWXU);
    if (text != nullptr) std::ofstream(mount + name) << text;
  }
  EXPECT_EQ(detail::quota_of("0::/a/b\n", mount), 3);
  EXPECT_EQ(detail::quota_of("0::/the/hosts:path", mount), 8);
  EXPECT_EQ(detail::quota_of("3:cpuset:/\n2:cpu,cpuacct:/docker/x\n0::/\n", mount), 1);
  EXPECT_EQ(detail::quota_of("3:cpuset:/\n\nnonsense", mount), detail::no_quota);
  EXPECT_EQ(detail::processors_in("-1\n 100000\n"), detail::no_quota);
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    EXPECT_EQ(std::remove((mount + file->first).c_str()), 0);
  }
  EXPECT_EQ(std::remove(mount.c_str()), 0);
}

TEST(Traps, AreNamedOnlyWhereTheyApply) {
  constexpr auto evict = Rejection::discard_oldest;
  const std::vector<std::pair<Options, std::string>> cases{
      {{}, ""},
      {Options::cached(), ""},
      {{.core = 0}, ""},
      {{.max = 8}, "unreachable-max"},
      {{.max = 8, .queue_capacity = 8}, ""},
      {{.max = 8, .variant = Variant::tomcat_hardened}, ""},
      {{.rejection = Rejection::caller_runs}, "never-full"},
      {{.max = 8, .queue_capacity = 1}, "short-queue"},
      {{.queue_capacity = 1, .rejection = evict, .queue_order = QueueOrder::priority},
       "evicts-most-urgent"},
      {{.queue_capacity = 0, .rejection = evict}, "nothing-to-evict"},
      {{.core = 0, .keep_alive = 0s}, "no-keep-alive"},
      {{.variant = Variant::jdk}, "upstream-defects"}};
  for (const auto& [options, expected] : cases) {
    std::string names;
    for (const Trap& trap : traps_in(options)) names += trap.name;
    EXPECT_EQ(names, expected);
  }
  EXPECT_TRUE(
      traps_in({.max = 8}).at(0).message.starts_with("max is 8, but the pool will not pass 1"));
}

}  // namespace
}  // namespace poolproof::test
