// Metrics, back-pressure, the limits of waits and the parallel loop, under the checker. Each test
// lists its outcomes, which shows that the search came to every case.
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <system_error>

#include <poolproof/check.hpp>
#include <poolproof/coroutine.hpp>
#include <poolproof/parallel.hpp>
#include <poolproof/surround.hpp>
#include <poolproof/timings.hpp>

namespace poolproof::service_checks {
namespace {

using namespace std::chrono_literals;
using check::record;
using check::require;

/// It counts, and its hand-off never tires of waiting for a worker: that second is for user code
/// that blocks, so here a submission that needed it would be a deadlock. Other time-outs may fire.
struct R : check::PoolRuntime {
  using Counter = Atomic<std::int64_t>;
  using Deadline = std::optional<checker::Deadline>;

  static Deadline deadline_after(std::chrono::nanoseconds time) {
    return time == 1s ? Deadline() : checker::Deadline(time);
  }

  struct Condition : checker::Condition {
    std::cv_status wait_until(Lock<Mutex>& lock, Deadline deadline) {
      if (deadline) return checker::Condition::wait_until(lock, *deadline);
      wait(lock);
      return std::cv_status::no_timeout;
    }
  };
};

using Pool = BasicThreadPool<R>;
using Future = Pool::Future<void>;
using Thread = CheckedSync::thread;
using Data = CheckedSync::plain<int>;
using Call = void (*)();

constexpr Call nothing = [] {};
constexpr Call throws = [] { throw std::range_error("on purpose"); };

void expect_outcomes(const std::set<std::string>& outcomes, Call body,
                     check::Where where = check::Where::current()) {
  const check::Result result = check::attempt(body, check::Mode::explore, {.time_limit = 5min});
  check::expect_pass(result, where);
  EXPECT_EQ(result.outcomes, outcomes);
}

class Gate {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    *open_ = true;
    opened_.notify_all();
  }
  void pass() {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return *open_; });
  }
  Pool::Task task() {
    return [this] { pass(); };
  }

 private:
  CheckedSync::mutex mutex_;
  CheckedSync::condition_variable opened_;
  CheckedSync::guarded<bool> open_{mutex_};
};

void submit_and_get_twice(const Pool::Options& options, Timeout wait = {}) {
  Pool pool(options);
  pool.submit(nothing).get();
  try {
    pool.submit_for(wait, nothing).get();
    record("accepted");
  } catch (const RejectedExecution&) {
    record("refused");
  }
}

TEST(CheckedHandOff, UpstreamCanRefuseALoneCallerAfterGet) {
  expect_outcomes({"accepted", "refused"},
                  [] { submit_and_get_twice({.queue_capacity = 0, .variant = Variant::jdk}); });
}

TEST(CheckedHandOff, TheHardenedPoolNeverDoes) {
  expect_outcomes({"accepted"}, [] { submit_and_get_twice({.queue_capacity = 0}); });
  expect_outcomes({"accepted"}, [] { submit_and_get_twice({.core = 0, .queue_capacity = 0}); });
  expect_outcomes({"accepted"},
                  [] { submit_and_get_twice({.core = 0, .keep_alive = 0s, .queue_capacity = 0}); });
}

TEST(CheckedHandOff, NorAfterAShortWaitForRoom) {
  expect_outcomes({"accepted"}, [] { submit_and_get_twice({.queue_capacity = 0}, 1ns); });
  expect_outcomes({"accepted"}, [] {
    submit_and_get_twice({.core = 0, .keep_alive = 0s, .queue_capacity = 0}, 1ns);
  });
}

TEST(CheckedHandOff, ASurroundedTaskFreesItsWorkerToo) {
  expect_outcomes({"accepted"}, [] {
    const auto wrap = [](Pool::Task& task) { surround(task, [] { return 0; }); };
    submit_and_get_twice({.queue_capacity = 0, .wrap_task = wrap});
  });
}

TEST(CheckedHandOff, ABusyWorkerIsNotWaitedFor) {
  expect_outcomes({"refused"}, [] {
    Gate gate;
    Pool pool({.queue_capacity = 0});
    pool.submit(nothing).get();
    pool.execute(gate.task());
    record(pool.try_execute(nothing) ? "accepted" : "refused");
    gate.open();
  });
}

/// A task that has not started, and its future.
struct Unstarted {
  detail::Shared<detail::Promise<R, void>> promise{new detail::Promise<R, void>};
  Future future{promise};
  Pool::Task task = detail::Packaged<R, Call>(nothing, promise);
};

