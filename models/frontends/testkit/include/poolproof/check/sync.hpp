// The checker's types in the shape of the standard ones: the twin of RealSync.
#pragma once

#include <chrono>
#include <mutex>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/runtime.hpp>
#include <poolproof/sync.hpp>

namespace poolproof::check {

using checker::Atomic;
template <class Base>
using Mutex = typename Base::ForUsers;
using ConditionVariable = checker::Condition;
using Thread = checker::BasicThread<checker::Client::user>;

/// The checker's runtime, with a pool that says in a trace what it does with a task.
struct PoolRuntime : checker::Runtime {
  using Thread = check::Thread;
  using Clock = checker::BasicClock<checker::Client::user>;

  static ThreadId this_thread() { return ThreadId::of_users_thread(); }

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
  using clock = checker::BasicClock<checker::Client::user>;
  using stop_source = checker::StopSource;
  using stop_token = checker::StopToken;

  template <class T>
  using guarded = checker::Guarded<T, checker::Destruction::is_a_write>;
  template <class T>
  using plain = checker::Plain<T>;

  using ThreadPool = BasicThreadPool<check::PoolRuntime>;
  template <class T>
  using Future = BasicFuture<check::PoolRuntime, T>;

  static void atomic_thread_fence(std::memory_order order,
                                  check::Where where = check::Where::current()) {
    checker::fence(order, where);
  }

  struct this_thread {
    static thread::id get_id() { return thread::id::of_users_thread(); }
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
