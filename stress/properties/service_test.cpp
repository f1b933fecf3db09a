// Totals, histograms and the parallel loop, against sums made the plain way.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <poolproof/parallel.hpp>
#include <poolproof/timings.hpp>

namespace poolproof::properties::service {
namespace {

int from(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

Options some_options() {
  const bool threads_first = from(0, 1) == 1;
  return {.core = from(0, 2),
          .max = from(2, 3),
          .queue_capacity = from(threads_first ? 1 : 0, 3),
          .rejection = static_cast<Rejection>(from(0, 3)),
          .variant = threads_first ? Variant::tomcat_hardened : Variant::jdk_hardened};
}

RC_GTEST_PROP(Metrics, AccountForEveryTask, ()) {
  Options options = some_options();
  options.on_error = [](const std::exception_ptr&) {};
  const Timings timings(options);
  std::atomic<int> runs = 0;
  std::atomic<int> failures = 0;
  const auto caller = std::this_thread::get_id();
  ThreadPool pool(options);
  const int tasks = from(0, 30);
  for (int left = tasks; left > 0; --left) {
    Task task([&, fails = from(0, 5) == 0] {
      ++runs;
      if (!fails || std::this_thread::get_id() == caller) return;
      ++failures;
      throw std::runtime_error("as asked");
    });
    if (options.rejection == Rejection::abort) {
      const Attempt attempt = pool.try_execute(std::move(task));
      RC_ASSERT(static_cast<bool>(attempt.task) == (attempt.refusal == Refusal::full));
    } else {
      pool.execute(std::move(task));
    }
  }
  pool.shutdown();
  pool.await_termination();
  const poolproof::Metrics totals = pool.metrics();
  RC_ASSERT(pool.completed_task_count() + totals.run_by_caller == runs.load());
  RC_ASSERT(runs + totals.refused + totals.evicted == tasks);
  RC_ASSERT(totals.failed == failures.load());
  RC_ASSERT(timings.run_time().count() == runs.load());
}

RC_GTEST_PROP(Histograms, PutEachDurationUnderItsLeastBound, ()) {
  constexpr auto& bounds = Histogram::bounds;
  detail::LiveHistogram<RealRuntime> live;
  Histogram expected;
  for (int left = from(0, 20); left > 0; --left) {
    const auto length =
        bounds.at(from(0, bounds.size() - 1)) + std::chrono::nanoseconds(from(-1, 1));
    live.add(length);
    ++expected.buckets.at(std::lower_bound(bounds.begin(), bounds.end(), length) - bounds.begin());
    expected.sum += length;
  }
  RC_ASSERT(std::ranges::equal(live.read().buckets, expected.buckets));
  RC_ASSERT(std::abs((live.read().sum - expected.sum).count()) < 1e-10);
}

RC_GTEST_PROP(Loops, VisitEachIndexOnce, ()) {
  ThreadPool pool(some_options());
  const int first = from(-50, 50);
  std::vector<int> visits(from(0, 100));
  const auto visit = [&](int index) { ++visits.at(index - first); };
  parallel_for(pool, first, first + static_cast<int>(visits.size()), visit,
               {.threads = from(1, 5), .grain = from(1, 40)});
  RC_ASSERT(std::ranges::count(visits, 1) == std::ssize(visits));
}

}  // namespace
}  // namespace poolproof::properties::service
