#include "engine/search/by_sets/tuple_sets.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

// A question to add_replaced() ends with a level, and each other with one of these.
constexpr std::uint32_t union_mark = ~0U;
constexpr std::uint32_t closure_mark = ~1U;
constexpr std::uint32_t swap_mark = ~2U;

constexpr std::size_t most_memos = 1U << 17U;

}  // namespace

TupleSets::Set TupleSets::after(Set set) const {
  while (branches_[set].rest != empty) ++set;
  return set + 1;
}

std::span<const TupleSets::Branch> TupleSets::branches_of(Set set) const {
  return {&branches_[set], after(set) - set - 1};
}

TupleSets::Set TupleSets::rest_of(Set set, Part part) const {
  while (branches_[set].rest != empty && branches_[set].part != part) ++set;
  return branches_[set].rest;
}

std::size_t TupleSets::Hash::operator()(Set set) const {
  const std::span<const Branch> branches = sets->branches_of(set);
  return XXH3_64bits(branches.data(), branches.size_bytes());
}

bool TupleSets::are_equal(const Branch* stored, std::span<const Branch> branches) {
  for (const Branch branch : branches) {
    if (*stored++ != branch) return false;
  }
  return stored->rest == empty;
}

bool TupleSets::Equal::operator()(Set one, Set other) const {
  return are_equal(&sets->branches_[one], sets->branches_of(other));
}

/// Makes a set of the drafts from `draft` on. It is often `likely`, which saves a look-up.
TupleSets::Set TupleSets::finish(std::size_t draft, Set likely) {
  const std::span<const Branch> branches = std::span(drafts_).subspan(draft);
  POOLPROOF_INVARIANT(std::ranges::is_sorted(branches, {}, &Branch::part));
  POOLPROOF_INVARIANT(std::ranges::count(branches, empty, &Branch::rest) == 0);
  Set made = branches.empty() ? empty : likely;
  if (!are_equal(&branches_[made], branches)) {
    // The index knows a set only by its number, so it is stored first, and taken back if known.
    const auto added = static_cast<Set>(branches_.size());
    branches_.insert(branches_.end(), branches.begin(), branches.end());
    branches_.emplace_back();
    made = *index_.insert(added).first;
    if (made != added) branches_.resize(added);
    if (memos_.size() < std::min(2 * index_.size(), most_memos)) memos_.resize(2 * memos_.size());
  }
  drafts_.resize(draft);
  return made;
}

TupleSets::Set TupleSets::single(Part part, Set rest) {
  if (rest == empty) return empty;
  drafts_.push_back({part, rest});
  return finish(drafts_.size() - 1);
}

template <class Compute>
TupleSets::Set TupleSets::remembered(const Question& question, Compute compute) {
  std::uint64_t hash = 0;
  for (const std::uint32_t word :
       {question.one, question.two, question.three, question.four, question.kind}) {
    hash = (hash + word) * 0x9E3779B97F4A7C15U;
  }
  hash >>= 32U;
  const Memo& memo = memos_[hash & (memos_.size() - 1)];
  if (memo.question == question) return memo.answer;
  const Set answer = compute();
  memos_[hash & (memos_.size() - 1)] = {question, answer};  // The table may have moved.
  return answer;
}

/// `target`, with `combine(its rest, source's rest)` for each part that `source` starts with.
template <class Combine>
TupleSets::Set TupleSets::merge(Set target, Set source, Combine combine) {
  const std::size_t draft = drafts_.size();
  Set own = target;
  const auto copy_below = [&](Part limit) {
    for (; branches_[own].rest != empty && branches_[own].part < limit; ++own) {
      drafts_.push_back(branches_[own]);
    }
  };
  for (; branches_[source].rest != empty; ++source) {
    const Branch added = branches_[source];
    copy_below(added.part);
    const bool in_both = branches_[own].part == added.part;
    const Set rest = combine(in_both ? branches_[own].rest : empty, added.rest);
    if (rest != empty) drafts_.push_back({added.part, rest});
    if (in_both) ++own;
  }
  copy_below(~Part{0});
  return finish(draft, target);
}

TupleSets::Set TupleSets::unite(Set one, Set other) {
  if (other == empty || other == one) return one;
  if (one == empty) return other;
  POOLPROOF_INVARIANT(one != unit && other != unit);
  return remembered({one, other, 0, 0, union_mark}, [&] {
    return merge(one, other, [&](Set known, Set added) { return unite(known, added); });
  });
}

TupleSets::Set TupleSets::add_replaced(Set target, Set source, Place taken, Part given) {
  if (source == empty) return target;
  if (taken.level == 0) {
    const Set rest = taken.part != no_part ? rest_of(source, taken.part) : source;
    if (given == no_part) return unite(target, rest);
    return rest_of(target, given) == rest ? target : unite(target, single(given, rest));
  }
  POOLPROOF_INVARIANT(source != unit);
  return remembered({target, source, taken.part, given, taken.level}, [&] {
    return merge(target, source, [&](Set known, Set added) {
      return add_replaced(known, added, {taken.level - 1, taken.part}, given);
    });
  });
}

