// pthread_exit and cancellation unwind a thread's stack as an exception does. A catch (...) sees
// them, and must let them go on.
#pragma once

#include <exception>
#include <stdexcept>
#include <utility>

namespace poolproof::detail {

/// In a catch (...): says whether it has caught the end of the thread, which is no C++ exception.
inline bool thread_is_ending() { return std::current_exception() == nullptr; }

inline std::exception_ptr error_of(const char* message) noexcept {
  try {
    return std::make_exception_ptr(std::runtime_error(message));
  } catch (...) {
    return std::current_exception();  // There is no memory for the message.
  }
}

/// In a catch (...): what it has caught. It is never null.
inline std::exception_ptr caught() noexcept {
  if (!thread_is_ending()) return std::current_exception();
  return error_of("poolproof: a worker was ended by pthread_exit or by cancellation");
}

/// Java's finally.
template <class Action>
class Finally {
 public:
  explicit Finally(Action action) : action_(std::move(action)) {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { action_(); }

 private:
  Action action_;
};

}  // namespace poolproof::detail
