// The state of the weak memory model: the stores that are no longer their atomics' latest, and what
// each thread, store and lock knows of those. docs/memory.md derives it from RC11's axioms.
//
// Nothing here is a time or a count. Each piece of knowledge is a set of old stores, so a state
// repeats once the stores that told two executions apart have been forgotten.
//
// Invariant: holders are sorted by id, and old stores by atomic and then in modification order. A
// set that has an old store has the older ones of its atomic too. After tidy(), no holder is empty.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/semantics/footprint.hpp"
#include "engine/semantics/knowledge.hpp"
#include "engine/state/habits.hpp"

namespace poolproof::checker::detail {

/// One bit for each place among the old stores.
using Stores = std::uint64_t;

constexpr Stores store_at(int place) { return Stores{1} << static_cast<unsigned>(place); }

/// The places from `first` up to `end`, which is not one of them.
constexpr Stores stores_between(int first, int end) { return store_at(end) - store_at(first); }

/// All that matters of some seq_cst operations. To read an old store, or to write just after it,
/// puts an operation before the later stores in the one order of seq_cst operations. These are the
/// old stores at which it would so come before one of the operations too.
struct Reach {
  Stores by_access = 0;  ///< If it is seq_cst itself.
  Stores by_fence = 0;   ///< For a seq_cst fence that happens before it. It has all of the first.

  Reach operator|(Reach other) const {
    return {by_access | other.by_access, by_fence | other.by_fence};
  }
  void operator|=(Reach other) { *this = *this | other; }
  bool operator==(const Reach&) const = default;
};

/// A thread, a store, a lock, or what a thread's fence has published or will learn.
struct Holder {
  /// Whose Reach each one is.
  enum Of : std::uint8_t {
    // These pass along happens-before.
    fences,      ///< The seq_cst fences that happen before.
    next_fence,  ///< All that a seq_cst fence here would follow.
    left,        ///< The seq_cst accesses after which their thread turned to something else.
    mixed,       ///< From here, for each mixed atomic: the seq_cst accesses to it.

    own = mixed +
          Habits::most_mixed,  ///< A thread: all that its next access follows. A store: itself.
    accesses_so_far,  ///< A store: the accesses to it and to older ones, and the fences before
                      ///< those.
    fences_so_far,    ///< Of those, the fences.
    fences_to_write,  ///< The same, without the fences that are only before reads of it.
    count
  };

  Offset id;
  Offset atomic;        ///< An old store's. A thread's latest, while `own` differs from `left`.
  std::uint64_t value;  ///< The rest of these are an old store's.
  std::uint8_t size;
  bool sealed;  ///< A modification has read it, so no store can come just after it.
  std::array<std::uint8_t, 6> late_uses;  ///< Only the first counts, and only under `lingers`.

  Stores overtaken;  ///< A newer store, or a read of one, happens before.
  std::array<Reach, count> reach;

  /// Takes in all that passes along happens-before.
  void absorb(const Holder& other) {
    overtaken |= other.overtaken;
    for (int each = 0; each < own; ++each) reach[each] |= other.reach[each];
  }
};

static_assert(sizeof(Holder) == Memory::holder_bytes);

class Views {
 public:
  static constexpr int most_old_stores = 63;

  /// The places of one atomic's old stores. If it has none, `end` is where the first would go.
  struct Places {
    int first;
    int end;
  };

  Views(Memory& memory, Knowledge& knowledge)
      : memory_(memory), world_(memory.world()), knowledge_(knowledge) {}

  /// An empty one if there is none.
  Holder get(Offset id) const;

  /// Adds one if there is none, which moves the others.
  Holder& at(Offset id);

  std::span<Holder> old_stores() const;
  Places places_of(Offset atomic) const;

  /// The sets in `like` have the new store too: it is one place, or none.
  void add_old_store(int place, const Holder& store, Stores like);
  void remove_old_store(int place);

  /// An access has been put before the store that follows `place`. All that follows that store now
  /// follows the access, and the fences before it, too.
  void put_before(int place, Reach access, Reach fences);

  /// Removes the holders that are in these bytes, and the old stores of the atomics there.
  void forget(Bytes bytes);

  void tidy();

 private:
  std::span<Holder> holders() const {
    return {pointer_of<Holder>(word_of(memory_.holders())), world_.holder_count};
  }
  Holder* seek(Offset id) const;
  Holder& insert(Holder* place, const Holder& holder);

  template <class Change>
  void change_each_set(Change change);
  template <class Test>
  void remove_if(Test test);

  Memory& memory_;
  World& world_;
  Knowledge& knowledge_;  ///< It knows an old store by the same id.
};

}  // namespace poolproof::checker::detail
