#include "axioms.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace poolproof::checker::test {
namespace {

using Kind = Access::Kind;
using Set = std::uint32_t;

/// For each event, those that it is related to.
struct Relation {
  std::array<Set, 32> to{};

  Relation operator|(Relation other) const {
    for (std::size_t i = 0; i < to.size(); ++i) other.to[i] |= to[i];
    return other;
  }
  Relation operator&(Relation other) const {
    for (std::size_t i = 0; i < to.size(); ++i) other.to[i] &= to[i];
    return other;
  }
  Relation operator-(Relation other) const {
    for (std::size_t i = 0; i < to.size(); ++i) other.to[i] = to[i] & ~other.to[i];
    return other;
  }
  /// Composition.
  Relation operator*(const Relation& other) const {
    Relation result;
    for (std::size_t i = 0; i < to.size(); ++i) {
      for (Set rest = to[i]; rest != 0; rest &= rest - 1)
        result.to[i] |= other.to[std::countr_zero(rest)];
    }
    return result;
  }
  bool operator==(const Relation&) const = default;
};

Relation identity(Set events = ~Set{0}) {
  Relation result;
  for (std::size_t i = 0; i < result.to.size(); ++i) result.to[i] = events & (1U << i);
  return result;
}

Relation closure(Relation relation) {
  for (Relation before; relation != before;) {
    before = relation;
    relation = relation | relation * relation;
  }
  return relation;
}

bool irreflexive(const Relation& relation) { return (relation & identity()) == Relation(); }

/// A modification is two events, a read and then a write. The first values are no events: every
/// relation leads out of them and none into them, so they are on no cycle.
class Enumerator {
 public:
  Enumerator(const Threads& threads, Set failing, std::set<std::string>& outcomes)
      : outcomes_(outcomes) {
    for (const std::vector<Access>& thread : threads) {
      const std::size_t first = events_.size();
      for (const Access& access : thread) {
        const bool compares = access.kind == Kind::compare || access.kind == Kind::weak_compare;
        add(access, compares && (failing & 1U) != 0);
        if (compares) failing >>= 1U;
      }
      for (std::size_t i = first; i < events_.size(); ++i)
        sb_.to[i] = (1U << events_.size()) - (2U << i);
    }
  }

  void order_stores(int location = 0) {
    if (location == most_locations) return choose_sources(0);
    std::vector<int>& stores = stores_[location];
    do {
      // Only to save time: coherence would rule the others out.
      bool follows_sb = true;
      for (std::size_t i = 1; i < stores.size(); ++i) {
        if ((sb_.to[stores[i]] >> stores[i - 1] & 1U) != 0) follows_sb = false;
      }
      if (follows_sb) order_stores(location + 1);
    } while (std::ranges::next_permutation(stores).found);
  }

 private:
  struct Event {
    const Access* access;
    bool fails;
    int seen = 0;  ///< A read: how many of its location's stores lead up to the one that it reads.
  };

  void add_event(const Access& access, bool fails, Set& kind) {
    const int event = static_cast<int>(events_.size());
    const std::memory_order order = fails ? access.failure : access.order;
    kind |= 1U << event;
    if (order == std::memory_order_seq_cst) sequential_ |= 1U << event;
    if (order != std::memory_order_relaxed && order != std::memory_order_release)
      acquiring_ |= 1U << event;
    if (order != std::memory_order_relaxed && order != std::memory_order_acquire)
      releasing_ |= 1U << event;
    events_.push_back({&access, fails});
    for (int other = 0; other <= event && access.kind != Kind::fence; ++other) {
      const Access& its = *events_[other].access;
      if (its.kind == Kind::fence || its.location != access.location) continue;
      same_location_.to[event] |= 1U << other;
      same_location_.to[other] |= 1U << event;
    }
  }

  void add(const Access& access, bool fails) {
    if (access.kind == Kind::fence) return add_event(access, false, fences_);
    if (access.kind != Kind::store) add_event(access, fails, reads_);
    if (access.kind == Kind::load || fails) return;
    if (access.kind != Kind::store) rmw_.to[events_.size() - 1] = 1U << events_.size();
    stores_[access.location].push_back(static_cast<int>(events_.size()));
    add_event(access, false, writes_);
  }

