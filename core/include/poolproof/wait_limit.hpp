// What may end one of the pool's waits early.
#pragma once

#include <chrono>
#include <concepts>
#include <optional>
#include <utility>

#include <poolproof/future.hpp>
#include <poolproof/timeout.hpp>

namespace poolproof {

/// A duration, a time point, a stop token, or `{time, token}`. A time point of any clock becomes
/// the time that is left as this is made, which is then spent on the steady clock.
/// @check{CheckedWaits.AStopRequestEndsEach}
/// @check{Hardened.EachWaitEndsAtAStopRequestOrATimePoint}
template <Runtime R>
struct BasicWaitLimit {
  using StopToken = typename R::StopToken;

  BasicWaitLimit() = default;

  // NOLINTBEGIN(*-explicit-*)
  template <std::convertible_to<Timeout> Length>
  BasicWaitLimit(Length length) : time(length) {}

  template <class Clock, class Duration>
  BasicWaitLimit(std::chrono::time_point<Clock, Duration> moment)
      : time(moment == (moment.max)() ? Timeout::forever() : detail::time_left(moment)) {}

  BasicWaitLimit(StopToken token) : time(Timeout::forever()), stop(std::move(token)) {}
  // NOLINTEND(*-explicit-*)

  BasicWaitLimit(const BasicWaitLimit& limit, StopToken token)
      : time(limit.time), stop(std::move(token)) {}

  Timeout time;
  std::optional<StopToken> stop;
};

namespace detail {

/// For as long as it lives, a request to the limit's token calls `action`.
template <Runtime R, class Action>
class Alarm {
 public:
  Alarm(const BasicWaitLimit<R>& limit, Action action) {
    if (limit.stop) callback_.emplace(*limit.stop, action);
  }

 private:
  std::optional<typename R::template StopCallback<Action>> callback_;
};

}  // namespace detail
}  // namespace poolproof
