// The standard library's concurrency types under one name, for code that is also to be checked.
// CheckedSync, from <poolproof/check.hpp>, has the same members.
//
//   template <class Sync = poolproof::RealSync>
//   class Counter {
//     Sync::mutex mutex_;
//     Sync::template guarded<int> count_{mutex_};
//   };
#pragma once

#include <poolproof/thread_pool.hpp>  // With the standard headers of all the types below.

namespace poolproof {

struct RealSync {
  using thread = std::thread;
  using mutex = std::mutex;
  using recursive_mutex = std::recursive_mutex;
  using condition_variable = std::condition_variable;
  template <class T>
  using atomic = std::atomic<T>;
  using clock = std::chrono::steady_clock;
  using stop_source = std::stop_source;
  using stop_token = std::stop_token;

  /// Data that only the holder of one mutex may touch, through `*` and `->`.
  template <class T>
  using guarded = RealRuntime::Guarded<T>;

  /// Data whose `read()` and `write()` must be ordered by some other means.
  template <class T>
  using plain = RealRuntime::Plain<T>;

  using ThreadPool = poolproof::ThreadPool;
  template <class T>
  using Future = poolproof::Future<T>;

  static void atomic_thread_fence(std::memory_order order) { std::atomic_thread_fence(order); }

  struct this_thread {
    static thread::id get_id() { return std::this_thread::get_id(); }
    static void yield() { std::this_thread::yield(); }
    template <class Rep, class Period>
    static void sleep_for(std::chrono::duration<Rep, Period> duration) {
      std::this_thread::sleep_for(duration);
    }
  };
};

}  // namespace poolproof
