#include "pool/play/size_history.hpp"

#include <algorithm>
#include <set>

#include "pool/play/plan.hpp"

namespace poolproof::scenario {

void SizeHistory::begin(int thread, const Step& step) {
  const auto later = std::ranges::find_if(calls_, [&](const Call& c) { return c.thread > thread; });
  calls_.insert(later, {&step, thread});
}

SizeHistory::Order SizeHistory::place(Order order, const Call& call) {
  Sizes wanted = order.sizes;
  if (call.step->verb == Verb::set_core) wanted.core = call.step->number;
  if (call.step->verb == Verb::set_max) wanted.max = call.step->number;
  const Mask own = bit(static_cast<std::size_t>(call.thread));
  order.placed |= own;
  if (wanted.core >= 0 && wanted.max > 0 && wanted.core <= wanted.max) {
    order.sizes = wanted;
    order.accepted |= own;
  }
  return order;
}

void SizeHistory::drop_call(int thread) {
  std::erase_if(calls_, [&](const Call& call) { return call.thread == thread; });
  calls_ = std::vector<Call>(calls_);  // With no stale bytes behind it, for the checker's cache.
}

void SizeHistory::forget(int thread) {
  drop_call(thread);
  const Mask own = bit(static_cast<std::size_t>(thread));
  std::erase_if(orders_, [own](const Order& order) { return (order.placed & own) != 0; });
}

bool SizeHistory::end(int thread, bool accepted, Sizes actual) {
  const Mask own = bit(static_cast<std::size_t>(thread));
  std::set<Order> seen(orders_.begin(), orders_.end());
  std::set<Order> fitting;
  for (std::vector<Order> open = orders_; !open.empty();) {
    const Order order = open.back();
    open.pop_back();
    if ((order.placed & own) != 0) {
      if (((order.accepted & own) != 0) == accepted) {
        fitting.insert({order.sizes, order.placed & ~own, order.accepted & ~own});
      }
      continue;
    }
    for (const Call& call : calls_) {
      if ((order.placed & bit(static_cast<std::size_t>(call.thread))) != 0) continue;
      if (const Order next = place(order, call); seen.insert(next).second) open.push_back(next);
    }
  }

  drop_call(thread);
  const bool fits = is_quiet() ? fitting.contains({actual}) : !fitting.empty();
  if (is_quiet() || !fits) fitting = {{actual}};
  orders_ = std::vector<Order>(fitting.begin(), fitting.end());
  return fits;
}

}  // namespace poolproof::scenario
