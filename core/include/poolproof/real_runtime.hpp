// The runtime of real threads. Its primitives are the standard library's, some with a short wait
// in front.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include <poolproof/detail/back_off.hpp>
#include <poolproof/detail/real_process.hpp>
#include <poolproof/detail/seam.hpp>
#include <poolproof/detail/thread_name.hpp>
#include <poolproof/runtime.hpp>

namespace poolproof {

struct RealRuntime {
  template <class T>
  using Atomic = std::atomic<T>;
  using Counter = std::atomic<std::int64_t>;
  using Mutex = std::mutex;
  using RecursiveMutex = std::recursive_mutex;
  template <class M>
  using Lock = detail::BackOffLock<M>;
  using Condition = detail::WakerCondition;
  using Thread = std::thread;
  using ThreadId = std::thread::id;
  using Clock = std::chrono::steady_clock;
  using Deadline = Clock::time_point;
  using Process = detail::RealProcess;
  using StopSource = std::stop_source;
  using StopToken = std::stop_token;
  template <class F>
  using StopCallback = std::stop_callback<F>;

  template <class T>
  class Guarded {
   public:
    template <class M, class... Arguments>
    explicit Guarded(M& /*guard*/, Arguments&&... arguments)
        : value_(std::forward<Arguments>(arguments)...) {}
    T& operator*() { return value_; }
    const T& operator*() const { return value_; }
    T* operator->() { return &value_; }
    const T* operator->() const { return &value_; }

   private:
    T value_{};
  };

  template <class T>
  class Plain {
   public:
    Plain() = default;
    explicit Plain(T value) : value_(std::move(value)) {}
    [[nodiscard]] const T& read() const { return value_; }
    T& write() { return value_; }

   private:
    T value_{};
  };

  using Gap = std::array<std::byte, 128>;  // Processors fetch 64-byte lines in pairs.

  static constexpr bool flattens = true;
  static constexpr int looks_before_sleep = 5;
  static bool may_look() { return !detail::WakerCondition::shares_a_processor(); }
  static void pause() { detail::spin_for(std::chrono::microseconds(1)); }

  static ThreadId this_thread() { return std::this_thread::get_id(); }
  static void name_this_thread(const std::string& name) { detail::name_this_thread(name); }
  static Deadline deadline_after(std::chrono::nanoseconds wait) { return Clock::now() + wait; }
  static void note(const detail::Note& /*note*/) {}
};

static_assert(Runtime<RealRuntime>);

}  // namespace poolproof
