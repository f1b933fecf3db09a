// The exceptions that a pool and its futures throw, and the default report of one that escapes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

namespace poolproof {

/// The pool refused a task, which will never run.
/// @check{full-abort}
class RejectedExecution : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why a task will never give a result.
enum class DropReason : std::uint8_t {
  cancelled,  ///< Future::cancel.
  discarded,  ///< The pool was full, and its rejection policy or handler let the task go.
  evicted,    ///< Discard-oldest took it out of the queue to make room.
  shut_down,  ///< The pool was shut down, and its rejection policy let the task go.
  removed,    ///< ThreadPool::remove.
  abandoned,  ///< It was destroyed unrun, say after shutdown_now, or it lost its thread.
};

constexpr const char* describe(DropReason reason) {
  switch (reason) {
    case DropReason::cancelled:
      return "the task was cancelled";
    case DropReason::discarded:
      return "the task was discarded, because the pool was full";
    case DropReason::evicted:
      return "the task was evicted from the queue to make room for a newer one";
    case DropReason::shut_down:
      return "the task was discarded, because the pool was shut down";
    case DropReason::removed:
      return "the task was removed from the queue";
    case DropReason::abandoned:
      break;
  }
  return "the task was destroyed before it ran, or lost its thread";
}

/// Future::get throws this for a task that was cancelled or dropped.
/// @check{Hardened.ADroppedTasksFutureSaysWhy}
class TaskDropped : public std::runtime_error {
 public:
  explicit TaskDropped(DropReason reason) : std::runtime_error(describe(reason)), reason_(reason) {}

  [[nodiscard]] DropReason reason() const { return reason_; }

 private:
  DropReason reason_;
};

/// ThreadPool::invoke_any throws this if no task has succeeded in time.
/// @check{CheckedPool.InvokeAnyPassesOverAFailure}
class TimedOut : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a pool does with an exception that has no caller to go to, unless Options::on_error is set.
/// @check{Hooks.AnEscapedExceptionGoesToStderrByDefault}
inline void report_on_stderr(const std::exception_ptr& error) noexcept {
  const auto print = [](const char* what) {
    static_cast<void>(std::fprintf(stderr, "poolproof: uncaught exception: %s\n", what));
  };
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& caught) {
    print(caught.what());
  } catch (...) {
    print("(not a std::exception)");
  }
}

namespace detail {

[[noreturn, gnu::noinline, gnu::cold]] inline void refuse_value(const char* field,
                                                                const std::string& value,
                                                                const std::string& rule) {
  throw std::invalid_argument("poolproof: " + std::string(field) + " is " + value + ", but " +
                              rule);
}

}  // namespace detail
}  // namespace poolproof
