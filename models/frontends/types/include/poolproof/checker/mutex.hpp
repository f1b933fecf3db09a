// std::mutex, std::recursive_mutex and std::unique_lock under the checker.
#pragma once

#include <cstdint>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>

namespace poolproof::checker {

template <detail::Reentry reentry, Client client = Client::harness>
class BasicMutex : detail::Object {
  using Where = detail::Where;

 public:
  using ForUsers = BasicMutex<reentry, Client::user>;

  BasicMutex() : Object(static_cast<std::uint32_t>(reentry)) {}

  void lock(Where where = Where::current()) {
    if constexpr (client == Client::user) detail::may_block(where);
    detail::step(Action::lock, cell(), 0, 0, where);
  }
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

}  // namespace poolproof::checker
