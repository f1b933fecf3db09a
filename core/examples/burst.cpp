// The same burst of blocking requests on two pools with the same sizes. The queue-first pool never
// passes its core size, because its queue never fills. The threads-first pool grows to max.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <latch>
#include <vector>

#include <poolproof/thread_pool.hpp>

namespace {

using Clock = std::chrono::steady_clock;

/// Prints the latencies, and returns the most threads that the pool had.
std::int64_t serve_burst(const char* name, poolproof::Variant variant) {
  std::latch all_arrived(1);
  std::vector<std::chrono::milliseconds> latencies(32);
  poolproof::ThreadPool pool({.core = 2, .max = 16, .queue_capacity = 100, .variant = variant});

  for (auto& latency : latencies) {
    pool.execute([&, arrival = Clock::now()] {
      all_arrived.wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));  // A database call, say.
      latency = std::chrono::round<std::chrono::milliseconds>(Clock::now() - arrival);
    });
  }
  all_arrived.count_down();
  pool.await_idle();

  std::ranges::sort(latencies);
  std::cout << name << ": " << pool.largest_pool_size() << " threads, median "
            << latencies[latencies.size() / 2].count() << " ms, worst " << latencies.back().count()
            << " ms\n";
  return pool.largest_pool_size();
}

}  // namespace

int main() {
  const auto queue_first = serve_burst("queue-first", poolproof::Variant::jdk_hardened);
  const auto threads_first = serve_burst("threads-first", poolproof::Variant::tomcat_hardened);
  return queue_first == 2 && threads_first == 16 ? EXIT_SUCCESS : EXIT_FAILURE;
}
