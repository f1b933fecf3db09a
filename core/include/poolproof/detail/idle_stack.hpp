// The workers that wait for a direct hand-off, the latest on top, as in Java's SynchronousQueue.
// A trickle of tasks then keeps one thread busy, and lets the others time out.
#pragma once

#include <optional>

#include <poolproof/runtime.hpp>

namespace poolproof::detail {

/// The queue's mutex guards all of it. A waiter may go as soon as that is free, so it is notified
/// under the mutex too.
template <Runtime R>
class IdleStack {
 public:
  /// A worker's place. Only a worker of a hand-off needs the condition.
  struct Place {
    std::optional<typename R::Condition> turn;
    Place* above = nullptr;
    Place* below = nullptr;
  };

  void push(Place& place) {
    if (!place.turn) place.turn.emplace();
    place.below = top_;
    if (top_ != nullptr) top_->above = &place;
    top_ = &place;
  }

  void erase(Place& place) {
    Place*& link_to_it = place.above != nullptr ? place.above->below : top_;
    link_to_it = place.below;
    if (place.below != nullptr) place.below->above = place.above;
    place.above = nullptr;
    place.below = nullptr;
  }

  void wake_top() { top_->turn->notify_one(); }

  void wake_all() {
    for (Place* place = top_; place != nullptr; place = place->below) place->turn->notify_one();
  }

 private:
  Place* top_ = nullptr;
};

}  // namespace poolproof::detail
