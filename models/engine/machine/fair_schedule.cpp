#include "engine/machine/fair_schedule.hpp"

#include <algorithm>
#include <numeric>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {

FairSchedule::FairSchedule() { std::iota(order_.begin(), order_.end(), 0); }

int FairSchedule::next(ThreadSet ready) {
  auto* const place = std::ranges::find_if(order_, [&](int each) { return ready & only(each); });
  POOLPROOF_INVARIANT(place != order_.end());
  std::rotate(place, place + 1, order_.end());
  spinning_ |= only(order_.back());
  ++period_;
  return order_.back();
}

bool FairSchedule::repeats(const Key& key) {
  if (patience_ > 0 && key == saved_key_ && order_ == saved_order_) return true;
  if (period_ >= patience_) {
    saved_key_ = key;
    saved_order_ = order_;
    patience_ = 2 * patience_ + 1;
    period_ = 0;
    spinning_ = 0;
  }
  return false;
}

}  // namespace poolproof::checker::detail
