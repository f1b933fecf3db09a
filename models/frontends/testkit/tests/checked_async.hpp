// What the checks of futures, coroutines, the scheduler and the relay share.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include <poolproof/check.hpp>
#include <poolproof/compose.hpp>

namespace poolproof::async_checks {

using check::record;
using R = check::PoolRuntime;
using Pool = CheckedSync::ThreadPool;
using Thread = CheckedSync::thread;
using Count = CheckedSync::atomic<int>;
template <class T>
using Plain = CheckedSync::plain<T>;
template <class T>
using Future = BasicFuture<R, T>;
template <class T>
using Promise = BasicPromise<R, T>;

/// Each test lists its outcomes, which shows that the search came to every case.
inline void expect_outcomes(const std::set<std::string>& outcomes, void (*body)(),
                            std::optional<int> bound = std::nullopt,
                            check::Where where = check::Where::current()) {
  const check::Result result = check::attempt(
      body, check::Mode::explore, {.bound = bound, .time_limit = std::chrono::minutes(5)});
  check::expect_pass(result, where);
  if (!result.passed()) return;
  EXPECT_EQ(result.outcomes, outcomes);
}

inline std::string name_of(DropReason reason) {
  constexpr std::array names{"cancelled", "discarded", "evicted",
                             "shut down", "removed",   "abandoned"};
  return names.at(static_cast<std::size_t>(reason));
}

/// Waits, and says how the future ended.
template <class T>
std::string ending_of(Future<T> future) {
  try {
    if constexpr (std::is_void_v<T>) {
      future.get();
      return "done";
    } else {
      return std::to_string(future.get());
    }
  } catch (const TaskDropped& dropped) {
    return name_of(dropped.reason());
  } catch (const RejectedExecution&) {
    return "refused";
  } catch (const std::range_error&) {
    return "failed";
  }
}

/// Shows whether its owner has been destroyed, and in a race if nothing orders the two.
class Alive {
 public:
  explicit Alive(Plain<bool>& flag) : flag_(&flag) { flag.write() = true; }
  Alive(Alive&& other) noexcept : flag_(std::exchange(other.flag_, nullptr)) {}
  ~Alive() {
    if (flag_ != nullptr) flag_->write() = false;
  }

 private:
  Plain<bool>* flag_;
};

/// Holds the only worker until it is ended or destroyed. Declare it after the pool.
class Occupied {
 public:
  explicit Occupied(Pool& pool) {
    pool.execute([released = release_.get_future()] { released.wait(); });
  }

  void end() const { release_.get_future().cancel(); }

 private:
  Promise<void> release_;
};

}  // namespace poolproof::async_checks