Future hop(Pool& pool) { co_await pool.schedule(); }

Future pass_after(Future future, Gate& gate) {
  co_await future;
  gate.pass();
}

TEST(CheckedHandOff, NorIsOneThatRunsAContinuation) {
  static constexpr auto followed_by = [](Future (*sequel)(Future, Gate&)) {
    Gate gate;
    Unstarted first;
    sequel(first.future, gate);
    Pool pool({.queue_capacity = 0});
    pool.execute(std::move(first.task));
    first.future.wait();
    record(pool.try_execute(nothing) ? "accepted" : "refused");
    gate.open();
  };
  expect_outcomes({"refused"}, [] { followed_by(pass_after); });
  expect_outcomes({"refused"}, [] {
    followed_by([](Future future, Gate& gate) { return std::move(future).then(gate.task()); });
  });
}

TEST(CheckedHandOff, ButOneThatHasEndedAChainOrACoroutineIs) {
  static constexpr auto resubmit_after = [](Future (*start)(Pool&)) {
    Pool pool({.queue_capacity = 0});
    start(pool).get();
    record(pool.try_execute(nothing) ? "accepted" : "refused");
  };
  expect_outcomes({"accepted"}, [] { resubmit_after(hop); });
  expect_outcomes({"accepted"}, [] {
    resubmit_after([](Pool& pool) { return pool.submit(nothing).then(Pool::Task(nothing)); });
  });
}

TEST(CheckedHandOff, AHookThatSubmitsDoesNotWaitForItsOwnWorker) {
  expect_outcomes({"refused"}, [] {
    Pool* self = nullptr;
    const auto hook = [&](auto&, auto) {
      record(self->try_execute(nothing) ? "accepted" : "refused");
    };
    Pool pool({.queue_capacity = 0, .after_task = hook});
    self = &pool;
    pool.submit(nothing);
    pool.await_idle();
  });
}

TEST(CheckedAttempt, ATaskIsEitherRunOrGivenBack) {
  static constexpr auto race_with_shutdown = [](Variant variant) {
    Data runs;
    Pool pool({.queue_capacity = 1, .variant = variant});
    pool.execute(nothing);
    Thread owner([&] { pool.shutdown(); });
    pool.try_execute(nothing).task = {};
    Pool::Attempt attempt = pool.try_execute([&] { ++runs.write(); });
    owner.join();
    pool.await_termination();
    require(runs.read() == (attempt ? 1 : 0));
    require(static_cast<bool>(attempt.task) != static_cast<bool>(attempt));
    require(pool.submitted_count() == 0);
    require(pool.metrics().refused + pool.completed_task_count() == 3);
    record(attempt ? "accepted" : attempt.refusal == Refusal::full ? "full" : "shut down");
  };
  const std::set<std::string> all{"accepted", "full", "shut down"};
  expect_outcomes(all, [] { race_with_shutdown(Variant::jdk_hardened); });
  expect_outcomes(all, [] { race_with_shutdown(Variant::tomcat_hardened); });
}

TEST(CheckedWaits, AStopRequestEndsEach) {
  expect_outcomes({"stopped"}, [] {
    Gate gate;
    Pool pool({.queue_capacity = 0});
    pool.execute(gate.task());
    CheckedSync::stop_source idle;
    CheckedSync::stop_source room;
    Thread stopper([&] {
      idle.request_stop();
      room.request_stop();
    });
    require(!pool.await_idle(idle.get_token()));
    require(!pool.try_execute_for(room.get_token(), nothing));
    record("stopped");
    gate.open();
    stopper.join();
  });
}

TEST(CheckedWaits, AStopRequestEndsABatch) {
  static constexpr auto stopped = [](void (*invoke)(Pool&, const Pool::WaitLimit&)) {
    Pool pool({.thread_factory = [] { return std::optional<BasicThreadPlan<R>>(); }});
    CheckedSync::stop_source source;
    Thread stopper([&] { source.request_stop(); });
    invoke(pool, source.get_token());
    stopper.join();
  };
  expect_outcomes({"cancelled"}, [] {
    stopped([](Pool& pool, const Pool::WaitLimit& limit) {
      if (pool.invoke_all(std::array{nothing}, limit)[0].is_cancelled()) record("cancelled");
    });
  });
  expect_outcomes({"timed out"}, [] {
    stopped([](Pool& pool, const Pool::WaitLimit& limit) {
      try {
        pool.invoke_any(std::array{nothing}, limit);
      } catch (const TimedOut&) {
        record("timed out");
      }
    });
  });
}

