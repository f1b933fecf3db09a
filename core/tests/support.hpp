// What the tests on real threads share. They never sleep: they wait for a gate, or for a state that
// the pool must reach.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <poolproof/thread_pool.hpp>

namespace poolproof::test {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""s;

/// Yields until `condition()`. Only a failing test meets the limit.
template <class Condition>
bool eventually(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + 120s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::yield();
  }
  return true;
}

/// Whether the kernel has that thread of this process asleep.
inline bool is_asleep(int thread) {
  std::string stat;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), stat);
  return stat.find(") S ") != std::string::npos;
}

/// Holds tasks until it is opened, or they are asked to stop. Declare it before the pool.
class Gate {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    open_ = true;
    changed_.notify_all();
  }

  void pass(const std::stop_token& stop = {}) {
    std::unique_lock lock(mutex_);
    ++arrivals_;
    changed_.notify_all();
    changed_.wait(lock, stop, [this] { return open_; });
  }

  void await_arrivals(int count) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return arrivals_ >= count; });
  }

  auto task() {
    return [this](const std::stop_token& stop) { pass(stop); };
  }

  /// Returns once `count` more tasks are held, each on a worker of its own.
  void occupy(ThreadPool& pool, int count = 1) {
    while (count-- > 0) {
      pool.execute(task());
      await_arrivals(++occupied_);
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool open_ = false;
  int arrivals_ = 0;
  int occupied_ = 0;
};

/// The numbers of the tasks that ran, in order. For one worker, and to be read at rest.
struct Log {
  Task task(int number, TaskOptions options = {}) {
    return {[this, number] { ran.push_back(number); }, options};
  }
  std::vector<int> ran;
};

inline void nothing() {}
inline void fail() { throw std::runtime_error("failed on purpose"); }
inline void ignore_error(const std::exception_ptr& /*error*/) {}

template <class T>
std::optional<DropReason> drop_reason(Future<T> future) {
  try {
    future.get();
  } catch (const TaskDropped& dropped) {
    return dropped.reason();
  }
  return std::nullopt;
}

/// A test that runs on both hardened variants.
class Hardened : public testing::TestWithParam<Growth> {
 protected:
  static Options with(Options options) {
    options.variant =
        GetParam() == Growth::threads_first ? Variant::tomcat_hardened : Variant::jdk_hardened;
    return options;
  }
};

INSTANTIATE_TEST_SUITE_P(Pool, Hardened,
                         testing::Values(Growth::queue_first, Growth::threads_first),
                         [](const auto& test) { return test.index == 0 ? "jdk" : "tomcat"; });

}  // namespace poolproof::test
