// Shared data under the checker: guarded by a mutex, or ordered by other means.
#pragma once

#include <cstdint>
#include <utility>

#include <poolproof/checker/atomic.hpp>
#include <poolproof/checker/detail/calls.hpp>

namespace poolproof::checker {

/// Whether the end of a Guarded must be ordered after every access. To know that costs states, and
/// a program whose atomics are all seq_cst gains nothing by it.
enum class Destruction : std::uint8_t { unchecked, is_a_write };

/// Data that only the holder of one mutex may touch. Any other access is a data race.
template <class T, Destruction destruction = Destruction::unchecked>
class Guarded : detail::Object {
  using Where = detail::Where;

 public:
  template <class Mutex, class... Arguments>
  explicit Guarded(Mutex& mutex, Arguments&&... arguments)
      : Object(destruction == Destruction::is_a_write ? detail::Cell::data : 0,
               detail::word_of(&mutex)),
        value_(std::forward<Arguments>(arguments)...) {}

  T& get(Where where = Where::current()) {
    detail::access_guarded(*cell(), where);
    return value_;
  }
  const T& get(Where where = Where::current()) const {
    detail::access_guarded(*cell(), where);
    return value_;
  }

  // An operator cannot know its caller's line.
  T& operator*() { return get(Where()); }
  const T& operator*() const { return get(Where()); }
  T* operator->() { return &get(Where()); }
  const T* operator->() const { return &get(Where()); }

  /// For an Observer, which may look while the object that holds this is being destroyed.
  bool is_alive() const { return cell()->tag == detail::Cell::alive; }

  /// The value, with no lock: for use at rest, or from an Observer.
  const T& peek() const {
    detail::peek(*cell());
    return value_;
  }

 private:
  T value_;
};

/// Data whose accesses must be ordered by happens-before. Making and destroying it are writes.
template <class T>
class Plain {
  using Where = detail::Where;

 public:
  Plain(Where where = Where::current()) : value_() {  // NOLINT(*-explicit-*): a default constructor
    detail::create_plain(cell_, where);
  }
  explicit Plain(T value, Where where = Where::current()) : value_(std::move(value)) {
    detail::create_plain(cell_, where);
  }
  Plain(const Plain&) = delete;
  Plain& operator=(const Plain&) = delete;
  ~Plain() { detail::destroy(cell_); }

  const T& read(Where where = Where::current()) const {
    detail::access_plain(cell_, Action::read, where);
    return value_;
  }
  T& write(Where where = Where::current()) {
    detail::access_plain(cell_, Action::write, where);
    return value_;
  }

  /// The value, unchecked: for use at rest, or from an Observer.
  const T& peek() const {
    detail::peek(cell_);
    return value_;
  }

 private:
  mutable detail::Cell cell_{.kind = detail::Cell::data};
  T value_;
};

}  // namespace poolproof::checker
