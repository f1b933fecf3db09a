// The totals behind Metrics. None is touched for a task that is accepted and returns.
#pragma once

#include <cstdint>

namespace poolproof::detail {

/// A runtime that counts has a `Counter`, shaped like std::atomic<std::int64_t>. The checkers' have
/// none, so that their searches get no step and no state from counting.
template <class R>
concept Counting = requires { typename R::Counter; };

template <class R>
struct Total {
  static void add(std::int64_t /*amount*/ = 1) {}
};

template <Counting R>
class Total<R> {
 public:
  void add(std::int64_t amount = 1) { value_.fetch_add(amount); }
  [[nodiscard]] std::int64_t read() const { return value_.load(); }

 private:
  typename R::Counter value_{0};
};

template <class R>
struct Counters {
  Total<R> refused;
  Total<R> run_by_caller;
  Total<R> evicted;
  Total<R> cancelled;
  Total<R> failed;
  Total<R> threads_started;
  Total<R> threads_retired;
};

}  // namespace poolproof::detail
