// The workloads, for any C++ pool. JdkPeer.java has the same five.
//
// A Pool is made from a number of workers. It has execute(callable); round_trip(), which submits a
// task and waits for its result; and drain(), which returns once every task has run.
#pragma once

#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <latch>
#include <thread>
#include <vector>

#include "bench/workload.hpp"

namespace poolproof::bench {

using Clock = std::chrono::steady_clock;

inline double per_second(std::int64_t count, Clock::time_point start) {
  return static_cast<double>(count) / std::chrono::duration<double>(Clock::now() - start).count();
}

/// After the allocator has given back what it can.
inline double resident_bytes() {
  malloc_trim(0);
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

template <class Pool, class Task>
Samples throughput(Pool& pool, const Workload& workload, Task task) {
  const std::int64_t each = workload.tasks / workload.producers;
  std::latch go(1);
  std::vector<std::jthread> producers(workload.producers);
  for (std::jthread& producer : producers) {
    producer = std::jthread([&] {
      go.wait();
      for (std::int64_t i = 0; i < each; ++i) pool.execute(task);
    });
  }
  const auto start = Clock::now();
  go.count_down();
  producers.clear();
  pool.drain();
  return {per_second(each * workload.producers, start)};
}

struct Spin {
  void operator()() const {
    const auto end = Clock::now() + length;
    while (Clock::now() < end) {
    }
  }
  std::chrono::microseconds length;
};

/// The root of a tree of `size` tasks.
template <class Pool>
struct Tree {
  void operator()() const {
    const std::int64_t left = size / 2;
    const std::int64_t right = size - 1 - left;
    if (left > 0) pool->execute(Tree{pool, left});
    if (right > 0) pool->execute(Tree{pool, right});
  }
  Pool* pool;
  std::int64_t size;
};

template <class Pool>
Samples nested(Pool& pool, const Workload& workload) {
  const auto start = Clock::now();
  pool.execute(Tree<Pool>{&pool, workload.tasks});
  pool.drain();
  return {per_second(workload.tasks, start)};
}

template <class Pool>
Samples latency(Pool& pool, const Workload& workload) {
  Samples samples(workload.tasks);
  for (double& sample : samples) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));  // The workers fall asleep.
    pool.execute([&sample, start = Clock::now()] {
      sample = std::chrono::duration<double, std::nano>(Clock::now() - start).count();
    });
  }
  std::this_thread::sleep_for(std::chrono::microseconds(500));
  pool.drain();
  return samples;
}

template <class Pool>
Samples round_trips(Pool& pool, const Workload& workload) {
  const auto start = Clock::now();
  for (std::int64_t i = 0; i < workload.tasks; ++i) pool.round_trip();
  const double rate = per_second(workload.tasks, start);
  pool.drain();
  return {rate};
}

/// The pool has one worker, which is held while the tasks are queued behind it.
template <class Pool>
Samples memory(Pool& pool, const Workload& workload) {
  std::latch held(1);
  std::latch release(1);
  pool.execute([&] {
    held.count_down();
    release.wait();
  });
  held.wait();
  const double before = resident_bytes();
  for (std::int64_t i = 0; i < workload.tasks; ++i) pool.execute([] {});
  const double after = resident_bytes();
  release.count_down();
  pool.drain();
  return {(after - before) / static_cast<double>(workload.tasks)};
}

template <class Pool>
Samples measure(const Workload& workload) {
  Pool pool(workload.workers);
  pool.round_trip();
  switch (workload.kind) {
    case Kind::throughput:
      if (workload.microseconds == 0) return throughput(pool, workload, [] {});
      return throughput(pool, workload, Spin{std::chrono::microseconds(workload.microseconds)});
    case Kind::nested:
      return nested(pool, workload);
    case Kind::latency:
      return latency(pool, workload);
    case Kind::round_trip:
      return round_trips(pool, workload);
    case Kind::memory:
      break;
  }
  return memory(pool, workload);
}

}  // namespace poolproof::bench
