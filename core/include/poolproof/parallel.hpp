// A loop whose turns are shared between the caller and a pool's workers.
//
//   poolproof::parallel_for(pool, pixels, [](Pixel& pixel) { pixel.invert(); });
//   poolproof::parallel_for(pool, 0, rows, [&](int row) { blur(row); });
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include <poolproof/thread_pool.hpp>

namespace poolproof {

struct LoopOptions {
  /// The most threads in the loop, with the caller. By default it is one more than the number of
  /// processors, once that is brought between the pool's core size and its max.
  std::optional<std::int64_t> threads{};

  /// The turns that a thread takes at a time. By default each thread comes back about 8 times.
  std::optional<std::int64_t> grain{};

  TaskOptions task{};  ///< For the tasks that bring the workers in.
};

namespace detail {

/// The turns are numbered from 0. A helper may come after the loop has returned, so it shares this
/// state, and touches the body only once it holds some turns.
template <Runtime R>
class Loop {
 public:
  using Body = std::function<void(std::uint64_t first, std::uint64_t last)>;

  Loop(std::uint64_t turns, std::uint64_t grain, const Body& body)
      : turns_(turns), grain_(grain), body_(&body) {}

  /// Takes turns until there are none left.
  void take_part() {
    Lock lock(mutex_);
    while (state_->next < turns_) {
      const std::uint64_t first = state_->next;
      const std::uint64_t last = first + (std::min)(grain_, turns_ - first);
      state_->next = last;
      ++state_->inside;
      lock.unlock();
      std::exception_ptr error;
      const Finally come_back([&] {
        lock.lock();
        leave(error);
      });
      try {
        (*body_)(first, last);
      } catch (...) {
        error = caught();
        if (thread_is_ending()) throw;
      }
    }
  }

  /// Lets no more turns start, waits for those that have, and returns the first exception.
  std::exception_ptr close() {
    [[maybe_unused]] const typename Process<R>::Uncancellable uncancellable;
    Lock lock(mutex_);
    state_->next = turns_;
    Patience<R>(Timeout::forever()).wait(emptied_, lock, [this] { return state_->inside == 0; });
    return std::exchange(state_->error, nullptr);
  }

  Count<R> owners;

 private:
  using Lock = typename R::template Lock<typename R::Mutex>;

  struct State {
    std::uint64_t next = 0;
    std::int64_t inside = 0;  ///< Threads that are in the body.
    std::exception_ptr error;
  };

  void leave(std::exception_ptr& error) {
    if (error) state_->next = turns_;
    if (!state_->error) state_->error = std::exchange(error, nullptr);
    if (--state_->inside == 0 && state_->next == turns_) emptied_.notify_one();
  }

  const std::uint64_t turns_;
  const std::uint64_t grain_;
  const Body* body_;
  typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
  typename R::Condition emptied_;
};

template <Runtime R>
std::int64_t threads_for_loop(const BasicThreadPool<R>& pool) {
  const std::int64_t core = pool.core_size();
  const std::int64_t most = pool.max_size();
  if (core >= most) return 1 + most;
  static const std::int64_t processors = cpu_bound_size();
  return 1 + std::clamp(processors, core, most);
}

inline std::uint64_t at_least_one(const char* field, std::int64_t value) {
  if (value < 1) refuse_value(field, std::to_string(value), "it must be at least 1");
  return static_cast<std::uint64_t>(value);
}

template <Runtime R>
void run_loop(BasicThreadPool<R>& pool, std::uint64_t turns, const LoopOptions& options,
              const typename Loop<R>::Body& body) {
  constexpr std::uint64_t visits = 8;
  const std::uint64_t threads =
      at_least_one("threads", options.threads ? *options.threads : threads_for_loop(pool));
  const std::uint64_t grain = options.grain
                                  ? at_least_one("grain", *options.grain)
                                  : (std::max<std::uint64_t>)(turns / threads / visits, 1);
  if (turns == 0) return;

  const Shared loop(new Loop<R>(turns, grain, body));
  std::vector<TaskId> helpers((std::min)(threads - 1, (turns - 1) / grain));
  std::exception_ptr error;
  {
    const Finally finish([&] { error = loop->close(); });
    for (TaskId& id : helpers) {
      const auto attempt = pool.try_execute({[loop] { loop->take_part(); }, options.task});
      if (!attempt) break;
      id = attempt.id;
    }
    loop->take_part();
  }
  // Those that are still queued have nothing to do, and hold places that other tasks may need.
  for (const TaskId id : helpers) {
    if (id != TaskId::none) pool.remove(id);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace detail

/// Calls `body(index)` once for each index from `first` up to but not including `last`, on several
/// threads at once. All the calls happen before it returns.
///
/// The caller takes turns too, and never waits for a worker to come. So the loop ends even on a
/// pool that is full or shut down, or from inside one of its tasks. After an exception, from the
/// body or from starting a thread, no thread takes more turns than it holds, and the first is
/// rethrown.
/// @check{CheckedLoop.EachTurnHappensOnceBeforeItReturns}
/// @check{CheckedLoop.AnExceptionEndsItOnceNoThreadIsInside}
/// @check{CheckedLoop.NeedsNoWorkerAndLeavesNothingQueued}
template <Runtime R, std::integral First, std::integral Last, class Body>
  requires std::invocable<Body&, std::common_type_t<First, Last>>
void parallel_for(BasicThreadPool<R>& pool, First first, Last last, Body&& body,
                  const LoopOptions& options = {}) {
  using Index = std::common_type_t<First, Last>;
  const bool is_empty = std::cmp_greater_equal(first, last);
  if (!is_empty && !std::in_range<Index>(first)) {
    detail::refuse_value("first", std::to_string(first), "last is of an unsigned type");
  }
  // Modulo 2^64, so that the widest range of a signed type does not overflow.
  const auto start = static_cast<std::uint64_t>(first);
  const std::uint64_t turns = is_empty ? 0 : static_cast<std::uint64_t>(last) - start;
  detail::run_loop(pool, turns, options, [&](std::uint64_t from, std::uint64_t to) {
    for (; from < to; ++from) std::invoke(body, static_cast<Index>(start + from));
  });
}

/// The same, with `body(element)` for each element.
/// @check{Hardened.ALoopVisitsEachElementOnceEvenFromATaskOrAfterShutdown}
template <Runtime R, std::ranges::random_access_range Range, class Body>
  requires std::ranges::sized_range<Range> &&
           std::invocable<Body&, std::ranges::range_reference_t<Range>>
void parallel_for(BasicThreadPool<R>& pool, Range&& range, Body&& body,
                  const LoopOptions& options = {}) {
  using Distance = std::ranges::range_difference_t<Range>;
  const auto start = std::ranges::begin(range);
  const auto turns = static_cast<std::uint64_t>(std::ranges::size(range));
  detail::run_loop(pool, turns, options, [&](std::uint64_t from, std::uint64_t to) {
    for (; from < to; ++from) std::invoke(body, start[static_cast<Distance>(from)]);
  });
}

}  // namespace poolproof
