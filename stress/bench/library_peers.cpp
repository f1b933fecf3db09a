// Boost.Asio's thread_pool and oneTBB's task_arena, neither of which has a future of its own, and
// Taskflow's executor.
#include <atomic>
#include <chrono>
#include <cstddef>
#include <future>
#include <thread>
#include <utility>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#ifdef POOLPROOF_TASKFLOW
#include <taskflow/taskflow.hpp>
#endif

#include "bench/native.hpp"

namespace poolproof::bench {
namespace {

/// TBB calls a task as const, so the promise is mutable.
struct Reply {
  void operator()() const { promise.set_value(1); }
  mutable std::promise<int> promise;
};

template <class Pool>
int round_trip_by_promise(Pool& pool) {
  Reply reply;
  std::future<int> future = reply.promise.get_future();
  pool.execute(std::move(reply));
  return future.get();
}

class AsioPool {
 public:
  explicit AsioPool(int workers) : pool_(static_cast<std::size_t>(workers)) {}

  template <class F>
  void execute(F task) {
    boost::asio::post(pool_, std::move(task));
  }
  int round_trip() { return round_trip_by_promise(*this); }
  void drain() { pool_.join(); }

 private:
  boost::asio::thread_pool pool_;
};

/// It counts its own tasks. In oneTBB 2022, a task_group's task crashes if the thread that deferred
/// it has ended.
class TbbPool {
 public:
  explicit TbbPool(int workers)
      : limit_(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(workers) + 1),
        arena_(workers, 0) {}

  template <class F>
  void execute(F task) {
    ++unfinished_;
    arena_.enqueue([this, work = std::move(task)] {
      work();
      --unfinished_;
    });
  }
  int round_trip() { return round_trip_by_promise(*this); }
  void drain() {
    while (unfinished_ > 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

 private:
  tbb::global_control limit_;
  tbb::task_arena arena_;
  std::atomic<std::size_t> unfinished_{0};
};

#ifdef POOLPROOF_TASKFLOW
class TaskflowPool {
 public:
  explicit TaskflowPool(int workers) : executor_(static_cast<std::size_t>(workers)) {}

  template <class F>
  void execute(F task) {
    executor_.silent_async(std::move(task));
  }
  int round_trip() {
    return executor_.async([] { return 1; }).get();
  }
  void drain() { executor_.wait_for_all(); }

 private:
  tf::Executor executor_;
};
#endif

}  // namespace

Samples measure_asio(const Workload& workload) { return measure<AsioPool>(workload); }
Samples measure_tbb(const Workload& workload) { return measure<TbbPool>(workload); }

#ifdef POOLPROOF_TASKFLOW
Samples measure_taskflow(const Workload& workload) { return measure<TaskflowPool>(workload); }
#endif

}  // namespace poolproof::bench
