// A wait on a condition that a time or a stop token may end.
#pragma once

#include <poolproof/detail/patience.hpp>
#include <poolproof/wait_limit.hpp>

namespace poolproof::detail {

/// Takes the mutex, waits until `ready()`, and says false if the limit comes first.
template <Runtime R, class Predicate>
bool wait_within(const BasicWaitLimit<R>& limit, typename R::Mutex& mutex,
                 typename R::Condition& condition, Predicate ready) {
  using Lock = typename R::template Lock<typename R::Mutex>;
  const Alarm alarm(limit, [&] {
    const Lock held(mutex);
    condition.notify_all();
  });
  Lock lock(mutex);
  Patience<R>(limit.time).wait(condition, lock, [&] {
    return ready() || (limit.stop && limit.stop->stop_requested());
  });
  return ready();
}

}  // namespace poolproof::detail
