// This project's pool, in its default variant.
#include <algorithm>
#include <ctime>
#include <filesystem>
#include <iterator>
#include <utility>

#include <poolproof/thread_pool.hpp>

#include "bench/native.hpp"

namespace poolproof::bench {
namespace {

class OwnPool {
 public:
  explicit OwnPool(int workers) : pool_(Options::fixed(workers)) {
    pool_.prestart_all_core_threads();
  }

  template <class F>
  void execute(F task) {
    pool_.execute(std::move(task));
  }
  int round_trip() {
    return pool_.submit([] { return 1; }).get();
  }
  void drain() {
    pool_.await_idle();
    pool_.shutdown();
    pool_.await_termination();
  }

 private:
  ThreadPool pool_;
};

std::int64_t live_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

std::int64_t mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

double process_microseconds() { return 1e6 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

Samples measure_poolproof(const Workload& workload) { return measure<OwnPool>(workload); }

double idle_processor_time() {
  ThreadPool pool(Options::fixed(8));
  pool.prestart_all_core_threads();
  pool.await_idle();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const double before = process_microseconds();
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  return process_microseconds() - before;
}

Growth growth_over(std::int64_t retirements, const std::function<bool()>& stop_early) {
  ThreadPool pool({.core = 0, .max = 1, .keep_alive = std::chrono::seconds(0)});
  const auto retire = [&](std::int64_t count) {
    std::int64_t done = 0;
    for (; done < count && !stop_early(); ++done) {
      pool.execute([] {});
      pool.await_idle();  // With no keep-alive, that is when the worker has given up its count.
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // The last thread ends.
    return done;
  };
  retire(1'000);  // The C library fills its caches of stacks and arenas.
  const Growth before{0, resident_bytes(), mappings(), live_threads()};
  const std::int64_t done = retire(retirements);
  return {done, resident_bytes() - before.resident_bytes, mappings() - before.mappings,
          live_threads() - before.threads};
}

}  // namespace poolproof::bench
