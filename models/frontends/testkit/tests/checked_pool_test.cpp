// The parts of the pool that no scenario can reach, under the checker, on both hardened variants.
// Each test lists its outcomes, which shows that the search came to every case.
#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include <poolproof/check.hpp>

namespace poolproof {
namespace {

using namespace std::chrono_literals;
using check::record;
using Pool = CheckedSync::ThreadPool;
using Count = CheckedSync::atomic<int>;
using Callable = std::function<int()>;

class CheckedPool : public testing::TestWithParam<NamedVariant> {
 protected:
  /// The body gets the options of a pool with one thread.
  static void expect_outcomes(const std::set<std::string>& outcomes, void (*body)(Pool::Options),
                              check::Where where = check::Where::current()) {
    const Variant variant = GetParam().variant;
    const check::Result result =
        check::attempt([=] { body({.variant = variant}); }, check::Mode::explore,
                       {.bound = 3, .time_limit = 5min});
    check::expect_pass(result, where);
    EXPECT_EQ(result.outcomes, outcomes);
  }
};

INSTANTIATE_TEST_SUITE_P(, CheckedPool, testing::Values(named_variants[3], named_variants[4]),
                         [](const auto& each) { return each.index == 0 ? "Jdk" : "Tomcat"; });

std::string ending_of(CheckedSync::Future<int>& future) {
  EXPECT_TRUE(future.is_ready());
  return future.is_cancelled() ? "cancelled" : std::to_string(future.get());
}

int fail() { throw std::runtime_error("failed"); }

TEST(CheckedThreadPool, AParentThatWaitsForItsChildOnAFullPoolDeadlocks) {
  const check::Result result = check::attempt([] {
    Pool pool;
    pool.submit([&] { pool.submit([] {}).get(); }).get();
  });
  std::cout << result.report;
  EXPECT_EQ(result.property, "deadlock");
  EXPECT_THAT(result.report, testing::ContainsRegex("queues a task +checked_pool_test.cpp"));
}

TEST_P(CheckedPool, InvokeAllReturnsEveryFutureReady) {
  expect_outcomes({"1 2", "1 cancelled", "cancelled cancelled"}, [](Pool::Options options) {
    Pool pool(options);
    auto futures = pool.invoke_all(std::array<Callable, 2>{[] { return 1; }, [] { return 2; }}, 1s);
    const std::string first = ending_of(futures[0]);
    record(first + ' ' + ending_of(futures[1]));
  });
}

TEST_P(CheckedPool, InvokeAnyPassesOverAFailure) {
  expect_outcomes({"2", "timed out"}, [](Pool::Options options) {
    Pool pool(options);
    try {
      record(std::to_string(pool.invoke_any(std::array<Callable, 2>{fail, [] { return 2; }}, 1s)));
    } catch (const TimedOut&) {
      record("timed out");
    }
  });
}

TEST_P(CheckedPool, InvokeAnyStopsTheLoser) {
  expect_outcomes({"1"}, [](Pool::Options options) {
    using Stoppable = std::function<int(CheckedSync::stop_token)>;
    const Stoppable until_stopped = [](const CheckedSync::stop_token& stop) {
      while (!stop.stop_requested()) CheckedSync::this_thread::yield();
      return 2;
    };
    Pool pool(options);
    record(std::to_string(
        pool.invoke_any(std::array<Stoppable, 2>{[](const auto&) { return 1; }, until_stopped})));
  });
}

TEST_P(CheckedPool, WaitForIsTrueOnlyAfterTheTasksWrites) {
  expect_outcomes({"ready", "timed out"}, [](Pool::Options options) {
    CheckedSync::plain<int> data;
    Pool pool(options);
    const bool ready = pool.submit([&] { data.write() = 1; }).wait_for(1s);
    check::require(!ready || data.read() == 1);
    record(ready ? "ready" : "timed out");
  });
}

TEST_P(CheckedPool, CancelCanLetATaskFinishUnasked) {
  expect_outcomes({"cancelled 0", "cancelled 1", "7 1"}, [](Pool::Options options) {
    Count runs;
    Pool pool(options);
    auto future = pool.submit([&](const CheckedSync::stop_token& stop) {
      ++runs;
      EXPECT_FALSE(stop.stop_requested());
      return 7;
    });
    const bool cancelled = future.cancel(Cancel::let_finish);
    EXPECT_EQ(future.is_cancelled(), cancelled);
    const std::string ending = ending_of(future);
    pool.await_idle();
    record(ending + ' ' + std::to_string(runs));
  });
}

TEST_P(CheckedPool, AHandlerGetsExactlyTheTaskThatNoWorkerRuns) {
  expect_outcomes({"handled", "accepted"}, [](Pool::Options options) {
    Count runs;
    Count handled;
    std::optional<Pool> pool;
    options.on_rejected = [&](Pool::Task& task) {
      EXPECT_TRUE(pool->is_shutdown());
      ++handled;
      task();
    };
    pool.emplace(options);
    CheckedSync::thread owner([&] { pool->shutdown(); });
    pool->submit([&] { ++runs; }).get();
    owner.join();
    pool.reset();
    EXPECT_EQ(runs.load(), 1);
    record(handled == 1 ? "handled" : "accepted");
  });
}

/// A handler whose use after its destruction, or beside it, is a data race.
struct CheckedHandler {
  CheckedHandler() = default;
  CheckedHandler(const CheckedHandler& /*other*/) {}
  void operator()(Pool::Task& /*task*/) const {
    CheckedSync::this_thread::yield();
    static_cast<void>(data.read());
  }
  CheckedSync::plain<int> data;
};

TEST_P(CheckedPool, AHandlerOutlivesACallThatRacesItsRemoval) {
  expect_outcomes({"handled", "refused"}, [](Pool::Options options) {
    options.core = 0;
    Pool pool(options);
    pool.set_rejection_handler(CheckedHandler());
    pool.shutdown();
    CheckedSync::thread owner([&] { pool.set_rejection(Rejection::abort); });
    try {
      pool.execute([] {});
      record("handled");
    } catch (const RejectedExecution&) {
      record("refused");
    }
    owner.join();
  });
}

TEST_P(CheckedPool, AFactoryCanBeReplacedDuringASubmission) {
  expect_outcomes({"old", "new"}, [](Pool::Options options) {
    const auto factory = [](const char* name) {
      // The checker notices if this is read before it is published, or after it is freed.
      const auto own = std::make_shared<CheckedSync::plain<const char*>>(name);
      return [own]() -> Pool::Options::ThreadFactory::result_type {
        record(own->read());
        return BasicThreadPlan<check::PoolRuntime>{};
      };
    };
    options.core = 0;
    options.keep_alive = Timeout::forever();
    options.thread_factory = factory("old");
    Pool pool(options);
    CheckedSync::thread setter([&] { pool.set_thread_factory(factory("new")); });
    pool.submit([] {}).get();
    setter.join();
  });
}

TEST_P(CheckedPool, AwaitTerminationIsTrueOnlyAfterTheLastTaskAndTheHook) {
  expect_outcomes({"terminated", "timed out"}, [](Pool::Options options) {
    CheckedSync::plain<int> data;
    options.on_terminated = [&] { data.write() *= 2; };
    Pool pool(options);
    pool.execute([&] { data.write() = 1; });
    pool.shutdown();
    const bool terminated = pool.await_termination(1s);
    check::require(!terminated || data.read() == 2);
    record(terminated ? "terminated" : "timed out");
  });
}

TEST_P(CheckedPool, AwaitIdleIsTrueOnlyAfterEveryTask) {
  expect_outcomes({"idle", "timed out"}, [](Pool::Options options) {
    CheckedSync::plain<int> data;
    Pool pool(options);
    pool.execute([&] { ++data.write(); });
    pool.execute([&] { ++data.write(); });
    const bool idle = pool.await_idle(1s);
    check::require(!idle || data.read() == 2);
    record(idle ? "idle" : "timed out");
  });
}

/// A pool that records which thread destroys it.
std::shared_ptr<Pool> shared_pool(const Pool::Options& options) {
  const auto owner = CheckedSync::this_thread::get_id();
  return {new Pool(options), [owner](Pool* pool) {
            record(CheckedSync::this_thread::get_id() == owner ? "by its owner" : "by a worker");
            delete pool;
          }};
}

/// The count of a std::shared_ptr is not checked, so a step comes before it falls.
void let_go(std::shared_ptr<Pool>& pool) {
  CheckedSync::this_thread::yield();
  pool.reset();
}

/// Waits until all the copies of a pool's options are gone, and so the pool's state.
class Freed {
 public:
  void attach(Pool::Options& options) {
    const std::shared_ptr<Freed> last(this, [](Freed* self) { self->announce(); });
    options.on_error = [last](const std::exception_ptr&) { ADD_FAILURE() << "an error"; };
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return *freed_; });
  }

