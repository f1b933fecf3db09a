#include "engine/search/state_graph.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/state/address_space.hpp"

namespace poolproof::checker::detail {
namespace {

// Room for what the processes may add between two checks of full().
constexpr std::size_t spare_items = 1 << 20U;

constexpr std::size_t most_items = 1U << 31U;

template <class T>
std::size_t capacity(std::size_t memory_bytes, Sharing sharing) {
  if (sharing == Sharing::copied) return 1024;
  return std::min(memory_bytes / sizeof(T), most_items) + spare_items;
}

// Shared buckets cannot grow, so they are made for a graph that fills a good part of the memory.
std::size_t first_buckets(std::size_t memory_bytes, Sharing sharing) {
  if (sharing == Sharing::copied) return 1024;
  return std::bit_floor(std::clamp<std::size_t>(memory_bytes / 256, 1024, 1U << 26U));
}

}  // namespace

StateGraph::StateGraph(std::size_t memory_bytes, bool bounded, Sharing sharing)
    : bounded_(bounded),
      sharing_(sharing),
      counts_(1, sharing),
      states_(capacity<State>(memory_bytes, sharing), sharing),
      coverage_(bounded ? states_.size() : 1, sharing),
      edges_(capacity<Edge>(memory_bytes, sharing), sharing),
      buckets_(first_buckets(memory_bytes, sharing), sharing) {}

std::uint32_t StateGraph::peek_number(Batch& batch, std::atomic<std::uint32_t>& count) const {
  if (batch.next == batch.end) {
    const std::uint32_t size = sharing_ == Sharing::shared ? 256 : 1;
    batch.next = count.fetch_add(size, std::memory_order_relaxed);
    batch.end = batch.next + size;
  }
  return batch.next;
}

void StateGraph::grow_states() {
  if (size() + 1 == states_.size()) {
    states_.grow(states_.size() * 3 / 2);
    if (bounded_) coverage_.grow(states_.size());
  }
  if (size() > buckets_.size()) {
    buckets_ = Pages<std::atomic<StateId>>(2 * buckets_.size(), sharing_);
    fill_buckets();
  }
}

std::pair<StateId, bool> StateGraph::find(const Key& key, StateId parent, Stride stride) {
  if (sharing_ == Sharing::copied) grow_states();
  std::atomic<StateId>& bucket = buckets_[key.low & (buckets_.size() - 1)];
  for (StateId head = bucket;;) {
    for (StateId id = head; id != 0; id = states_[id].next) {
      if (states_[id].key == key) return {id, false};
    }
    const StateId id = peek_number(states_batch_, counts_->states) + 1;
    State& state = states_[id];
    state.key = key;
    state.next = head;
    state.parent = parent;
    state.stride = stride;
    if (!bucket.compare_exchange_strong(head, id)) continue;
    ++states_batch_.next;
    return {id, true};
  }
}

StateGraph StateGraph::shared_copy(std::size_t memory_bytes) const {
  // The states and the edges each get that much, and the search needs room beside them.
  StateGraph copy(std::min(memory_bytes, address_space_left() / 4), bounded_, Sharing::shared);
  std::memcpy(static_cast<void*>(copy.states_.data()), states_.data(),
              (size() + 1) * sizeof(State));
  for (StateId id = 1; bounded_ && id <= size(); ++id) copy.coverage_[id] = coverage_[id].load();
  std::ranges::copy(edges(), copy.edges_.data());
  copy.counts_->states = counts_->states.load();
  copy.counts_->edges = counts_->edges.load();
  copy.fill_buckets();
  return copy;
}

void StateGraph::fill_buckets() {
  for (StateId id = 1; id <= size(); ++id) {
    std::atomic<StateId>& bucket = buckets_[states_[id].key.low & (buckets_.size() - 1)];
    states_[id].next = bucket.load(std::memory_order_relaxed);
    bucket.store(id, std::memory_order_relaxed);
  }
}

// No move costs more than one preemption. So an arrival with fewer left than an earlier one can do
// nothing new, and one with as many can only do better for the threads that are free to it.
StateGraph::Duty StateGraph::arrive(StateId id, int left, ThreadSet free) {
  Coverage& coverage = coverage_[id];
  const std::uint64_t level = static_cast<std::uint64_t>(left) + 1;
  for (std::uint64_t known = coverage;;) {
    const std::uint64_t known_level = known >> 32U;
    if (level < known_level || (level == known_level && (free & ~known) == 0)) return Duty::none;
    const bool adds = level == known_level;
    if (coverage.compare_exchange_strong(known, (adds ? known : level << 32U) | free)) {
      return adds && std::has_single_bit(free) ? Duty::favoured_thread : Duty::all;
    }
  }
}

void StateGraph::add_edge(const Edge& edge) {
  if (sharing_ == Sharing::copied && edges().size() == edges_.size()) {
    edges_.grow(edges_.size() * 3 / 2);
  }
  edges_[peek_number(edges_batch_, counts_->edges)] = edge;
  ++edges_batch_.next;
}

std::size_t StateGraph::bytes_used() const {
  const std::size_t each = sizeof(State) + (bounded_ ? sizeof(Coverage) : 0) + 2 * sizeof(StateId);
  return size() * each + buckets_.size() * sizeof(StateId) +
         edges().size() * (sizeof(Edge) + sizeof(std::uint32_t));
}

bool StateGraph::full() const {
  if (sharing_ == Sharing::copied) return std::max(size(), edges().size()) > most_items;
  return size() + spare_items > states_.size() || edges().size() + spare_items > edges_.size();
}

}  // namespace poolproof::checker::detail
