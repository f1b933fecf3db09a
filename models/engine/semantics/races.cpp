#include "engine/semantics/races.hpp"

#include <algorithm>

#include "engine/state/invariant.hpp"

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

bool VectorClocks::access(int thread, Offset variable, Action action) {
  save(relacy::clock_of(thread));
  relacy::Variable& data = to_change(variables_, variable);
  return action == Action::read ? relacy::load(thread, data) : relacy::store(thread, data);
}

void VectorClocks::forget_variable(Offset variable) {
  relacy::reset(to_change(variables_, variable));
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

void VectorClocks::order(int from, int to) {
  constexpr Offset go_between = 0;
  forget_object(go_between);
  release(from, go_between);
  acquire(to, go_between);
}

namespace {

// A fact is an access (variable, thread, whether it wrote) above its knower. A knower is a thread's
// number or an object's offset, which is always larger.
constexpr unsigned knower_bits = 32;
constexpr unsigned accessor_bits = 6;

std::uint64_t access_of(std::uint64_t fact) { return fact >> knower_bits; }
Offset knower_of(std::uint64_t fact) { return static_cast<Offset>(fact); }
std::uint64_t fact_of(std::uint64_t access, Offset knower) {
  return access << knower_bits | knower;
}
bool is_write(std::uint64_t fact) { return (access_of(fact) & 1U) != 0; }

bool is_about(std::uint64_t fact, Offset variable) {
  return access_of(fact) >> accessor_bits == variable / alignof(Cell);
}

}  // namespace

// The machine stops a program long before the set is full.
void Knowledge::insert(std::uint64_t fact) {
  const auto place = std::ranges::lower_bound(facts(), fact);
  const auto end = facts().end();
  if (place != end && *place == fact) return;
  std::copy_backward(place, end, end + 1);
  *place = fact;
  ++memory_.world().fact_count;
  POOLPROOF_INVARIANT(std::ranges::is_sorted(facts()));
}

template <class Test>
void Knowledge::erase_if(Test test) {
  const auto removed = std::ranges::remove_if(facts(), test);
  std::ranges::fill(removed, 0);
  memory_.world().fact_count -= removed.size();
}

bool Knowledge::spread(Offset from, Offset to) {
  const std::size_t before = facts().size();
  for (std::size_t index = 0; index < facts().size(); ++index) {
    const std::uint64_t fact = facts()[index];
    if (knower_of(fact) == from) insert(fact_of(access_of(fact), to));
  }
  return facts().size() != before;
}

// A thread that starts later learns all that its parent knows, so it cannot be unaware either.
void Knowledge::forget_common() {
  for (std::size_t first = 0; first < facts().size();) {
    const std::uint64_t access = access_of(facts()[first]);
    ThreadSet unaware = memory_.world().unfinished;
    std::size_t end = first;
    for (; end < facts().size() && access_of(facts()[end]) == access; ++end) {
      const Offset knower = knower_of(facts()[end]);
      if (knower < max_threads) unaware &= ~only(static_cast<int>(knower));
    }
    if (unaware == 0) {
      erase_if([&](std::uint64_t fact) { return access_of(fact) == access; });
    } else {
      first = end;
    }
  }
}

bool Knowledge::access(int thread, Offset variable, Action action) {
  const bool writes = action == Action::write;
  const auto self = static_cast<Offset>(thread);
  for (const std::uint64_t fact : facts()) {
    if (!is_about(fact, variable) || !(writes || is_write(fact))) continue;
    if (!std::ranges::binary_search(facts(), fact_of(access_of(fact), self))) return false;
  }
  const std::uint64_t access = variable / alignof(Cell) << accessor_bits | self << 1U | writes;
  // Whatever is ordered after this access is ordered after those that it replaces.
  erase_if([&](std::uint64_t fact) {
    return writes ? is_about(fact, variable) : access_of(fact) == access;
  });
  if (memory_.world().unfinished != only(thread)) insert(fact_of(access, self));
  return true;
}

void Knowledge::forget_variable(Offset variable) {
  erase_if([&](std::uint64_t fact) { return is_about(fact, variable); });
}

void Knowledge::acquire(int thread, Offset object) {
  if (spread(object, thread)) forget_common();
}

void Knowledge::release(int thread, Offset object) { spread(thread, object); }

void Knowledge::forget_object(Offset object) {
  erase_if([&](std::uint64_t fact) { return knower_of(fact) == object; });
}

void Knowledge::order(int from, int to) { acquire(to, from); }

}  // namespace poolproof::checker::detail
