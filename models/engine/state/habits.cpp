#include "engine/state/habits.hpp"

#include <bit>

namespace poolproof::checker::detail {

void Habits::learn(std::uint32_t more) {
  if ((more & ~traits) != 0) ++lessons_;
  traits |= more;
}

void Habits::learn(Offset atomic, Uses more) {
  Uses& uses = atomics[atomic];
  const Uses before = uses;
  uses.loaders |= more.loaders;
  uses.storers |= more.storers;
  uses.modifiers |= more.modifiers;
  uses.sequential |= more.sequential;
  uses.weaker |= more.weaker;
  if (uses == before) return;
  // Nothing is kept for an atomic that one thread has to itself.
  uses.shared = std::popcount(uses.loaders | uses.storers | uses.modifiers) > 1 ? 1 : 0;
  if (uses.shared == 0) return;
  const bool is_mixed = uses.sequential != 0 && uses.weaker != 0;
  if (is_mixed && uses.mixed == 0 && mixed_count_ < most_mixed) uses.mixed = ++mixed_count_;
  if (latecomers(uses) != 0 || uses.mixed != before.mixed) ++lessons_;
}

// Two processes may each have seen one of an atomic's users.
void Habits::absorb(const Habits& other) {
  learn(other.traits);
  for (const auto& [atomic, uses] : other.atomics) learn(atomic, uses);
}

Habits::Uses Habits::uses_of(Offset atomic) const {
  const auto found = atomics.find(atomic);
  Uses uses = found != atomics.end() ? found->second : Uses();
  if (has(anything)) uses.loaders = ~ThreadSet{0};
  if (has(anything)) uses.weaker = uses.shared = 1;
  return uses;
}

// If every read synchronises with its store, the accesses to an atomic that has only seq_cst ones
// can be run in the order of their stores. A modification can come early only before a plain store.
ThreadSet Habits::latecomers(const Uses& uses) const {
  if (uses.shared == 0 || (uses.weaker == 0 && !has(relaxes))) return 0;
  return uses.loaders | uses.storers | (uses.storers != 0 ? uses.modifiers : 0);
}

}  // namespace poolproof::checker::detail
