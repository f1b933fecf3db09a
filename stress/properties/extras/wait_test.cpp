// Waits that cannot succeed, under each form of limit.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <chrono>
#include <optional>
#include <stop_token>
#include <thread>

#include <poolproof/thread_pool.hpp>

#include "pick.hpp"

namespace poolproof::properties::waits {
namespace {

using Clock = std::chrono::steady_clock;

bool succeeds(ThreadPool& pool, int which, const WaitLimit& limit) {
  if (which == 0) return pool.await_idle(limit);
  if (which == 1) return pool.await_termination(limit);
  const Attempt attempt = pool.try_execute_for(limit, [] {});
  RC_ASSERT(attempt.refusal == Refusal::full && attempt.task);
  return static_cast<bool>(attempt);
}

RC_GTEST_PROP(Waits, EndAtTheirTimeOrAStopRequestAndNoSooner, ()) {
  ThreadPool pool({.queue_capacity = 1, .thread_factory = [] { return std::nullopt; }});
  pool.execute([] {});
  const bool is_stopped = pick(0, 1) == 1;
  const std::chrono::microseconds length(is_stopped ? 60'000'000 : pick(-500, 1500));
  const bool is_moment = pick(0, 1) == 1;
  const bool has_token = is_stopped || pick(0, 1) == 1;
  const int which = pick(0, 2);

  const Clock::time_point end = Clock::now() + length;
  std::stop_source source;
  WaitLimit limit = is_moment ? WaitLimit(end) : WaitLimit(length);
  if (has_token) limit = {limit, source.get_token()};
  const std::jthread stopper([&] {
    if (is_stopped) source.request_stop();
  });
  RC_ASSERT(!succeeds(pool, which, limit));
  RC_ASSERT((Clock::now() < end) == is_stopped);
  RC_ASSERT(pool.queue_size() == 1);
}

}  // namespace
}  // namespace poolproof::properties::waits
