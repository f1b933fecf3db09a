// One access to shared state, as the checker performed it.
#pragma once

#include <cstdint>
#include <source_location>

namespace poolproof::checker {

enum class Action : std::uint8_t {
  load,
  store,
  modify,   ///< An exchange, an addition or a subtraction.
  compare,  ///< A compare-and-set.
  lock,
  try_lock,
  unlock,
  wait,      ///< Gives up the mutex and starts to wait on the condition.
  wake,      ///< Has the mutex again. The object is the condition; `after` is 1 on a time-out.
  time_out,  ///< A timed wait runs out. `before` is 1 if it had already been woken.
  notify_one,
  notify_all,
  spawn,  ///< `after` is the new thread's number.
  join,   ///< `after` is the number of the thread that was joined.
  exit,
  read,   ///< Of plain data.
  write,  ///< Of plain data.
  pause,  ///< model::pause or model::await.
  rest,   ///< model::await_rest returns.
  timed_lock,
  claim,        ///< Changes a word, once its value allows: a semaphore's, for one.
  futex_wait,   ///< Goes to sleep, unless the word has changed.
  futex_sleep,  ///< The sleep ends. With no object, only a time-out ends it.
  futex_wake,
  yield,
  fence,
  halt,  ///< The process ends.
  allocate,
  deallocate,
  fault,  ///< What ends the execution. `after` is a Fault.
  race,   ///< With thread `before`, on the object's first byte. `after` is 1 if that one wrote, and
          ///< `succeeded` if it was atomic.
  remark  ///< model::remark. `before` and `after` are its two numbers. This stays the last.
};

enum class Fault : std::uint8_t { bad_pointer, destroyed_object, uncaught_exception, held_mutex };

struct Operation {
  Action action = Action::pause;
  int thread = 0;  ///< Threads are numbered as they start; the program's first is 0.
  const void* object = nullptr;
  std::uint64_t before = 0;  ///< An atomic's value before and after.
  std::uint64_t after = 0;
  bool succeeded = true;  ///< False for a failed compare or try_lock, and for a spurious wake.
  std::source_location where;
  bool spurious = false;   ///< A weak compare was made to fail, whatever it found.
  std::uint32_t size = 0;  ///< The object's bytes, unless it is of a checked type.
  int late = 0;  ///< How many of an atomic's stores it came before, not counting modifications
                 ///< unless it is a load or a compare.
};

}  // namespace poolproof::checker