  // Atomicity: a modification reads the store just before its own.
  void choose_sources(std::size_t index) {
    if (index == events_.size()) return judge();
    if ((reads_ >> index & 1U) == 0) return choose_sources(index + 1);
    Event& read = events_[index];
    const std::vector<int>& stores = stores_[read.access->location];
    for (read.seen = 0; read.seen <= std::ssize(stores); ++read.seen) {
      const bool is_own_next =
          read.seen < std::ssize(stores) && stores[read.seen] == int(index) + 1;
      if (rmw_.to[index] == 0 || is_own_next) choose_sources(index + 1);
    }
  }

  int value_after(int location, int count) const {
    int value = 0;
    for (int i = 0; i < count; ++i) {
      const Access& store = *events_[stores_[location][i]].access;
      value = store.kind == Kind::add ? value + store.value : store.value;
    }
    return value;
  }

  void judge() {
    std::string outcome;
    for (Set rest = reads_; rest != 0; rest &= rest - 1) {
      const auto& [access, fails, seen] = events_[std::countr_zero(rest)];
      const int value = value_after(access->location, seen);
      const bool is_equal = value == access->expected;
      if (access->kind == Kind::compare && is_equal == fails) return;
      if (access->kind == Kind::weak_compare && !is_equal && !fails) return;
      outcome += std::to_string(value) + (fails ? "! " : " ");
    }
    outcome += '|';
    for (int location = 0; location < most_locations; ++location) {
      outcome += ' ' + std::to_string(value_after(location, int(stores_[location].size())));
    }
    if (!outcomes_.contains(outcome) && is_consistent()) outcomes_.insert(outcome);
  }

  bool is_consistent() const {
    Relation mo;
    Relation rf;
    Relation rb;
    for (const std::vector<int>& stores : stores_) {
      for (std::size_t i = 0; i < stores.size(); ++i) {
        for (std::size_t later = i + 1; later < stores.size(); ++later)
          mo.to[stores[i]] |= 1U << stores[later];
      }
    }
    for (Set rest = reads_; rest != 0; rest &= rest - 1) {
      const int read = std::countr_zero(rest);
      const std::vector<int>& stores = stores_[events_[read].access->location];
      const std::size_t seen = events_[read].seen;
      if (seen > 0) rf.to[stores[seen - 1]] |= 1U << read;
      for (std::size_t later = seen; later < stores.size(); ++later)
        rb.to[read] |= 1U << stores[later];
    }
    if (!irreflexive(closure(sb_ | rf))) return false;

    const Relation maybe = identity();
    const Relation fence = identity(fences_);
    const Relation rs = identity(writes_) * (maybe | closure(rf * rmw_));
    const Relation sw = identity(releasing_) * (maybe | fence * sb_) * rs * rf *
                        (maybe | sb_ * fence) * identity(acquiring_);
    const Relation hb = closure(sb_ | sw);
    const Relation eco = closure(rf | mo | rb);
    if (!irreflexive(hb * (maybe | eco))) return false;

    const Relation elsewhere = sb_ - same_location_;
    const Relation scb = sb_ | elsewhere * hb * elsewhere | (hb & same_location_) | mo | rb;
    const Relation any = identity(sequential_);
    const Relation full_fence = identity(sequential_ & fences_);
    const Relation base = (any | full_fence * hb) * scb * (any | hb * full_fence);
    return irreflexive(closure(base | full_fence * (hb | hb * eco * hb) * full_fence));
  }

  std::set<std::string>& outcomes_;
  std::vector<Event> events_;
  std::array<std::vector<int>, most_locations> stores_;  ///< Each in modification order.
  Set reads_ = 0;
  Set writes_ = 0;
  Set fences_ = 0;
  Set sequential_ = 0;
  Set acquiring_ = 0;
  Set releasing_ = 0;
  Relation sb_;
  Relation rmw_;
  Relation same_location_;
};

}  // namespace

std::set<std::string> outcomes_by_axioms(const Threads& threads) {
  unsigned compares = 0;
  for (const std::vector<Access>& thread : threads) {
    compares += std::ranges::count_if(thread, [](const Access& each) {
      return each.kind == Kind::compare || each.kind == Kind::weak_compare;
    });
  }
  std::set<std::string> outcomes;
  for (Set failing = 0; failing < 1U << compares; ++failing) {
    Enumerator(threads, failing, outcomes).order_stores();
  }
  return outcomes;
}

}  // namespace poolproof::checker::test
