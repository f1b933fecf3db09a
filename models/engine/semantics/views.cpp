#include "engine/semantics/views.hpp"

#include <algorithm>

namespace poolproof::checker::detail {
namespace {

constexpr Offset past_old_stores = pseudo::old_store(Views::most_old_stores + 1);

bool is_old_store(const Holder& holder) {
  return pseudo::old_store(0) <= holder.id && holder.id < past_old_stores;
}

}  // namespace

Holder* Views::seek(Offset id) const {
  return std::to_address(std::ranges::lower_bound(holders(), id, {}, &Holder::id));
}

Holder Views::get(Offset id) const {
  const Holder* const place = seek(id);
  return place != std::to_address(holders().end()) && place->id == id ? *place : Holder{id};
}

Holder& Views::at(Offset id) {
  Holder* const place = seek(id);
  if (place != std::to_address(holders().end()) && place->id == id) return *place;
  return insert(place, {id});
}

// The machine stops a program before the table is full.
Holder& Views::insert(Holder* place, const Holder& holder) {
  Holder* const end = std::to_address(holders().end());
  std::copy_backward(place, end, end + 1);
  ++world_.holder_count;
  return *place = holder;
}

template <class Test>
void Views::remove_if(Test test) {
  const auto removed = std::ranges::remove_if(holders(), test);
  std::ranges::fill(removed, Holder{});
  world_.holder_count -= removed.size();
}

template <class Change>
void Views::change_each_set(Change change) {
  for (Holder& holder : holders()) {
    holder.overtaken = change(holder.overtaken);
    for (Reach& reach : holder.reach) reach = {change(reach.by_access), change(reach.by_fence)};
  }
}

std::span<Holder> Views::old_stores() const {
  return {seek(pseudo::old_store(0)), seek(past_old_stores)};
}

Views::Places Views::places_of(Offset atomic) const {
  const std::span<Holder> all = old_stores();
  const auto own = std::ranges::equal_range(all, atomic, {}, &Holder::atomic);
  return {int(own.begin() - all.begin()), int(own.end() - all.begin())};
}

void Views::add_old_store(int place, const Holder& store, Stores like) {
  POOLPROOF_INVARIANT(old_stores().size() < most_old_stores);
  const Offset id = pseudo::old_store(place);
  for (Holder& later : old_stores().subspan(place)) ++later.id;
  knowledge_.renumber({id, past_old_stores}, 1);
  insert(seek(id), store).id = id;
  const Stores below = store_at(place) - 1;
  change_each_set([=](Stores set) {
    return (set & below) | (set & ~below) << 1U | ((set & like) != 0 ? store_at(place) : 0);
  });
}

void Views::remove_old_store(int place) {
  const Offset id = pseudo::old_store(place);
  remove_if([&](const Holder& holder) { return holder.id == id; });
  for (Holder& later : old_stores().subspan(place)) --later.id;
  knowledge_.forget_object(id);
  knowledge_.renumber({id, past_old_stores}, -1);
  const Stores below = store_at(place) - 1;
  change_each_set([=](Stores set) { return (set & below) | (set >> 1U & ~below); });
}

void Views::put_before(int place, Reach access, Reach fences) {
  if ((access | fences) == Reach()) return;
  for (Holder& holder : holders()) {
    for (Reach& reach : holder.reach) {
      if ((reach.by_access & store_at(place)) != 0) reach |= access;
      if ((reach.by_fence & store_at(place)) != 0) reach |= fences;
    }
  }
}

void Views::forget(Bytes bytes) {
  if (world_.holder_count == 0) return;
  const int first = places_of(bytes.start).first;
  for (int end = places_of(bytes.end).first; end > first; --end) remove_old_store(end - 1);
  remove_if(
      [&](const Holder& holder) { return bytes.start <= holder.id && holder.id < bytes.end; });
}

void Views::tidy() {
  for (Holder& holder : holders()) {
    // No access that follows those fences may use these stores, so they are as good as overtaken.
    holder.overtaken |= holder.reach[Holder::fences].by_fence;
    const bool has_turned = holder.reach[Holder::own] == holder.reach[Holder::left];
    if (has_turned && !is_old_store(holder)) holder.atomic = 0;
  }
  remove_if([](const Holder& holder) {
    const auto is_empty = [](Reach reach) { return reach.by_fence == 0; };
    return !is_old_store(holder) && holder.overtaken == 0 &&
           std::ranges::all_of(holder.reach, is_empty);
  });
}

}  // namespace poolproof::checker::detail
