// The steady clock under the checker, and the end of a wait.
#pragma once

#include <chrono>
#include <cstdint>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/model.hpp>

namespace poolproof::checker {

/// Time stands still, except that a time-out moves it on by a month. To read a user's clock is a
/// step, or no time-out could come between the reading and the step before it.
template <Client client>
struct BasicClock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<BasicClock>;
  static constexpr bool is_steady = true;

  static constexpr std::chrono::days tick{30};

  static time_point now() {
    if constexpr (client == Client::user) model::pause();
    return time_point(tick * detail::read_epoch());
  }
};

using Clock = BasicClock<Client::harness>;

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

}  // namespace poolproof::checker
