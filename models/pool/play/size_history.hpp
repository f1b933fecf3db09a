// Whether the setters' results fit some sequential order of the calls.
#pragma once

#include <cstdint>
#include <vector>

#include "pool/scenario/scenario.hpp"

namespace poolproof::scenario {

struct Sizes {
  int core = 0;
  int max = 0;

  auto operator<=>(const Sizes&) const = default;
};

/// Keeps every way in which the calls so far could have taken effect one at a time, each between
/// its start and its return. `renew-threads` is a call that changes nothing and is never refused.
class SizeHistory {
 public:
  explicit SizeHistory(Sizes initial) : orders_{{initial}} {}

  /// A thread has one call at a time, and a number below 64.
  void begin(int thread, const Step& step);

  /// Says whether some order still fits. `actual` is judged only if no call is left in progress.
  bool end(int thread, bool accepted, Sizes actual);

  /// The call was never made.
  void forget(int thread);

  [[nodiscard]] bool is_quiet() const { return calls_.empty(); }

 private:
  struct Call {
    const Step* step;
    std::int64_t thread;
  };

  /// The sizes after one order, and the calls in progress that it has placed and has accepted.
  struct Order {
    Sizes sizes;
    std::uint64_t placed = 0;
    std::uint64_t accepted = 0;

    auto operator<=>(const Order&) const = default;
  };

  static Order place(Order order, const Call& call);
  void drop_call(int thread);

  std::vector<Call> calls_;
  std::vector<Order> orders_;
};

}  // namespace poolproof::scenario
