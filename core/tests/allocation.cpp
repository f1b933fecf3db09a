// What a submission allocates, and what it leaves behind when that fails.
#include <array>
#include <new>

#include "support.hpp"

namespace {
/// How many more allocations this thread may make. Below 0, any number.
thread_local int allocations_left = -1;
}  // namespace

// The linker sends this program's calls of operator new here.
extern "C" void* __real__Znwm(std::size_t size);
extern "C" void* __wrap__Znwm(std::size_t size) {
  if (allocations_left == 0) throw std::bad_alloc();
  if (allocations_left > 0) --allocations_left;
  return __real__Znwm(size);
}

namespace poolproof::test {
namespace {

template <class Call>
bool succeeds_within(int allocations, Call call) {
  bool succeeded = true;
  allocations_left = allocations;
  try {
    call();
  } catch (const std::bad_alloc&) {
    succeeded = false;
  }
  allocations_left = -1;
  return succeeded;
}

/// Fails the first allocation of a submission, then the second, and so on until it goes through.
void fail_each_allocation(const Options& options, int busy_workers, int queued, int least) {
  for (int allowed = 0;; ++allowed) {
    SCOPED_TRACE(allowed);
    Gate gate;
    std::atomic<int> runs = 0;
    ThreadPool pool(options);
    gate.occupy(pool, busy_workers);
    for (int task = 0; task < queued; ++task) pool.execute(nothing);
    const Stats before = pool.stats();
    const bool accepted = succeeds_within(allowed, [&] {
      pool.submit(
          [&runs, large = std::array<int, 64>{1}](const std::stop_token&) { runs += large[0]; });
    });
    const Stats after = pool.stats();
    gate.open();
    pool.shutdown();
    pool.await_termination();
    EXPECT_EQ(runs, accepted ? 1 : 0);
    if (accepted) {
      EXPECT_GE(allowed, least);
      return;
    }
    EXPECT_EQ(after, before);
  }
}

// The promise, its stop state and the large callable make three; the rest are the pool's.

TEST(Allocation, FailsCleanlyWhileStartingACoreWorker) {
  fail_each_allocation(Options::fixed(2), 1, 0, 6);
}

TEST_P(Hardened, AllocationFailsCleanlyWhileStartingTheOnlyWorker) {
  fail_each_allocation(with({.core = 0, .max = 1}), 0, 0, 6);
}

TEST_P(Hardened, AllocationFailsCleanlyWhileTheQueueGrows) {
  fail_each_allocation(with(Options::single()), 1, 4, 4);
  fail_each_allocation(with({.queue_order = QueueOrder::priority}), 1, 4, 4);
}

TEST(Allocation, FailsCleanlyWhileGrowingPastCore) {
  fail_each_allocation({.core = 1, .max = 2, .queue_capacity = 1}, 1, 1, 6);
  fail_each_allocation({.core = 1, .max = 2, .variant = Variant::tomcat_hardened}, 1, 0, 6);
  fail_each_allocation(Options::cached(), 1, 0, 6);
}

TEST_P(Hardened, ASmallTaskAllocatesNothing) {
  ThreadPool pool(with(Options::single()));
  for (int task = 0; task < 2; ++task) pool.execute(nothing);  // A worker, and a slot in the queue.
  pool.await_idle();
  const std::array<char, Task::inline_size> small{};
  const std::array<char, Task::inline_size + 1> large{};
  EXPECT_TRUE(succeeds_within(0, [&] { pool.execute([small] { return small[0]; }); }));
  pool.await_idle();
  EXPECT_FALSE(succeeds_within(0, [&] { pool.execute([large] { return large[0]; }); }));
  EXPECT_TRUE(succeeds_within(1, [&] { pool.submit(nothing); }));
}

struct ThrowsWhenMoved {
  ThrowsWhenMoved() = default;
  ThrowsWhenMoved(ThrowsWhenMoved&& /*other*/) { fail(); }  // NOLINT(*-noexcept-move-*)
  void operator()() const { ADD_FAILURE(); }
};

TEST_P(Hardened, ATaskWhoseMoveThrowsIsNotAccepted) {
  ThreadPool pool(with(Options::single()));
  pool.await_idle();
  const Stats before = pool.stats();
  EXPECT_THROW(pool.execute(ThrowsWhenMoved()), std::runtime_error);
  EXPECT_THROW(pool.submit(ThrowsWhenMoved()), std::runtime_error);
  EXPECT_EQ(pool.stats(), before);
}

}  // namespace
}  // namespace poolproof::test
