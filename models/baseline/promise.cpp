// What Options::symmetric saves on programs of a user's own. Each is searched with no bound,
// without the promise and with it. It prints the states and the seconds of both.
#include <chrono>
#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

#include <poolproof/check/sync.hpp>

#include "examples/simple_pool.hpp"

namespace poolproof::baseline {
namespace {

using Sync = CheckedSync;

void run_alike(int count, const std::function<void()>& body) {
  std::vector<Sync::thread> threads;
  threads.reserve(count);
  while (std::ssize(threads) < count) threads.emplace_back(std::cref(body));
  for (Sync::thread& thread : threads) thread.join();
}

/// Six threads add one three times each, by compare and swap.
void counter() {
  Sync::atomic<int> total{0};
  run_alike(6, [&] {
    for (int round = 0; round < 3; ++round) {
      int seen = total.load();
      while (!total.compare_exchange_strong(seen, seen + 1)) continue;
    }
  });
  check::require(total.load() == 18);
}

/// Six threads pass twice through a gate that lets two in at a time.
void gate() {
  Sync::mutex mutex;
  Sync::condition_variable freed;
  Sync::guarded<int> free(mutex, 2);
  Sync::atomic<int> inside{0};
  run_alike(6, [&] {
    for (int round = 0; round < 2; ++round) {
      std::unique_lock lock(mutex);
      freed.wait(lock, [&] { return *free > 0; });
      --*free;
      lock.unlock();
      check::require(++inside <= 2);
      --inside;
      lock.lock();
      ++*free;
      freed.notify_one();
    }
  });
}

/// Five workers take five tasks.
void simple_pool() {
  SimplePool<Sync> pool(5);
  Sync::atomic<int> done{0};
  for (int task = 0; task < 5; ++task) pool.execute([&] { ++done; });
  pool.await_idle();
  check::require(done.load() == 5);
  pool.shutdown();
  pool.join();
}

/// Our pool runs two tasks on one or two threads, and is destroyed.
void our_pool() {
  Sync::atomic<int> done{0};
  {
    Sync::ThreadPool pool({.core = 1, .max = 2, .variant = Variant::tomcat_hardened});
    for (int task = 0; task < 2; ++task) pool.execute([&] { ++done; });
  }
  check::require(done.load() == 2);
}

}  // namespace
}  // namespace poolproof::baseline

int main() {
  namespace baseline = poolproof::baseline;
  namespace check = poolproof::check;
  using Clock = std::chrono::steady_clock;
  using Named = std::pair<const char*, check::Body>;
  for (const auto& [name, body] :
       {Named{"counter", baseline::counter}, Named{"gate", baseline::gate},
        Named{"simple-pool", baseline::simple_pool}, Named{"our-pool", baseline::our_pool}}) {
    std::printf("%-12s", name);
    for (const bool symmetric : {false, true}) {
      const Clock::time_point start = Clock::now();
      const check::Result result =
          check::run(body, check::Mode::explore, {.bound = std::nullopt, .symmetric = symmetric});
      std::printf(" %12.0f %6.2f%s", double(result.states),
                  std::chrono::duration<double>(Clock::now() - start).count(),
                  result.passed() ? "" : " (not passed)");
    }
    std::puts("");
  }
}
