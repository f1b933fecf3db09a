// Coroutines under the checker. Each must be resumed exactly once, whatever becomes of its ticket.
#include <poolproof/coroutine.hpp>

#include "checked_async.hpp"

namespace poolproof::async_checks {
namespace {

Future<int> one_more(Future<int> future, Alive /*frame*/) { co_return co_await future + 1; }

/// 1 if it went on on another thread, and 0 if on this one.
Future<int> hop(Pool& pool, Alive /*frame*/) {
  const auto before = R::this_thread();
  co_await pool.schedule();
  co_return R::this_thread() == before ? 0 : 1;
}

TEST(CheckedCoroutine, AnAwaitRacesWithTheResultAndACancel) {
  expect_outcomes({"2", "cancelled"}, [] {
    Promise<int> promise;
    Plain<bool> frame;
    Thread setter([&] { promise.set_value(1); });
    Thread canceller([&] { promise.get_future().cancel(); });
    Future<int> result = one_more(promise.get_future(), Alive(frame));
    record(ending_of(result));
    EXPECT_FALSE(frame.read());
    setter.join();
    canceller.join();
  });
}

TEST(CheckedCoroutine, ScheduleRacesWithShutdownNow) {
  const auto body = [] {
    Pool pool;
    Plain<bool> frame;
    pool.prestart_core_thread();
    Thread stopper([&] { pool.shutdown_now(); });
    record(ending_of(hop(pool, Alive(frame))));
    EXPECT_FALSE(frame.read());
    stopper.join();
  };
  expect_outcomes({"1", "refused", "abandoned"}, body, 3);
}

TEST(CheckedCoroutine, AnEvictedOneIsResumedWithAnError) {
  const auto body = [] {
    Pool pool({.queue_capacity = 1, .rejection = Rejection::discard_oldest});
    Plain<bool> frame;
    Future<int> result;
    {
      const Occupied occupied(pool);
      Thread evicter([&] { pool.execute([] {}); });
      result = hop(pool, Alive(frame));
      evicter.join();
    }
    record(ending_of(result));
    EXPECT_FALSE(frame.read());
  };
  expect_outcomes({"1", "evicted"}, body, 3);
}

TEST(CheckedCoroutine, CallerRunsGoesOnWhereItWas) {
  const auto body = [] {
    Pool pool({.queue_capacity = 0, .rejection = Rejection::caller_runs});
    Plain<bool> frame;
    pool.execute([] {});
    record(ending_of(hop(pool, Alive(frame))));
  };
  expect_outcomes({"0", "1"}, body, 3);
}

TEST(CheckedCoroutine, AWorkerMayTakeItsOwnTicket) {
  const auto body = [] {
    Pool pool;
    Plain<bool> frame;
    record(ending_of(pool.submit([&] { return hop(pool, Alive(frame)); }).get()));
  };
  expect_outcomes({"0"}, body, 3);
}

}  // namespace
}  // namespace poolproof::async_checks
