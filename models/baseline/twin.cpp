// The same programs on the checked types or, with UNMODIFIED, on the standard library's.
//
//   twin-SIDE                the programs' names
//   twin-SIDE NAME           "STATES CPU-SECONDS" of a search that holds
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include <poolproof/check/search.hpp>

#include "pool_programs.hpp"

#ifdef UNMODIFIED
#include <poolproof/thread_pool.hpp>
#else
#include <poolproof/checker/runtime.hpp>
#endif

namespace poolproof::baseline {
namespace {

#ifdef UNMODIFIED
/// The checked runtime does not spin either.
struct R : RealRuntime {
  template <class M>
  using Lock = std::unique_lock<M>;
  static constexpr int looks_before_sleep = 0;
};
#else
using R = checker::Runtime;
#endif

template <std::size_t count>
void run_threads(const std::function<void()>& each, const std::function<void()>& meanwhile) {
  std::array<R::Thread, count> threads;
  for (R::Thread& thread : threads) thread = R::Thread([&each] { each(); });
  meanwhile();
  for (R::Thread& thread : threads) thread.join();
}

/// Four threads add one three times each, by compare and swap.
void counter() {
  R::Atomic<int> total{0};
  const auto add = [&] {
    for (int round = 0; round < 3; ++round) {
      int seen = total.load();
      while (!total.compare_exchange_strong(seen, seen + 1)) continue;
    }
  };
  run_threads<4>(add, [] {});
  check::require(total.load() == 12);
}

/// Four workers take four tasks from a queue behind a mutex and a condition.
void queue() {
  R::Mutex mutex;
  R::Condition changed;
  R::Guarded<std::deque<std::function<void()>>> tasks(mutex);
  R::Guarded<bool> closed(mutex);
  R::Atomic<int> done{0};
  const auto work = [&] {
    for (;;) {
      R::Lock<R::Mutex> lock(mutex);
      while (tasks->empty() && !*closed) changed.wait(lock);
      if (tasks->empty()) return;
      const std::function<void()> task = std::move(tasks->front());
      tasks->pop_front();
      lock.unlock();
      task();
    }
  };
  run_threads<4>(work, [&] {
    for (int task = 0; task < 4; ++task) {
      const R::Lock<R::Mutex> lock(mutex);
      tasks->emplace_back([&] { done.fetch_add(1); });
      changed.notify_one();
    }
    const R::Lock<R::Mutex> lock(mutex);
    *closed = true;
    changed.notify_all();
  });
  check::require(done.load() == 4);
}

struct Twin {
  std::string_view name;
  std::optional<int> bound;
  check::Body body;
};

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

int measure(const Twin& twin) {
  const check::Result result = check::run(twin.body, check::Mode::explore, {.bound = twin.bound});
  if (result.verdict != check::Verdict::holds) {
    std::fputs(result.report.c_str(), stderr);
    return 1;
  }
  std::printf("%s %.3f\n", std::to_string(result.states).c_str(), cpu_seconds_of_children());
  return 0;
}

}  // namespace
}  // namespace poolproof::baseline

int main(int argc, char** argv) {
  namespace baseline = poolproof::baseline;
  using Pool = baseline::PoolPrograms<baseline::R>;
  const std::vector<baseline::Twin> twins{
      {"counter", std::nullopt, baseline::counter}, {"queue", std::nullopt, baseline::queue},
      {"two-submitters", 1, Pool::two_submitters},  {"worker-retires", 1, Pool::worker_retires},
      {"full-queue", 1, Pool::full_queue},          {"cancel", 2, Pool::cancel}};
  for (const baseline::Twin& twin : twins) {
    if (argc == 1) std::puts(twin.name.data());
    if (argc == 2 && twin.name == argv[1]) return baseline::measure(twin);
  }
  return argc == 1 ? 0 : 2;
}