 private:
  void announce() {
    const std::lock_guard lock(mutex_);
    *freed_ = true;
    changed_.notify_all();
  }

  CheckedSync::mutex mutex_;
  CheckedSync::condition_variable changed_;
  CheckedSync::guarded<bool> freed_{mutex_};
};

TEST_P(CheckedPool, ACaptureMayDropTheLastReference) {
  expect_outcomes({"by its owner", "by a worker"}, [](Pool::Options options) {
    Freed freed;
    Count runs;
    freed.attach(options);
    auto pool = shared_pool(std::exchange(options, {}));
    std::shared_ptr<void> capture(&runs, [held = pool](void*) mutable { let_go(held); });
    pool->execute([&runs, held = std::move(capture)] { ++runs; });
    pool->execute([&runs] { ++runs; });
    let_go(pool);
    freed.wait();
    EXPECT_EQ(runs.load(), 2);
  });
}

TEST_P(CheckedPool, TheTerminatedHookMayDropTheLastReference) {
  expect_outcomes({"by its owner", "by a worker"}, [](Pool::Options options) {
    Freed freed;
    Count runs;
    std::shared_ptr<Pool> pool;
    freed.attach(options);
    options.on_terminated = [&] { let_go(pool); };
    pool = shared_pool(std::exchange(options, {}));
    pool->execute([&] { ++runs; });
    auto held = pool;
    held->shutdown();
    let_go(held);
    freed.wait();
    EXPECT_EQ(runs.load(), 1);
  });
}

TEST_P(CheckedPool, TheHookMayDestroyThePoolInsideShutdown) {
  expect_outcomes({"by its owner"}, [](Pool::Options options) {
    Freed freed;
    std::shared_ptr<Pool> pool;
    freed.attach(options);
    options.core = 0;
    options.on_terminated = [&] { let_go(pool); };
    pool = shared_pool(std::exchange(options, {}));
    pool->shutdown();
    freed.wait();
  });
}

TEST_P(CheckedPool, HooksMayCallThePoolWhileItIsBeingDestroyed) {
  expect_outcomes({"running", "shut down"}, [](Pool::Options options) {
    CheckedSync::plain<std::string> calls;
    Pool* self = nullptr;
    options.after_task = [&](const auto&, const auto&) {
      record(self->is_shutdown() ? "shut down" : "running");
      calls.write() += "after ";
    };
    options.on_terminated = [&] {
      EXPECT_EQ(self->completed_task_count(), 1);
      EXPECT_THROW(self->execute([] {}), RejectedExecution);
      calls.write() += "terminated";
    };
    {
      Pool pool(options);
      self = &pool;
      pool.execute([] {});
    }
    EXPECT_EQ(calls.read(), "after terminated");
  });
}

}  // namespace
}  // namespace poolproof
