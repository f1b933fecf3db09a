#include "engine/semantics/races.hpp"

#include <algorithm>

namespace poolproof::checker::detail {

void VectorClocks::save(std::span<std::byte> bytes) {
  changed_.push_back(bytes);
  saved_.insert(saved_.end(), bytes.begin(), bytes.end());
}

void VectorClocks::restore(std::size_t mark) {
  for (; changed_.size() > mark; changed_.pop_back()) {
    const auto from = saved_.end() - std::ssize(changed_.back());
    std::copy(from, saved_.end(), changed_.back().begin());
    saved_.erase(from, saved_.end());
  }
}

template <class T>
T& VectorClocks::to_change(std::unordered_map<Offset, T>& table, Offset offset) {
  const auto [entry, is_new] = table.try_emplace(offset);
  if (is_new) relacy::reset(entry->second);
  save(entry->second.bytes);
  return entry->second;
}

std::optional<Rival> VectorClocks::access(int thread, Bytes bytes, Touch touch) {
  save(relacy::clock_of(thread));
  relacy::Variable& data = to_change(variables_, bytes.start);
  const bool ordered = writes(touch) ? relacy::store(thread, data) : relacy::load(thread, data);
  return ordered ? std::nullopt : std::optional(Rival());
}

void VectorClocks::forget_bytes(Bytes bytes) {
  relacy::reset(to_change(variables_, bytes.start));
  forget_object(bytes.start);
}

// Until there is a variable, there is nothing to be ordered.

void VectorClocks::acquire(int thread, Offset object) {
  if (variables_.empty()) return;
  save(relacy::clock_of(thread));
  relacy::acquire(thread, to_change(objects_, object));
}

void VectorClocks::release(int thread, Offset object) {
  if (variables_.empty()) return;
  save(relacy::clock_of(thread));
  relacy::release(thread, to_change(objects_, object));
}

void VectorClocks::forget_object(Offset object) {
  if (objects_.contains(object)) relacy::reset(to_change(objects_, object));
}

void VectorClocks::relay(Offset from, Offset to) {
  if (objects_.contains(from)) relacy::merge(to_change(objects_, to), objects_.at(from));
}

void VectorClocks::order(int from, int to) {
  constexpr Offset go_between = 0;
  forget_object(go_between);
  release(from, go_between);
  acquire(to, go_between);
}

}  // namespace poolproof::checker::detail
