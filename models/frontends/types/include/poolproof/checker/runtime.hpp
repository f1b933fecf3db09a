// The checker's types, as a Runtime for code that is written over that concept.
#pragma once

#include <chrono>
#include <string_view>

#include <poolproof/checker/data.hpp>
#include <poolproof/checker/model.hpp>
#include <poolproof/checker/stop.hpp>
#include <poolproof/checker/sync.hpp>

namespace poolproof::checker {

struct Runtime {
  template <class T>
  using Atomic = checker::Atomic<T>;
  template <class T>
  using Guarded = checker::Guarded<T>;
  template <class T>
  using Plain = checker::Plain<T>;

  using Count = checker::Count;

  using Mutex = checker::Mutex;
  using RecursiveMutex = checker::RecursiveMutex;
  template <class M>
  using Lock = checker::Lock<M>;
  using Condition = checker::Condition;

  using Thread = checker::Thread;
  using ThreadId = checker::ThreadId;

  using Clock = checker::Clock;
  using Deadline = checker::Deadline;

  using StopSource = checker::StopSource;
  using StopToken = checker::StopToken;
  template <class Function>
  using StopCallback = checker::StopCallback<Function>;

  template <class Rep, class Period>
  static Deadline deadline_after(std::chrono::duration<Rep, Period> duration) {
    return Deadline(duration);
  }

  struct Gap {};

  /// A look before a sleep is a spurious wake-up, and the search already makes those.
  static constexpr int looks_before_sleep = 0;
  static void pause() {}

  static ThreadId this_thread() { return ThreadId::of_numbered_thread(); }

  /// Names the calling thread's column in a trace.
  static void name_this_thread(std::string_view name) { detail::name_thread(name); }

  /// A runtime that derives from this one hides it with its own.
  template <class... Arguments>
  static void note(Arguments&&... /*unused*/) {}
};

}  // namespace poolproof::checker