TupleSets::Set TupleSets::swap_with_next(Set set, std::uint32_t level) {
  return remembered({set, level, 0, 0, swap_mark}, [&] {
    if (level > 0) {
      return merge(empty, set, [&](Set, Set rest) { return swap_with_next(rest, level - 1); });
    }
    Set swapped = empty;
    for (Set next = set; branches_[next].rest != empty; ++next) {
      const Branch branch = branches_[next];
      swapped = add_replaced(swapped, branch.rest, {1, no_part}, branch.part);
    }
    return swapped;
  });
}

TupleSets::Set TupleSets::reorder(Set set, std::vector<std::uint8_t> levels) {
  for (;;) {
    const auto misplaced = std::ranges::adjacent_find(levels, std::greater());
    if (misplaced == levels.end()) return set;
    std::iter_swap(misplaced, misplaced + 1);
    set = swap_with_next(set, misplaced - levels.begin());
  }
}

TupleSets::Set TupleSets::close(Set set, std::span<const Shift> shifts) {
  ++closures_;  // It stands for these shifts in the memos.
  return shifts.empty() ? set : close_below(set, 0, shifts);
}

// One thread's shifts do not affect another's, so each level is closed by itself.
TupleSets::Set TupleSets::close_below(Set set, std::uint32_t level, std::span<const Shift> shifts) {
  if (set == unit) return unit;
  const auto [low, high] = std::bit_cast<std::array<std::uint32_t, 2>>(closures_);
  return remembered({set, low, high, 0, closure_mark}, [&] {
    const std::size_t draft = drafts_.size();
    for (Set next = set; branches_[next].rest != empty; ++next) {
      const Set rest = close_below(branches_[next].rest, level + 1, shifts);
      drafts_.push_back({branches_[next].part, rest});
    }
    const auto place_of = [&](Part part) {
      const auto first = drafts_.begin() + static_cast<std::ptrdiff_t>(draft);
      return std::ranges::find(first, drafts_.end(), part, &Branch::part) - drafts_.begin();
    };
    for (bool grew = true; grew;) {
      grew = false;
      for (const Shift& shift : shifts) {
        if (shift.taken.level != level) continue;
        const auto from = place_of(shift.taken.part);
        if (from == std::ssize(drafts_)) continue;
        const auto to = place_of(shift.given);
        if (to == std::ssize(drafts_)) drafts_.push_back({shift.given, empty});
        const Set rest = unite(drafts_[to].rest, drafts_[from].rest);
        if (rest != drafts_[to].rest) grew = true;
        drafts_[to].rest = rest;
      }
    }
    std::ranges::sort(std::span(drafts_).subspan(draft), {}, &Branch::part);
    return finish(draft, set);
  });
}

void TupleSets::list_parts(Set set, std::vector<Place>& places) {
  places.clear();
  listed_.resize(branches_.size());
  listing_.assign({set});
  for (std::uint32_t level = 0, done = 0; done < listing_.size(); ++level) {
    for (const std::size_t end = listing_.size(); done < end; ++done) {
      for (const Branch& branch : branches_of(listing_[done])) {
        places.push_back({level, branch.part});
        if (!listed_[branch.rest]) listing_.push_back(branch.rest);
        listed_[branch.rest] = true;
      }
    }
  }
  for (const Set each : listing_) listed_[each] = false;
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
}

void TupleSets::for_each_where(Set set, const std::function<bool(Place)>& test,
                               const std::function<void(const Tuple&)>& visit,
                               const Tuple& start) const {
  if (set == unit) return visit(start);
  for (const Branch& branch : branches_of(set)) {
    const Place place{std::uint32_t(start.size()), branch.part};
    if (!test(place)) continue;
    Tuple longer = start;
    longer.push_back(place);
    for_each_where(branch.rest, test, visit, longer);
  }
}

std::uint64_t TupleSets::count(std::span<const Set> sets) const {
  std::vector<std::uint64_t> sizes(branches_.size());
  sizes[unit] = 1;
  for (Set set = unit + 1; set < branches_.size(); set = after(set)) {
    for (const Branch& branch : branches_of(set)) sizes[set] += sizes[branch.rest];
  }
  std::uint64_t total = 0;
  for (const Set set : sets) total += sizes[set];
  return total;
}

void TupleSets::keep_only(std::span<Set> sets) {
  std::vector<Branch> kept(unit + 1);
  std::vector<Set> renumbered(branches_.size());
  renumbered[unit] = unit;
  const auto keep = [&](const auto& self, Set set) -> Set {
    if (set == empty || renumbered[set] != empty) return renumbered[set];
    for (const Branch& branch : branches_of(set)) self(self, branch.rest);
    renumbered[set] = static_cast<Set>(kept.size());
    for (const Branch& branch : branches_of(set)) {
      kept.push_back({branch.part, renumbered[branch.rest]});
    }
    kept.emplace_back();
    return renumbered[set];
  };
  for (Set& set : sets) set = keep(keep, set);
  branches_ = std::move(kept);
  index_.clear();
  for (Set set = unit + 1; set < branches_.size(); set = after(set)) index_.insert(set);
  std::ranges::fill(memos_, Memo{});  // They speak of the old numbers.
}

std::size_t TupleSets::bytes_used() const {
  return branches_.size() * sizeof(Branch) + index_.bucket_count() * 3 * sizeof(Set) +
         memos_.size() * sizeof(Memo);
}

}  // namespace poolproof::checker::detail
