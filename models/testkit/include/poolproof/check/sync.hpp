// The checker's types in the shape of the standard ones: the twin of RealSync.
#pragma once

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <type_traits>
#include <utility>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/runtime.hpp>
#include <poolproof/sync.hpp>

namespace poolproof::check {

template <class Base>
class Mutex : public Base {
  using Where = check::Where;

 public:
  void lock(Where where = Where::current()) {
    detail::may_block(where);
    Base::lock(where);
  }
};

/// A time-out may come at any step, however long it is.
class ConditionVariable : checker::Condition {
  using Where = check::Where;
  using Lock = std::unique_lock<Mutex<checker::Mutex>>;
  template <class Duration>
  using Moment = std::chrono::time_point<checker::Clock, Duration>;

 public:
  using Condition::notify_all;
  using Condition::notify_one;

  void wait(Lock& lock, Where where = Where::current()) { Condition::wait(lock, where); }

  template <std::invocable Ready>
  void wait(Lock& lock, Ready ready, Where where = Where::current()) {
    while (!ready()) wait(lock, where);
  }

  template <class Rep, class Period>
  std::cv_status wait_for(Lock& lock, std::chrono::duration<Rep, Period> duration,
                          Where where = Where::current()) {
    return Condition::wait_until(lock, checker::Deadline(duration), where);
  }

  template <class Rep, class Period, std::invocable Ready>
  bool wait_for(Lock& lock, std::chrono::duration<Rep, Period> duration, Ready ready,
                Where where = Where::current()) {
    const auto holds = [&] { return static_cast<bool>(ready()); };
    return Condition::wait_until(lock, checker::Deadline(duration), holds, where);
  }

  template <class Duration>
  std::cv_status wait_until(Lock& lock, Moment<Duration> moment, Where where = Where::current()) {
    return wait_for(lock, moment - checker::Clock::now(), where);
  }

  template <class Duration, std::invocable Ready>
  bool wait_until(Lock& lock, Moment<Duration> moment, Ready ready,
                  Where where = Where::current()) {
    return wait_for(lock, moment - checker::Clock::now(), std::move(ready), where);
  }
};

template <class T>
class Atomic : public checker::Atomic<T> {
  using Base = checker::Atomic<T>;
  using Difference = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

 public:
  using Base::Base;

  operator T() const { return this->load(); }
  T operator=(T value) {
    this->store(value);
    return value;
  }

  T operator++(int) { return this->fetch_add(1); }
  T operator--(int) { return this->fetch_sub(1); }
  T operator++() { return *this += 1; }
  T operator--() { return *this -= 1; }
  T operator+=(Difference amount) { return static_cast<T>(this->fetch_add(amount) + amount); }
  T operator-=(Difference amount) { return static_cast<T>(this->fetch_sub(amount) - amount); }
  T operator&=(T bits) { return static_cast<T>(this->fetch_and(bits) & bits); }
  T operator|=(T bits) { return static_cast<T>(this->fetch_or(bits) | bits); }
  T operator^=(T bits) { return static_cast<T>(this->fetch_xor(bits) ^ bits); }

  /// Never fails spuriously.
  template <std::same_as<std::memory_order>... Orders>
  bool compare_exchange_weak(T& expected, T desired, Orders... orders) {
    return this->compare_exchange_strong(expected, desired, orders...);
  }
};

class Thread : public checker::Thread {
  using Where = check::Where;

 public:
  using id = checker::ThreadId;

  Thread() = default;

  template <class F, class... Arguments>
    requires std::invocable<std::decay_t<F>, std::decay_t<Arguments>...>
  explicit Thread(F&& function, Arguments&&... arguments)
      : checker::Thread(
            std::bind_front(std::forward<F>(function), std::forward<Arguments>(arguments)...)) {}

  void join(Where where = Where::current()) {
    detail::may_block(where);
    checker::Thread::join(where);
  }

  static unsigned hardware_concurrency() { return 2; }
};

/// The checker's runtime, with a pool that says in a trace what it does with a task.
struct PoolRuntime : checker::Runtime {
  using Thread = check::Thread;

  static void note(const poolproof::detail::Note& note, Where where = Where::current()) {
    using poolproof::detail::Did;
    if (note.what == Did::enqueue) check::note("queues a task", where);
    if (note.what == Did::dequeue) check::note("takes a task from the queue", where);
    if (note.what == Did::reject) check::note("applies the rejection policy", where);
  }
};

}  // namespace poolproof::check

namespace poolproof {

/// These work only in the body of a search, which must make every object that it uses.
struct CheckedSync {
  using thread = check::Thread;
  using mutex = check::Mutex<checker::Mutex>;
  using recursive_mutex = check::Mutex<checker::RecursiveMutex>;
  using condition_variable = check::ConditionVariable;
  template <class T>
  using atomic = check::Atomic<T>;
  using clock = checker::Clock;
  using stop_source = checker::StopSource;
  using stop_token = checker::StopToken;

  template <class T>
  using guarded = checker::Guarded<T>;
  template <class T>
  using plain = checker::Plain<T>;

  using ThreadPool = BasicThreadPool<check::PoolRuntime>;
  template <class T>
  using Future = BasicFuture<check::PoolRuntime, T>;

  struct this_thread {
    static thread::id get_id() { return checker::Runtime::this_thread(); }
    static void yield(check::Where where = check::Where::current()) {
      checker::model::pause(where);
    }

    /// A timed wait that nobody notifies.
    template <class Rep, class Period>
    static void sleep_for(std::chrono::duration<Rep, Period> duration) {
      mutex own;
      std::unique_lock lock(own);
      condition_variable().wait_for(lock, duration, [] { return false; });
    }
  };
};

}  // namespace poolproof
