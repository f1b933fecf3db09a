#include "engine/search/by_sets/tuple_sets.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/search/by_sets/interner.hpp"
#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

// Thread 0 has no private part, so its numbers are free for other uses.
constexpr Part no_part = 0;
constexpr Part closure_mark = max_threads;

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

bool TupleSets::starts_before(Set set, int thread) const {
  return set != unit && thread_of(branches_[set].part) < thread;
}

std::size_t TupleSets::Hash::operator()(Set set) const {
  const std::span<const Branch> branches = sets->branches_of(set);
  return HashBytes()(bytes_of(branches.data(), branches.size()));
}

bool TupleSets::Equal::operator()(Set one, Set other) const {
  return std::ranges::equal(sets->branches_of(one), sets->branches_of(other));
}

/// Makes a set of the drafts from `draft` on. It is often `likely`, which saves a look-up.
TupleSets::Set TupleSets::finish(std::size_t draft, Set likely) {
  const std::span<const Branch> branches = std::span(drafts_).subspan(draft);
  POOLPROOF_INVARIANT(std::ranges::is_sorted(branches, {}, &Branch::part));
  POOLPROOF_INVARIANT(std::ranges::all_of(branches, [&](const Branch& branch) {
    return branch.rest != empty && thread_of(branch.part) == thread_of(branches[0].part);
  }));
  Set made = branches.empty() ? empty : likely;
  if (!std::ranges::equal(branches_of(made), branches)) {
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
  const std::size_t hash = HashBytes()(bytes_of(&question));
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
  POOLPROOF_INVARIANT(thread_of(branches_[one].part) == thread_of(branches_[other].part));
  return remembered({one, other, no_part, no_part}, [&] {
    return merge(one, other, [&](Set known, Set added) { return unite(known, added); });
  });
}

// The parts are of one thread, but either may be no_part.
TupleSets::Set TupleSets::add_replaced(Set target, Set source, Part taken, Part given) {
  if (source == empty) return target;
  return remembered({target, source, taken, given}, [&] {
    if (starts_before(source, thread_of(taken != no_part ? taken : given))) {
      return merge(target, source,
                   [&](Set known, Set added) { return add_replaced(known, added, taken, given); });
    }
    const Set rest = taken != no_part ? rest_of(source, taken) : source;
    if (given == no_part) return unite(target, rest);
    return rest_of(target, given) == rest ? target : unite(target, single(given, rest));
  });
}

TupleSets::Set TupleSets::add_image(Set target, Set source, std::span<const Part> taken,
                                    std::span<const Part> given) {
  if (taken.size() == 1 && given.size() == 1 && thread_of(taken[0]) == thread_of(given[0])) {
    return add_replaced(target, source, taken[0], given[0]);
  }
  for (const Part part : taken) source = add_replaced(empty, source, part, no_part);
  for (const Part part : given) source = add_replaced(empty, source, no_part, part);
  return unite(target, source);
}

TupleSets::Set TupleSets::close(Set set, std::span<const Shift> shifts) {
  ++closures_;  // It stands for these shifts in the memos.
  return shifts.empty() ? set : close_below(set, shifts);
}

// One thread's shifts do not affect another's, so each level is closed by itself.
TupleSets::Set TupleSets::close_below(Set set, std::span<const Shift> shifts) {
  if (set == unit) return unit;
  const auto [low, high] = std::bit_cast<std::array<std::uint32_t, 2>>(closures_);
  return remembered({set, low, closure_mark, high}, [&] {
    const std::size_t draft = drafts_.size();
    for (Set next = set; branches_[next].rest != empty; ++next) {
      const Set rest = close_below(branches_[next].rest, shifts);
      drafts_.push_back({branches_[next].part, rest});
    }
    const auto place_of = [&](Part part) {
      const auto first = drafts_.begin() + static_cast<std::ptrdiff_t>(draft);
      return std::ranges::find(first, drafts_.end(), part, &Branch::part) - drafts_.begin();
    };
    for (bool grew = true; grew;) {
      grew = false;
      for (const Shift& shift : shifts) {
        const auto from = place_of(shift.taken);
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

void TupleSets::list_parts(Set set, std::vector<Part>& parts) {
  listed_.resize(branches_.size());
  std::vector<Set> reached{set};
  for (std::size_t done = 0; done < reached.size(); ++done) {  // NOLINT(*-loop-convert): it grows
    for (const Branch& branch : branches_of(reached[done])) {
      parts.push_back(branch.part);
      if (!listed_[branch.rest]) reached.push_back(branch.rest);
      listed_[branch.rest] = true;
    }
  }
  for (const Set each : reached) listed_[each] = false;
}

void TupleSets::for_each_where(Set set, const std::function<bool(Part)>& test,
                               const std::function<void(const Tuple&)>& visit,
                               const Tuple& start) const {
  if (set == unit) return visit(start);
  for (const Branch& branch : branches_of(set)) {
    if (!test(branch.part)) continue;
    Tuple longer = start;
    longer.push_back(branch.part);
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
  return branches_.size() * sizeof(Branch) + index_.bucket_count() * 2 * sizeof(Set) +
         memos_.size() * sizeof(Memo);
}

}  // namespace poolproof::checker::detail
