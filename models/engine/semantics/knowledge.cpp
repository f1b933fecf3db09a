#include "engine/semantics/knowledge.hpp"

#include <algorithm>
#include <tuple>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

// To tidy after each change took a fifth of a search.
constexpr std::size_t facts_between_tidyings = 32;

/// Whether all that conflicts with `earlier` conflicts with `later` too.
bool supersedes(Touch later, Touch earlier) {
  return (writes(later) || !writes(earlier)) && (!is_atomic(later) || is_atomic(earlier));
}

std::uint64_t bits_below(std::size_t place) { return (std::uint64_t{1} << place % 64) - 1; }

}  // namespace

void Knowledge::Objects::open_gap(std::size_t place) {
  for (std::size_t index = words.size() - 1; index > place / 64; --index) {
    words[index] = words[index] << 1U | words[index - 1] >> 63U;
  }
  std::uint64_t& word = words[place / 64];
  word = (word & bits_below(place)) | (word & ~bits_below(place)) << 1U;
}

void Knowledge::Objects::close_gap(std::size_t place) {
  std::uint64_t& word = words[place / 64];
  word = (word & bits_below(place)) | (word >> 1U & ~bits_below(place));
  for (std::size_t index = place / 64 + 1; index < words.size(); ++index) {
    words[index - 1] |= words[index] << 63U;
    words[index] >>= 1U;
  }
}

std::optional<std::size_t> Knowledge::find(Offset object) const {
  const auto place = std::ranges::lower_bound(objects(), object);
  if (place == objects().end() || *place != object) return std::nullopt;
  return place - objects().begin();
}

// The machine stops a program before the table or the list of facts is full.
std::size_t Knowledge::find_or_add(Offset object) {
  if (objects().size() >= Memory::max_knowers / 2) tidy();
  const auto end = objects().end();
  const auto entry = std::lower_bound(objects().begin(), end, object);
  const std::size_t place = entry - objects().begin();
  if (entry != end && *entry == object) return place;
  POOLPROOF_INVARIANT(objects().size() < Memory::max_knowers);
  std::copy_backward(entry, end, end + 1);
  *entry = object;
  ++world_.knower_count;
  for (Fact& fact : facts()) fact.objects.open_gap(place);
  return place;
}

void Knowledge::remove_object(std::size_t place) {
  const std::span<Offset> later = objects().subspan(place);
  std::shift_left(later.begin(), later.end(), 1);
  later.back() = 0;
  --world_.knower_count;
  for (Fact& fact : facts()) fact.objects.close_gap(place);
}

void Knowledge::insert(const Fact& fact) {
  const auto rank = [](const Fact& one) {
    return std::tuple(one.thread, one.touch, one.bytes.start);
  };
  const auto end = facts().end();
  const auto place = std::ranges::lower_bound(facts(), rank(fact), {}, rank);
  std::copy_backward(place, end, end + 1);
  *place = fact;
  ++world_.fact_count;
}

// What is left of a fact may be empty, until tidy() drops it.
template <class Test>
void Knowledge::cut(Bytes bytes, Test test) {
  for (std::size_t index = 0; index < facts().size(); ++index) {
    Fact& fact = facts()[index];
    if (!overlap(fact.bytes, bytes) || !test(fact)) continue;
    Fact above = fact;
    above.bytes.start = bytes.end;
    fact.bytes.end = std::max(bytes.start, fact.bytes.start);
    if (above.bytes.start < above.bytes.end) insert(above);
  }
}

// A thread that starts later learns all that its parent knows, so it cannot be unaware either.
void Knowledge::tidy() {
  if (facts().empty() && objects().empty()) return;
  const std::span<Fact> all = facts();
  Objects used{};
  std::size_t kept = 0;
  for (const Fact& fact : all) {
    const ThreadSet unaware = world_.unfinished & ~fact.threads;
    if (unaware == 0 || fact.bytes.start == fact.bytes.end) continue;
    std::ranges::transform(used.words, fact.objects.words, used.words.begin(), std::bit_or());
    Fact* const last = kept > 0 ? &all[kept - 1] : nullptr;
    const auto rest = [](const Fact& one) {
      return std::tie(one.thread, one.touch, one.threads, one.objects);
    };
    if (last != nullptr && last->bytes.end == fact.bytes.start && rest(*last) == rest(fact)) {
      last->bytes.end = fact.bytes.end;
    } else {
      all[kept++] = fact;
    }
  }
  std::ranges::fill(all.subspan(kept), Fact{});
  world_.fact_count = kept;
  for (std::size_t place = objects().size(); place-- > 0;) {
    if (!used.has(place)) remove_object(place);
  }
}

std::optional<Rival> Knowledge::rival_of(int thread, Bytes bytes, Touch touch) const {
  for (const Fact& fact : facts()) {
    if (!overlap(fact.bytes, bytes) || !conflict(touch, fact.touch)) continue;
    if (includes(fact.threads, thread)) continue;
    return Rival{std::max(bytes.start, fact.bytes.start), fact.thread, fact.touch};
  }
  return std::nullopt;
}

std::optional<Rival> Knowledge::access(int thread, Bytes bytes, Touch touch) {
  if (const std::optional<Rival> rival = rival_of(thread, bytes, touch)) return rival;
  // Nobody can come to know of an earlier access since the last release without knowing of this.
  const auto stands_for_it = [&](const Fact& fact) {
    return fact.bytes.start <= bytes.start && bytes.end <= fact.bytes.end &&
           fact.threads == only(thread) && fact.objects == Objects{} &&
           supersedes(fact.touch, touch);
  };
  if (std::ranges::any_of(facts(), stands_for_it)) return std::nullopt;
  // Whatever is ordered after this access is ordered after those that it replaces.
  cut(bytes, [&](const Fact& fact) {
    return includes(fact.threads, thread) && supersedes(touch, fact.touch);
  });
  insert({bytes, only(thread), static_cast<std::uint16_t>(thread), touch});
  if (facts().size() % facts_between_tidyings == 0) tidy();
  return std::nullopt;
}

void Knowledge::forget_bytes(Bytes bytes) {
  cut(bytes, [](const Fact&) { return true; });
  forget_objects(bytes);
}

void Knowledge::forget_objects(Bytes bytes) {
  const std::size_t first = std::ranges::lower_bound(objects(), bytes.start) - objects().begin();
  while (first < objects().size() && objects()[first] < bytes.end) remove_object(first);
}

void Knowledge::acquire(int thread, Offset object) {
  const std::optional<std::size_t> place = find(object);
  if (!place) return;
  for (Fact& fact : facts()) {
    if (fact.objects.has(*place)) fact.threads |= only(thread);
  }
}

void Knowledge::release(int thread, Offset object) {
  const auto is_known = [&](const Fact& fact) { return includes(fact.threads, thread); };
  if (std::ranges::none_of(facts(), is_known)) return;
  const std::size_t place = find_or_add(object);
  for (Fact& fact : facts()) {
    if (is_known(fact)) fact.objects.add(place);
  }
}

void Knowledge::relay(Offset from, Offset to) {
  if (!find(from)) return;
  const std::size_t target = find_or_add(to);
  const std::size_t source = find(from).value_or(target);
  for (Fact& fact : facts()) {
    if (fact.objects.has(source)) fact.objects.add(target);
  }
}

void Knowledge::order(int from, int to) {
  for (Fact& fact : facts()) {
    if (includes(fact.threads, from)) fact.threads |= only(to);
  }
}

}  // namespace poolproof::checker::detail
