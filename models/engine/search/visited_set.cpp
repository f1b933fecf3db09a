#include "engine/search/visited_set.hpp"

#include <algorithm>
#include <bit>

namespace poolproof::checker::detail {

VisitedSet::VisitedSet(Log<State> states, bool bounded, std::size_t buckets)
    : states_(std::move(states)), buckets_(buckets, sharing()) {
  if (bounded) coverage_.emplace(states_.capacity(), sharing());
  fill_buckets();
}

VisitedSet VisitedSet::shared_copy(std::size_t memory_bytes) const {
  // Shared buckets cannot grow, so they are made for states that fill a good part of the memory.
  const std::size_t buckets = std::clamp<std::size_t>(memory_bytes / 256, 1024, 1U << 26U);
  VisitedSet copy(states_.shared_copy(memory_bytes), coverage_.has_value(),
                  std::bit_floor(buckets));
  for (StateId id = 1; coverage_ && id < states_.size(); ++id) {
    (*copy.coverage_)[id] = (*coverage_)[id].load();
  }
  return copy;
}

std::atomic<StateId>& VisitedSet::bucket_of(const Key& key) const {
  return buckets_[key.low & (buckets_.size() - 1)];
}

void VisitedSet::fill_buckets() {
  for (StateId id = 1; id < states_.size(); ++id) {
    std::atomic<StateId>& bucket = bucket_of(states_[id].key);
    states_[id].next = bucket.load(std::memory_order_relaxed);
    bucket.store(id, std::memory_order_relaxed);
  }
}

StateId VisitedSet::find(const Key& key, StateId head) const {
  StateId id = head;
  while (id != 0 && states_[id].key != key) id = states_[id].next;
  return id;
}

std::pair<StateId, bool> VisitedSet::insert(const Key& key, StateId parent,
                                            Transition from_parent) {
  if (!states_.is_shared() && states_.size() > buckets_.size()) {
    buckets_ = Pages<std::atomic<StateId>>(2 * buckets_.size(), Sharing::copied);
    fill_buckets();
  }
  std::atomic<StateId>& bucket = bucket_of(key);
  for (StateId head = bucket;;) {
    if (const StateId id = find(key, head)) return {id, false};
    const StateId id = states_.next_place();
    if (coverage_ && id >= coverage_->size()) coverage_->grow(states_.capacity());
    State& state = states_[id];
    state.key = key;
    state.next = head;
    state.parent = parent;
    state.from_parent = from_parent;
    // If another process got in first, it may have added this very key, so look again.
    if (!bucket.compare_exchange_strong(head, id)) continue;
    states_.keep();
    return {id, true};
  }
}

// No move costs more than one preemption. So an arrival with fewer left than an earlier one can do
// nothing new, and one with as many can only do better for the threads that are free to it.
VisitedSet::Duty VisitedSet::arrive(StateId id, int left, ThreadSet free) {
  POOLPROOF_INVARIANT(coverage_ && left >= 0 && free != 0);
  std::atomic<Coverage>& coverage = (*coverage_)[id];
  const std::uint32_t level = static_cast<std::uint32_t>(left) + 1;
  for (Coverage known = coverage;;) {
    if (level < known.level) return Duty::none;
    const bool ties = level == known.level;
    if (ties && (free & ~known.free) == 0) return Duty::none;
    const Coverage now{level, ties ? known.free | free : free};
    if (!coverage.compare_exchange_strong(known, now)) continue;
    return ties && std::has_single_bit(free) ? Duty::favoured_thread : Duty::all;
  }
}

std::size_t VisitedSet::bytes_used() const {
  const std::size_t each = sizeof(State) + (coverage_ ? sizeof(Coverage) : 0);
  return states_.size() * each + buckets_.size() * sizeof(StateId);
}

}  // namespace poolproof::checker::detail