TEST(CheckedWaits, ATaskThatAwaitsItsOwnPoolGetsAnError) {
  expect_outcomes({"error"}, [] {
    Pool pool;
    pool.execute([&] {
      try {
        pool.await_idle();
      } catch (const std::system_error&) {
        record("error");
      }
    });
    pool.await_idle();
  });
}

TEST(CheckedMetrics, ACancelledOrFailedTaskIsCountedAsItsFutureEnded) {
  expect_outcomes({"cancelled", "failed"}, [] {
    Pool pool;
    const bool cancelled = pool.submit(throws).cancel();
    pool.await_idle();
    require(pool.metrics().cancelled == (cancelled ? 1 : 0));
    require(pool.metrics().failed == (cancelled ? 0 : 1));
    record(cancelled ? "cancelled" : "failed");
  });
}

TEST(CheckedMetrics, EachTaskOfAFullPoolIsInOneTotal) {
  expect_outcomes({"0 0", "0 1", "1 0", "1 1"}, [] {
    Pool pool({.queue_capacity = 1, .rejection = Rejection::caller_runs});
    for (int task = 0; task < 3; ++task) pool.execute(nothing);
    pool.set_rejection(Rejection::discard_oldest);
    pool.execute(nothing);
    pool.shutdown();
    pool.execute(nothing);
    pool.await_termination();
    const Metrics totals = pool.metrics();
    require(totals.refused == 1);
    require(pool.completed_task_count() + totals.run_by_caller + totals.evicted == 4);
    record(std::to_string(totals.run_by_caller) + ' ' + std::to_string(totals.evicted));
  });
}

TEST(CheckedMetrics, NoMoreThreadsRetireThanStartedAndAllHaveAtTermination) {
  expect_outcomes({"0 0", "1 0", "1 1"}, [] {
    Pool pool({.core = 0, .keep_alive = 0s});
    Thread client([&] { pool.execute(nothing); });
    const Metrics early = pool.metrics();
    if (early.threads_started < 2) {
      record(std::to_string(early.threads_started) + ' ' + std::to_string(early.threads_retired));
    }
    client.join();
    pool.shutdown();
    pool.await_termination();
    const Metrics last = pool.metrics();
    require(last.threads_started > 0 && last.threads_retired == last.threads_started);
  });
}

TEST(CheckedTimings, CountEachTaskThatStartsBeforeItsFutureIsReady) {
  expect_outcomes({"1", "2"}, [] {
    Pool::Options options{.core = 2};
    const BasicTimings<R> timings(options);
    Pool pool(options);
    pool.submit(nothing).cancel();
    pool.submit(nothing).get();
    require(timings.run_time().count() > 0);
    pool.await_idle();
    record(std::to_string(timings.queue_wait().count()));
  });
}

TEST(CheckedLoop, EachTurnHappensOnceBeforeItReturns) {
  expect_outcomes({"alone", "helped"}, [] {
    Pool pool(1);
    const auto caller = R::this_thread();
    std::array<Data, 3> cells;
    CheckedSync::atomic<bool> helped{false};
    parallel_for(pool, cells, [&](Data& cell) {
      if (R::this_thread() != caller) helped.store(true);
      ++cell.write();
    });
    for (const Data& cell : cells) require(cell.read() == 1);
    record(helped.load() ? "helped" : "alone");
  });
}

TEST(CheckedLoop, AnExceptionEndsItOnceNoThreadIsInside) {
  expect_outcomes({"0", "1", "2"}, [] {
    Pool pool(1);
    std::array<Data, 3> cells;
    try {
      parallel_for(pool, 0U, 3U, [&](unsigned turn) {
        if (turn == 0) throws();
        ++cells[turn].write();
      });
    } catch (const std::range_error&) {
      record(std::to_string(cells[1].read() + cells[2].read()));
      return;
    }
    require(false);
  });
}

TEST(CheckedLoop, NeedsNoWorkerAndLeavesNothingQueued) {
  expect_outcomes({"2"}, [] {
    Gate gate;
    Pool pool(1);
    pool.execute(gate.task());
    Data turns;
    parallel_for(pool, 0U, 2U, [&](unsigned) { ++turns.write(); });
    require(pool.queue_size() == 0);
    record(std::to_string(turns.read()));
    gate.open();
  });
}

}  // namespace
}  // namespace poolproof::service_checks
