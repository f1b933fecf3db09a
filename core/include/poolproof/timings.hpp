// Histograms of how long tasks wait and run. prometheus.hpp writes them out.
//
//   poolproof::Options options{.core = 4};
//   const poolproof::Timings timings(options);  // Without this, no task reads a clock.
//   poolproof::ThreadPool pool(options);
//   const poolproof::Histogram waits = timings.queue_wait();
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <poolproof/thread_pool.hpp>

#include <poolproof/detail/stand_in.hpp>

namespace poolproof {

/// A count of durations by size, at one reading.
/// @check{Timings.TellTheWaitFromTheRunAndCountATaskOnce}
struct Histogram {
  /// 1, 2.5 and 5 microseconds, then ten times those, and so on up to 50 seconds.
  static constexpr auto bounds = [] {
    std::array<std::chrono::nanoseconds, 24> all{};
    all[0] = std::chrono::nanoseconds(1000);
    all[1] = std::chrono::nanoseconds(2500);
    all[2] = std::chrono::nanoseconds(5000);
    for (std::size_t place = 3; place < all.size(); ++place) all[place] = 10 * all[place - 3];
    return all;
  }();

  /// Each has those up to its bound and above the one before. The last has all that are longer.
  std::array<std::int64_t, bounds.size() + 1> buckets{};

  /// It may lack a duration that was being counted at the reading.
  std::chrono::duration<double> sum{};

  [[nodiscard]] std::int64_t count() const {
    std::int64_t total = 0;
    for (const std::int64_t bucket : buckets) total += bucket;
    return total;
  }
};

namespace detail {

template <Runtime R>
class LiveHistogram {
 public:
  void add(std::chrono::nanoseconds length) {
    std::size_t place = 0;
    while (place < Histogram::bounds.size() && length > Histogram::bounds[place]) ++place;
    buckets_[place].fetch_add(1);

    // A long queue can wait more years in sum than 64 bits have nanoseconds for.
    const auto whole = std::chrono::floor<std::chrono::milliseconds>(length);
    if (whole.count() != 0) milliseconds_.fetch_add(whole.count());
    nanoseconds_.fetch_add((length - whole).count());
  }

  [[nodiscard]] Histogram read() const {
    Histogram histogram;
    histogram.sum += std::chrono::nanoseconds(nanoseconds_.load());
    histogram.sum += std::chrono::milliseconds(milliseconds_.load());
    for (std::size_t place = 0; place < buckets_.size(); ++place) {
      histogram.buckets[place] = buckets_[place].load();
    }
    return histogram;
  }

 private:
  using Number = typename R::template Atomic<std::int64_t>;

  std::array<Number, Histogram::bounds.size() + 1> buckets_{};
  Number milliseconds_{0};
  Number nanoseconds_{0};
};

template <Runtime R>
struct LiveTimings {
  LiveHistogram<R> queue_wait;
  LiveHistogram<R> run_time;
  Count<R> owners;
};

template <Runtime R>
class TimedTask : public StandIn<R> {
 public:
  explicit TimedTask(Shared<LiveTimings<R>> timings) : timings_(std::move(timings)) {}

  /// A task that was given back waits anew, however often it is offered.
  static void wrap(BasicTask<R>& task, const Shared<LiveTimings<R>>& timings) {
    if (TimedTask* const timed = task.template target<TimedTask>()) {
      timed->timings_ = timings;
      timed->submitted_ = R::Clock::now();
      return;
    }
    StandIn<R>::replace(task, TimedTask(timings));
  }

  /// The times are counted before the future is ready, and also if the task throws.
  Ending compute(const typename R::StopToken& token, Agenda& agenda) {
    const auto start = R::Clock::now();
    Ending ending = Ending::failed;
    const Finally count([&] {
      if (ending == Ending::cancelled) return;
      timings_->queue_wait.add(start - submitted_);
      timings_->run_time.add(R::Clock::now() - start);
    });
    ending = StandIn<R>::compute(token, agenda);
    return ending;
  }

 private:
  Shared<LiveTimings<R>> timings_;
  decltype(R::Clock::now()) submitted_ = R::Clock::now();
};

}  // namespace detail

/// Times each task that starts, on a worker or on its caller. That costs a task one allocation and
/// three readings of the clock. Copies share the histograms, and may outlive the pool or go first.
/// @check{CheckedTimings.CountEachTaskThatStartsBeforeItsFutureIsReady}
template <Runtime R>
class BasicTimings {
 public:
  /// Sets `options.wrap_task`, after the one that is there. Every pool made from them is timed, for
  /// the latest Timings that they were given to.
  /// @check{Timings.TellTheWaitFromTheRunAndCountATaskOnce}
  explicit BasicTimings(BasicOptions<R>& options) : live_(new detail::LiveTimings<R>) {
    options.wrap_task = [live = live_, earlier = options.wrap_task](BasicTask<R>& task) {
      if (earlier && task.template target<detail::TimedTask<R>>() == nullptr) earlier(task);
      if (task) detail::TimedTask<R>::wrap(task, live);
    };
  }

  /// From the call that submitted a task until its start, which includes any wait for room.
  /// @check{Timings.TellTheWaitFromTheRunAndCountATaskOnce}
  [[nodiscard]] Histogram queue_wait() const { return live_->queue_wait.read(); }
  [[nodiscard]] Histogram run_time() const { return live_->run_time.read(); }

 private:
  detail::Shared<detail::LiveTimings<R>> live_;
};

using Timings = BasicTimings<RealRuntime>;

}  // namespace poolproof
