// Sets of tuples of threads' parts, as multi-valued decision diagrams with one level for each
// thread. Equal sets have equal numbers, and a set that is nearly a product takes about as much
// room as its factors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <tsl/robin_set.h>

#include "engine/state/world.hpp"

namespace poolproof::checker::detail {

/// One thread's private part: a number, times max_threads, plus the thread.
using Part = std::uint32_t;

constexpr int thread_of(Part part) { return static_cast<int>(part % max_threads); }

/// In order of thread. The tuples of one set all have parts for the same threads.
using Tuple = std::vector<Part>;

class TupleSets {
 public:
  using Set = std::uint32_t;

  static constexpr Set empty = 0;
  static constexpr Set unit = 1;  ///< Holds the tuple of no parts.

  /// One part may take the place of another of the same thread.
  struct Shift {
    Part taken;
    Part given;
  };

  TupleSets() = default;
  TupleSets(const TupleSets&) = delete;
  TupleSets& operator=(const TupleSets&) = delete;

  Set unite(Set one, Set other);

  /// `target`, and those tuples of `source` that have all of `taken`, with `given` in their place.
  Set add_image(Set target, Set source, std::span<const Part> taken, std::span<const Part> given);

  /// The tuples that any number of these shifts lead to.
  Set close(Set set, std::span<const Shift> shifts);

  /// Appends each part that any tuple has, perhaps more than once.
  void list_parts(Set set, std::vector<Part>& parts);

  /// Calls `visit` on each tuple whose parts all pass the test, after the parts of `start`.
  void for_each_where(Set set, const std::function<bool(Part)>& test,
                      const std::function<void(const Tuple&)>& visit,
                      const Tuple& start = {}) const;

  /// How many tuples these sets hold in all.
  std::uint64_t count(std::span<const Set> sets) const;

  /// Forgets every set but these, and renumbers them.
  void keep_only(std::span<Set> sets);

  std::size_t bytes_used() const;
  bool full() const { return branches_.size() > 1U << 31U; }

 private:
  /// The tuples that start with `part` and go on as in `rest`.
  struct Branch {
    Part part;
    Set rest;

    bool operator==(const Branch&) const = default;
  };

  using Question = std::array<std::uint32_t, 4>;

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
  Set after(Set set) const;
  Set rest_of(Set set, Part part) const;
  bool starts_before(Set set, int thread) const;

  Set finish(std::size_t draft, Set likely = empty);

  template <class Compute>
  Set remembered(const Question& question, Compute compute);
  template <class Combine>
  Set merge(Set target, Set source, Combine combine);
  Set single(Part part, Set rest);
  Set add_replaced(Set target, Set source, Part taken, Part given);
  Set close_below(Set set, std::span<const Shift> shifts);

  /// A set's number is where its branches start. They rise by part, name only lower numbers, and
  /// end with a branch of zeros.
  std::vector<Branch> branches_ = std::vector<Branch>(unit + 1);
  std::vector<Branch> drafts_;  ///< The branches so far of each set that is being made.
  tsl::robin_set<Set, Hash, Equal> index_{0, Hash{this}, Equal{this}};
  std::vector<Memo> memos_ = std::vector<Memo>(256);  ///< A power of two of them.
  std::uint64_t closures_ = 0;
  std::vector<bool> listed_;
};

}  // namespace poolproof::checker::detail
