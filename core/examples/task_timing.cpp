// Times every task through the hooks. Both run on the task's own thread, so a thread-local
// variable carries the start from one to the other.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <mutex>

#include <poolproof/thread_pool.hpp>

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

thread_local Clock::time_point task_start;

struct Timing {
  void add(Milliseconds time) {
    const std::lock_guard lock(mutex);
    ++count;
    total += time;
    min = std::min(min, time);
    max = std::max(max, time);
  }

  std::mutex mutex;
  int count = 0;
  Milliseconds total{};
  Milliseconds min = Milliseconds::max();
  Milliseconds max{};
};

}  // namespace

int main() {
  constexpr int task_count = 20;
  Timing timing;
  poolproof::ThreadPool pool({
      .core = 4,
      .before_task = [](const poolproof::Task&) { task_start = Clock::now(); },
      .after_task = [&](const poolproof::Task&,
                        const std::exception_ptr&) { timing.add(Clock::now() - task_start); },
  });

  for (int task = 1; task <= task_count; ++task) {
    pool.execute([task] { std::this_thread::sleep_for(std::chrono::milliseconds(task)); });
  }
  pool.await_idle();

  std::cout << timing.count << " tasks: mean " << timing.total.count() / timing.count << " ms, min "
            << timing.min.count() << " ms, max " << timing.max.count() << " ms\n"
            << pool.stats() << '\n';
  return timing.count == task_count && timing.max.count() >= task_count ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE;
}
