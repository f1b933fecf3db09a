// A length of time that any std::chrono duration converts to without overflow.
#pragma once

#include <chrono>

namespace poolproof {

/// Rounds up to a nanosecond. Any `duration::max()`, or a century or more, means for ever.
/// @check{Options.TheLongestDurationOfAnyTypeMeansForEver}
class Timeout {
 public:
  constexpr Timeout() = default;

  template <class Rep, class Period>
  constexpr Timeout(std::chrono::duration<Rep, Period> duration)  // NOLINT(*-explicit-*)
      : length_(duration == (duration.max)() ? endless : saturate(duration)) {}

  static constexpr Timeout forever() { return endless; }

  [[nodiscard]] constexpr bool is_forever() const { return length_ == endless; }
  [[nodiscard]] constexpr bool is_positive() const { return length_.count() > 0; }
  [[nodiscard]] constexpr std::chrono::nanoseconds length() const { return length_; }

  constexpr auto operator<=>(const Timeout&) const = default;

 private:
  using Wide = std::chrono::duration<long double, std::nano>;

  static constexpr std::chrono::nanoseconds endless = (std::chrono::nanoseconds::max)();

  static constexpr std::chrono::nanoseconds saturate(Wide duration) {
    constexpr std::chrono::nanoseconds century = std::chrono::years(100);
    if (!(duration < century)) return endless;
    if (duration < -century) return -century;
    return std::chrono::ceil<std::chrono::nanoseconds>(duration);
  }

  std::chrono::nanoseconds length_{0};
};

}  // namespace poolproof
