// Mutexes, conditions, threads and time under the checker, shaped like the standard ones.
#pragma once

#include <chrono>
#include <compare>
#include <concepts>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <system_error>
#include <type_traits>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

namespace poolproof::checker {

template <detail::Reentry reentry>
class BasicMutex : detail::Object {
  using Where = detail::Where;

 public:
  BasicMutex() : Object(static_cast<std::uint32_t>(reentry)) {}

  void lock(Where where = Where::current()) { detail::step(Action::lock, cell(), 0, 0, where); }
  void unlock(Where where = Where::current()) { detail::step(Action::unlock, cell(), 0, 0, where); }

  /// Never fails spuriously, as POSIX promises. The holder may call it only on a RecursiveMutex.
  bool try_lock(Where where = Where::current()) {
    return detail::step(Action::try_lock, cell(), 0, 0, where) != 0;
  }
};

using Mutex = BasicMutex<detail::Reentry::blocks>;
using RecursiveMutex = BasicMutex<detail::Reentry::allowed>;

/// As std::unique_lock, which also works, but a trace then shows that header's lines.
template <class M>
class Lock {
  using Where = detail::Where;

 public:
  [[gnu::always_inline]] explicit Lock(M& mutex, Where where = Where::current())
      : mutex_(&mutex), where_(where) {
    lock(where);
  }
  Lock(Lock&& other) noexcept
      : mutex_(other.mutex_), where_(other.where_), owns_(std::exchange(other.owns_, 0)) {}
  Lock& operator=(Lock&&) = delete;
  [[gnu::always_inline]] ~Lock() {
    if (owns_lock()) unlock(where_);
  }

  void lock(Where where = Where::current()) {
    mutex_->lock(where);
    owns_ = 1;
  }
  void unlock(Where where = Where::current()) {
    owns_ = 0;
    mutex_->unlock(where);
  }
  bool owns_lock() const { return owns_ != 0; }
  M* mutex() const { return mutex_; }

 private:
  M* mutex_;
  Where where_;
  std::uintptr_t owns_ = 0;  // A whole word: stale padding would make equal states differ.
};

/// Time stands still, except that a time-out moves it on by a month.
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static constexpr std::chrono::days tick{30};

  static time_point now() { return time_point(tick * detail::read_epoch()); }
};

/// The end of a wait. Unless it had passed when it was made, it may come at any step until the
/// wait has its mutex back, even after a notification.
class Deadline {
 public:
  Deadline() = default;
  template <class Rep, class Period>
  explicit Deadline(std::chrono::duration<Rep, Period> left) : ahead_(left > left.zero()) {}

  bool passed() const { return ahead_ == 0; }

 private:
  std::uintptr_t ahead_ = 0;
};

/// As std::condition_variable, with any lock on a Mutex or a RecursiveMutex. A wait gives up a
/// recursive mutex wholly.
class Condition : detail::Object {
  using Where = detail::Where;

 public:
  Condition() = default;

  void notify_one(Where where = Where::current()) {
    detail::step(Action::notify_one, cell(), 0, 0, where);
  }
  void notify_all(Where where = Where::current()) {
    detail::step(Action::notify_all, cell(), 0, 0, where);
  }

  template <class L>
  void wait(L& lock, Where where = Where::current()) {
    sleep(lock.mutex(), detail::Patience::endless, where);
  }

  template <class L, std::predicate Ready>
  void wait(L& lock, Ready ready, Where where = Where::current()) {
    while (!ready()) wait(lock, where);
  }

  template <class L>
  std::cv_status wait_until(L& lock, Deadline deadline, Where where = Where::current()) {
    if (!deadline.passed()) return sleep(lock.mutex(), detail::Patience::timed, where);
    overdue(lock.mutex(), where);
    return std::cv_status::timeout;
  }

  template <class L, std::predicate Ready>
  bool wait_until(L& lock, Deadline deadline, Ready ready, Where where = Where::current()) {
    while (!ready()) {
      if (wait_until(lock, deadline, where) == std::cv_status::timeout) return ready();
    }
    return true;
  }

 private:
  /// Gives up the mutex and takes it again. It never sleeps, but may take a notification meanwhile.
  void overdue(const void* mutex, Where where) {
    const auto* const its_cell = static_cast<const detail::Cell*>(mutex);
    detail::step(Action::unlock, its_cell, detail::word_of(cell()), 0, where);
    detail::step(Action::lock, its_cell, detail::word_of(cell()), 0, where);
  }

  std::cv_status sleep(const void* mutex, detail::Patience patience, Where where) {
    const auto timed_out = detail::step(Action::wait, cell(), detail::word_of(mutex),
                                        static_cast<std::uint64_t>(patience), where);
    return timed_out != 0 ? std::cv_status::timeout : std::cv_status::no_timeout;
  }
};

/// A thread's identity. The default is that of no thread.
struct ThreadId {
  int number = -1;        ///< As in Operation::thread.
  int identity = number;  ///< A thread may have that of one which has ended.

  bool operator==(const ThreadId& other) const { return identity == other.identity; }
  auto operator<=>(const ThreadId& other) const { return identity <=> other.identity; }
};

/// As std::thread. The new thread runs at once, up to its first operation.
class Thread {
  using Where = detail::Where;

 public:
  Thread() = default;

  template <class Body>
    requires std::invocable<std::decay_t<Body>>
  explicit Thread(Body&& body, Where where = Where::current())
      : Thread(detail::sequential, std::forward<Body>(body), where) {}

  Thread(Thread&& other) noexcept : id_(std::exchange(other.id_, {})) {}
  Thread& operator=(Thread&& other) noexcept {
    require_released();
    id_ = std::exchange(other.id_, {});
    return *this;
  }
  ~Thread() { require_released(); }

  bool joinable() const { return id_ != ThreadId(); }
  ThreadId get_id() const { return id_; }

  void swap(Thread& other) noexcept { std::swap(id_, other.id_); }

  void join(Where where = Where::current()) {
    require_joinable();
    const int number = id_.number;
    if (number == model::current_thread()) {
      throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                              "a thread joins itself");
    }
    detail::step(Action::join, nullptr, static_cast<std::uint64_t>(number), detail::word_of(this),
                 where);
    if (id_.number != number) {
      detail::fail("data-race", "A thread is joined, detached or moved while another joins it.");
    }
    id_ = {};
  }
  void detach() {
    require_joinable();
    id_ = {};
  }

 protected:
  template <class Body>
  Thread(detail::Flags flags, Body&& body, Where where) {
    using Stored = std::decay_t<Body>;
    void (*const run)(void*) = [](void* stored) {
      const std::unique_ptr<Stored> owned(static_cast<Stored*>(stored));
      std::move (*owned)();
    };
    auto* const stored = std::make_unique<Stored>(std::forward<Body>(body)).release();
    const auto number = static_cast<int>(detail::step(Action::spawn, nullptr, detail::word_of(run),
                                                      detail::word_of(stored), where, flags));
    id_ = {number, detail::identity_of(number)};
  }

 private:
  void require_joinable() const {
    if (joinable()) return;
    throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                            "a thread that is not joinable is joined or detached");
  }
  void require_released() const {
    if (joinable()) detail::fail("exception", "A thread is destroyed while it is still joinable.");
  }

  ThreadId id_;
};

}  // namespace poolproof::checker

template <>
struct std::hash<poolproof::checker::ThreadId> {
  std::size_t operator()(poolproof::checker::ThreadId id) const {
    return std::hash<int>()(id.identity);
  }
};
