// Sets of tuples of threads' parts, as multi-valued decision diagrams with one level for each
// loose thread. Equal sets have equal numbers, and a set that is nearly a product takes about as
// much room as its factors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <tsl/robin_set.h>

namespace poolproof::checker::detail {

/// One thread's private part, counted from 1.
using Part = std::uint32_t;

/// A part, and where it stands in a tuple.
struct Place {
  std::uint32_t level;
  Part part;

  auto operator<=>(const Place&) const = default;
};

/// In order of level. The tuples of one set all have the same length.
using Tuple = std::vector<Place>;

class TupleSets {
 public:
  using Set = std::uint32_t;

  static constexpr Set empty = 0;
  static constexpr Set unit = 1;  ///< Holds the tuple of no parts.

  /// One part may take the place of another.
  struct Shift {
    Place taken;
    Part given;
  };

  TupleSets() = default;
  TupleSets(const TupleSets&) = delete;
  TupleSets& operator=(const TupleSets&) = delete;

  Set unite(Set one, Set other);

  /// `target`, and those tuples of `source` that have `taken`, with `given` in its place. With no
  /// part taken it is put in before that level, and with none given the level is left out.
  Set add_replaced(Set target, Set source, Place taken, Part given);
  Set remove(Set set, Place place) { return add_replaced(empty, set, place, no_part); }
  Set insert(Set set, Place place) {
    return add_replaced(empty, set, {place.level, no_part}, place.part);
  }

  /// Moves each tuple's parts to these levels.
  Set reorder(Set set, std::vector<std::uint8_t> levels);

  /// The tuples that any number of these shifts lead to.
  Set close(Set set, std::span<const Shift> shifts);

  /// Gives each part that any tuple has, in order.
  void list_parts(Set set, std::vector<Place>& places);

  /// Calls `visit` on each tuple whose parts all pass the test, after the parts of `start`.
  void for_each_where(Set set, const std::function<bool(Place)>& test,
                      const std::function<void(const Tuple&)>& visit,
                      const Tuple& start = {}) const;

  /// How many tuples these sets hold in all.
  std::uint64_t count(std::span<const Set> sets) const;

  /// Forgets every set but these, and renumbers them.
  void keep_only(std::span<Set> sets);

  std::size_t bytes_used() const;
  bool full() const { return branches_.size() > 1U << 31U; }

 private:
  static constexpr Part no_part = 0;

  /// The tuples that start with `part` and go on as in `rest`.
  struct Branch {
    Part part;
    Set rest;

    bool operator==(const Branch&) const = default;
  };

  struct Question {
    std::uint32_t one, two, three, four;
    std::uint32_t kind;

    bool operator==(const Question&) const = default;
  };

  /// An operation that has been done. A later one may take its place.
  struct Memo {
    Question question;
    Set answer;
  };

  // The index holds numbers, and these look at the branches behind them.
  struct Hash {
    const TupleSets* sets;
    std::size_t operator()(Set set) const;
  };
  struct Equal {
    const TupleSets* sets;
    bool operator()(Set one, Set other) const;
  };

  std::span<const Branch> branches_of(Set set) const;
  static bool are_equal(const Branch* stored, std::span<const Branch> branches);
  Set after(Set set) const;
  Set rest_of(Set set, Part part) const;

  Set finish(std::size_t draft, Set likely = empty);

  template <class Compute>
  Set remembered(const Question& question, Compute compute);
  template <class Combine>
  Set merge(Set target, Set source, Combine combine);
  Set single(Part part, Set rest);
  Set swap_with_next(Set set, std::uint32_t level);
  Set close_below(Set set, std::uint32_t level, std::span<const Shift> shifts);

  /// A set's number is where its branches start. They rise by part, name only lower numbers, and
  /// end with a branch of zeros.
  std::vector<Branch> branches_ = std::vector<Branch>(unit + 1);
  std::vector<Branch> drafts_;  ///< The branches so far of each set that is being made.
  tsl::robin_set<Set, Hash, Equal, std::allocator<Set>, true> index_{0, Hash{this}, Equal{this}};
  std::vector<Memo> memos_ = std::vector<Memo>(256);  ///< A power of two of them.
  std::uint64_t closures_ = 0;
  std::vector<bool> listed_;
  std::vector<Set> listing_;
};

}  // namespace poolproof::checker::detail
