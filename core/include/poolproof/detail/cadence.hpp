// When each run of a scheduled task is due.
#pragma once

#include <cstdint>

#include <poolproof/runtime.hpp>
#include <poolproof/timeout.hpp>

namespace poolproof::detail {

enum class Pace : std::uint8_t { once, fixed_rate, fixed_delay };

template <Runtime R>
struct Cadence {
  using Moment = decltype(R::Clock::now());

  static constexpr Moment never = (Moment::max)();

  static Moment later(Moment moment, Timeout delay) {
    return delay.is_forever() ? never : moment + delay.length();
  }

  /// The run that was due at `due` has just ended.
  [[nodiscard]] Moment after_run(Moment due) const {
    if (pace == Pace::once) return never;
    return later(pace == Pace::fixed_rate ? due : R::Clock::now(), period);
  }

  /// The pool did not take that run. A fixed rate keeps its phase, and does not press a full pool
  /// with the runs that are overdue.
  [[nodiscard]] Moment after_miss(Moment due) const {
    const Moment next = after_run(due);
    if (pace != Pace::fixed_rate) return next;
    const Moment now = R::Clock::now();
    if (next > now) return next;
    return next + ((now - next) / period.length() + 1) * period.length();
  }

  Moment first;
  Pace pace = Pace::once;
  Timeout period{};
};

}  // namespace poolproof::detail
