// Which old stores Rc11 keeps. Without this no state would repeat.
//
// Invariant: a store is forgotten only if no thread can use it, or else the findings say so. Those
// that go are an atomic's oldest, or are not counted by any Move::pick, so a replay may keep more.
#include <algorithm>
#include <bit>

#include "engine/semantics/rc11.hpp"

namespace poolproof::checker::detail {

void Rc11::arrive(const Request& request, int thread) {
  learn_habits(request, thread);
  if (world_.holder_count == 0) return;
  views_.tidy();
  forget_needless_stores();
}

void Rc11::learn_habits(const Request& request, int thread) {
  const Action action = request.action;
  const bool is_fence = action == Action::fence && (request.flags & weaker_order) == 0;
  if (is_fence || action == Action::futex_wait) habits_.learn(Habits::fences);
  if (action > Action::compare || !has_order(request.flags)) return;
  if (native_ != nullptr && lies_in(native_->always_latest, request.cell)) return;

  int needed = action == Action::store ? 0 : acquires;
  if (action != Action::load) needed |= releases;
  if (action == Action::compare) needed |= acquires_on_failure;
  if ((needed & ~request.flags) != 0) habits_.learn(Habits::relaxes);

  if (request.size == opaque_size) return;
  Habits::Uses uses;
  if (action == Action::compare || action == Action::load) uses.loaders = only(thread);
  if (action == Action::store) uses.storers = only(thread);
  if (action == Action::modify) uses.modifiers = only(thread);
  uses.sequential = (order_on_success(request.flags) & weaker_order) == 0 ? 1 : 0;
  uses.weaker = (request.flags & weaker_order) != 0 ? 1 : 0;
  habits_.learn(memory_.offset_of(request.cell), uses);
}

// A thread that is about to join another will know all that the other knows now.
Stores Rc11::out_of_reach(int thread, const Habits::Uses& uses) const {
  if (world_.request_of(thread).action == Action::exit) return ~Stores{0};
  Stores found = 0;
  for (ThreadSet met = 0; !includes(met, thread);) {
    met |= only(thread);
    const Holder self = views_.get(pseudo::end_of(thread));
    found |= self.overtaken;
    if (uses.weaker == 0) found |= self.reach[Holder::own].by_access;
    const Request& request = world_.request_of(thread);
    if (request.action == Action::join) thread = static_cast<int>(request.first);
  }
  return found;
}

// A thread that has yet to start will know no less than some thread knows now.
Stores Rc11::needless(Views::Places places) const {
  const std::span<Holder> stores = views_.old_stores();
  const Habits::Uses uses = habits_.uses_of(stores[places.first].atomic);
  const ThreadSet late = habits_.latecomers(uses);
  const bool all_have_started = std::bit_width(late) <= world_.thread_count;
  Stores found = stores_between(places.first, places.end);
  for (const int thread :
       ThreadsIn{world_.unfinished & (all_have_started ? late : ~ThreadSet{0})}) {
    found &= out_of_reach(thread, uses);
  }
  for (int place = places.first; place < places.end && uses.loaders == 0; ++place) {
    if (stores[place].sealed) found |= store_at(place);
  }
  return found;
}

void Rc11::forget_needless_stores() {
  Stores going = 0;
  Views::Places longest{0, 0};
  const std::span<Holder> stores = views_.old_stores();
  for (int first = 0; first < std::ssize(stores);) {
    const Views::Places places = views_.places_of(stores[first].atomic);
    going |= needless(places);
    if (places.end - places.first > longest.end - longest.first) longest = places;
    first = places.end;
  }
  // A step adds one store at most.
  const bool are_too_many = longest.end - longest.first > most_old_stores &&
                            (going & stores_between(longest.first, longest.end)) == 0;
  if (are_too_many || (going == 0 && stores.size() == Views::most_old_stores)) {
    going |= store_at(longest.first);
    findings_.forgot_stores = true;
  }
  if (going == 0) return;
  for (int place = static_cast<int>(stores.size()); place-- > 0;) {
    if ((going & store_at(place)) != 0) views_.remove_old_store(place);
  }
  views_.tidy();
}

// RC11 has no accesses that overlap in part, so after one of those only the latest bytes are seen.
void Rc11::forget_overlapping(Offset atomic, Offset size) {
  for (int place = static_cast<int>(views_.old_stores().size()); place-- > 0;) {
    const Holder& store = views_.old_stores()[place];
    const bool is_same = store.atomic == atomic && store.size == size;
    if (is_same || !overlap({store.atomic, store.atomic + store.size}, {atomic, atomic + size}))
      continue;
    views_.remove_old_store(place);
    findings_.forgot_stores = true;
  }
}

}  // namespace poolproof::checker::detail
