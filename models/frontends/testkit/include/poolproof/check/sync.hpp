// The checker's types in the shape of the standard ones: the twin of RealSync.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <mutex>
#include <type_traits>
#include <utility>

#include <poolproof/check/search.hpp>
#include <poolproof/check/waiting.hpp>
#include <poolproof/checker/runtime.hpp>
#include <poolproof/sync.hpp>

namespace poolproof::check {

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
  T operator+=(Difference amount) { return sum(this->fetch_add(amount), amount); }
  T operator-=(Difference amount) { return difference(this->fetch_sub(amount), amount); }
  T operator&=(T bits) { return static_cast<T>(this->fetch_and(bits) & bits); }
  T operator|=(T bits) { return static_cast<T>(this->fetch_or(bits) | bits); }
  T operator^=(T bits) { return static_cast<T>(this->fetch_xor(bits) ^ bits); }

 private:
  // Atomic arithmetic wraps round, even on a signed type.
  static T sum(T value, Difference amount) {
    if constexpr (std::is_pointer_v<T>) {
      return value + amount;
    } else {
      return static_cast<T>(static_cast<std::uint64_t>(value) + static_cast<std::uint64_t>(amount));
    }
  }

  static T difference(T value, Difference amount) {
    return sum(value, static_cast<Difference>(0 - static_cast<std::uint64_t>(amount)));
  }
};

/// A new thread takes the id of one that has ended and been joined or detached, as with glibc.
class Thread : public checker::Thread {
  using Where = check::Where;

 public:
  using id = checker::ThreadId;

  Thread() = default;

  template <class F, class... Arguments>
    requires std::invocable<std::decay_t<F>, std::decay_t<Arguments>...>
  explicit Thread(F&& function, Arguments&&... arguments)
      : checker::Thread(
            checker::detail::reuses_id,
            std::bind_front(std::forward<F>(function), std::forward<Arguments>(arguments)...),
            Where::current()) {}

  /// The search must try this on both sides of another thread's join.
  bool joinable() const {
    checker::detail::touch(this, checker::detail::Use::read);
    return checker::Thread::joinable();
  }

  void join(Where where = Where::current()) {
    detail::may_block(where);
    const int number = number_of_thread();
    checker::Thread::join(where);
    let_go(number);
  }

  void detach() {
    const int number = number_of_thread();
    checker::Thread::detach();
    let_go(number);
  }

  static unsigned hardware_concurrency() { return 2; }

 private:
  int number_of_thread() const { return joinable() ? get_id().number : -1; }

  void let_go(int number) {
    checker::detail::touch(this, checker::detail::Use::write);
    checker::detail::give_up_identity(number);
  }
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
  using guarded = checker::Guarded<T, checker::Destruction::is_a_write>;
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
      checker::Condition().wait_until(lock, checker::Deadline(duration), [] { return false; });
    }
  };
};

}  // namespace poolproof
