// The rules of RC11. The comments name the relations of its paper: sb is program order, hb is
// happens-before, mo the order of an atomic's stores, and rb leads from a read to each later store.
#include "engine/semantics/rc11.hpp"

#include <utility>

namespace poolproof::checker::detail {
namespace {

using enum Holder::Of;

bool is_sequential(Flags order) { return (order & weaker_order) == 0; }

/// Two seq_cst accesses are ordered through hb only if it leaves the first, and comes to the
/// second, by sb to or from another location. So that is when each side learns of the other.
void turn_to(Holder& thread, Offset location) {
  if (std::exchange(thread.atomic, location) == location && location != 0) return;
  thread.reach[own] |= thread.reach[left];
  thread.reach[left] = thread.reach[own];
}

Reach both(Stores stores) { return {stores, stores}; }

}  // namespace

Rc11::Rc11(Memory& memory, Findings& findings, const Native* native)
    : memory_(memory), world_(memory.world()), findings_(findings), native_(native) {}

Holder Rc11::holder_at(int thread, Offset atomic) const {
  Holder self = views_.get(pseudo::end_of(thread));
  turn_to(self, atomic);
  return self;
}

/// Null unless it is a mixed atomic. On any other, mo, rb and the reading of a store imply hb.
Reach* Rc11::mixed_reach(Holder& holder, Offset atomic) const {
  const int number = habits_.uses_of(atomic).mixed;
  return number != 0 ? &holder.reach[mixed + number - 1] : nullptr;
}

// Coherence, and then that no cycle would close among the seq_cst operations. What a read would
// acquire happens before its store, so no newer store can come before that.
bool Rc11::allows(Holder self, int place, Flags order, Touch touch) const {
  const Holder& store = views_.old_stores()[place];
  if (((self.overtaken | self.reach[fences].by_fence) & store_at(place)) != 0) return false;
  if (!is_sequential(order)) return true;
  Reach before = self.reach[own] | store.reach[writes(touch) ? accesses_so_far : own];
  if (const Reach* const same_atomic = mixed_reach(self, store.atomic)) before |= *same_atomic;
  return (before.by_access & store_at(place)) == 0;
}

Rc11::LateUses Rc11::late_uses(int thread) const {
  const Request& request = world_.request_of(thread);
  const Action action = request.action;
  if (action > Action::compare || world_.holder_count == 0 || !has_order(request.flags)) return {};
  if (has_learned() || request.size == opaque_size) return {};
  const Offset atomic = memory_.offset_of(request.cell);
  const auto [first, end] = views_.places_of(atomic);
  if (first == end || views_.old_stores()[first].size != request.size) return {};

  const Holder self = holder_at(thread, atomic);
  const bool may_only_read = action == Action::load || action == Action::compare;
  const Flags reading = order_on_failure(request.flags);
  LateUses found;
  for (int place = end - 1, way = 0; place >= first; --place) {
    const Holder& store = views_.old_stores()[place];
    if (!may_only_read && store.sealed) continue;
    const std::uint64_t bit = store_at(++way);
    const bool reads = may_only_read && (action == Action::load || store.value != request.second);
    const bool can_read = may_only_read && allows(self, place, reading, Touch::read);
    const bool can =
        reads ? can_read
              : !store.sealed && allows(self, place, order_on_success(request.flags), Touch::write);
    const bool can_fail = !reads && can_read && (request.flags & may_fail) != 0;
    if (store.late_uses[0] == most_late_uses) {
      if (can || can_fail) findings_.rationed_stores = true;
      continue;
    }
    if (can) found.plain |= bit;
    if (can_fail) found.spurious |= bit;
  }
  return found;
}

Rc11::Source Rc11::source_of(const Request& request, int way, std::uint64_t latest) {
  const Offset atomic = memory_.offset_of(request.cell);
  const auto size =
      static_cast<Offset>(request.size == opaque_size ? request.second : request.size);
  if (size != 0) forget_overlapping(atomic, size);
  const Views::Places places = views_.places_of(atomic);
  if (way == 0) return {atomic, places, places.end, latest};
  const bool counts_all = request.action == Action::load || request.action == Action::compare;
  int place = places.end;
  while (way > 0) {
    --place;
    POOLPROOF_INVARIANT(place >= places.first);
    if (counts_all || !views_.old_stores()[place].sealed) --way;
  }
  Holder& store = views_.old_stores()[place];
  if (habits_.has(Habits::lingers) && store.late_uses[0] < most_late_uses) ++store.late_uses[0];
  return {atomic, places, place, store.value};
}

/// What a read and a write have in common. `label` is empty unless the access is seq_cst.
void Rc11::note_access(int thread, const Source& source, Reach label) {
  Holder& self = holder_of(thread);
  self.overtaken |= stores_between(source.places.first, source.place);
  self.reach[own] |= label;
  if (Reach* const same_atomic = mixed_reach(self, source.atomic)) *same_atomic |= label;
  if (habits_.has(Habits::fences)) self.reach[next_fence] |= label;
  const Reach before = self.reach[fences];
  Holder& store = views_.at(source.id());
  store.reach[accesses_so_far] |= label | before;
  store.reach[fences_so_far] |= before;
  if (source.is_old()) views_.put_before(source.place, label, before);
}

void Rc11::read(int thread, const Source& source, Flags order) {
  const Holder store = views_.get(source.id());
  const bool acquiring = (order & acquires) != 0;
  if (acquiring) knowledge_.acquire(thread, store.id);
  if (!acquiring && has_fences(native_)) relay(store.id, pseudo::seen_by(thread));

  Holder& self = holder_of(thread);
  turn_to(self, source.atomic);
  if (acquiring) self.absorb(store);
  if (habits_.has(Habits::fences)) self.reach[next_fence] |= store.reach[fences_to_write];
  Reach label = self.reach[own] | self.reach[fences] | store.reach[own];
  if (const Reach* const same_atomic = mixed_reach(self, source.atomic)) label |= *same_atomic;
  note_access(thread, source, is_sequential(order) ? label : Reach());
}

void Rc11::write(int thread, const Source& source, const Request& request, std::uint64_t value) {
  const Flags order = order_on_success(request.flags);
  const bool modifies = request.action != Action::store;

  // The latest store becomes an old one, or else the new store is an old one from the start.
  Holder old = source.is_old() ? Holder() : views_.get(source.atomic);
  old.atomic = source.atomic;
  old.value = source.is_old() ? value : source.value;
  old.size = request.size;
  // A loop of late writes would otherwise find a fresh store at each turn.
  if (source.is_old()) old.late_uses = views_.old_stores()[source.place].late_uses;
  const int place = source.is_old() ? source.place + 1 : source.place;
  views_.add_old_store(place, old, source.is_old() ? store_at(source.place) : 0);
  views_.old_stores()[source.place].sealed = modifies;
  const Source made{source.atomic, {source.places.first, source.places.end + 1}, source.place + 1};
  const Offset earlier_id = pseudo::old_store(source.place);
  if (!source.is_old()) knowledge_.relay(source.atomic, earlier_id);

  // A store ends the release sequence, and a modification continues it.
  const Holder earlier = views_.get(earlier_id);
  Holder& store = views_.at(made.id());
  store.overtaken = 0;
  store.reach = {};
  if (!modifies) knowledge_.forget_object(made.id());
  if (modifies) store.absorb(earlier);
  if (modifies && made.is_old()) knowledge_.relay(earlier_id, made.id());

  const Stores older = stores_between(made.places.first, made.place);
  const Reach in_mo_or_rb = earlier.reach[accesses_so_far] | both(older);
  store.reach[accesses_so_far] = in_mo_or_rb;
  store.reach[fences_so_far] = earlier.reach[fences_so_far] | Reach{0, older};

  Holder& self = holder_of(thread);
  turn_to(self, source.atomic);
  if (habits_.has(Habits::fences)) self.reach[next_fence] |= in_mo_or_rb;
  const Reach label =
      is_sequential(order) ? self.reach[own] | self.reach[fences] | in_mo_or_rb : Reach();
  note_access(thread, made, label);

  const bool releasing = (order & releases) != 0;
  const Holder giver = views_.get(releasing ? pseudo::end_of(thread) : pseudo::fenced_by(thread));
  Holder& finished = views_.at(made.id());
  finished.absorb(giver);
  finished.reach[own] = label;
  finished.reach[fences_to_write] = finished.reach[fences_so_far];
  if (releasing) {
    knowledge_.release(thread, made.id());
  } else {
    knowledge_.relay(giver.id, made.id());
  }
}

// Nothing follows a new fence, so it closes no cycle.
void Rc11::pass_fence(int thread, Flags order) {
  Holder& self = holder_of(thread);
  turn_to(self, 0);
  if (is_sequential(order)) self.reach[fences] |= self.reach[next_fence];
}

// It is a relaxed access that happens to find the latest store.
void Rc11::use_latest(int thread, const void* object, Touch touch) {
  if (!habits_.has(Habits::fences) || world_.holder_count == 0) return;
  const Offset atomic = memory_.offset_of(object);
  const Reach earlier = views_.get(atomic).reach[writes(touch) ? fences_so_far : fences_to_write];
  holder_of(thread).reach[next_fence] |= earlier;
  const Views::Places places = views_.places_of(atomic);
  note_access(thread, {atomic, places, places.end}, {});
  Holder& latest = views_.at(atomic);
  if (writes(touch)) latest.reach[fences_to_write] = latest.reach[fences_so_far];
}

void Rc11::acquire(int thread, Offset object) {
  knowledge_.acquire(thread, object);
  if (world_.holder_count == 0) return;
  const Holder giver = views_.get(object);
  Holder& self = holder_of(thread);
  self.absorb(giver);
  turn_to(self, 0);
}

void Rc11::release(int thread, Offset object) {
  knowledge_.release(thread, object);
  if (world_.holder_count == 0) return;
  Holder& self = holder_of(thread);
  turn_to(self, 0);
  const Holder giver = self;
  views_.at(object).absorb(giver);
}

void Rc11::relay(Offset from, Offset to) {
  knowledge_.relay(from, to);
  if (world_.holder_count == 0) return;
  const Holder giver = views_.get(from);
  views_.at(to).absorb(giver);
}

void Rc11::order(int from, int to) {
  knowledge_.order(from, to);
  if (world_.holder_count == 0) return;
  const Holder giver = holder_at(from, 0);
  Holder& self = holder_of(to);
  self.absorb(giver);
  turn_to(self, 0);
}

void Rc11::forget_object(Offset object) {
  knowledge_.forget_object(object);
  views_.forget({object, object + 1});
}

void Rc11::forget_bytes(Bytes bytes) {
  knowledge_.forget_bytes(bytes);
  views_.forget(bytes);
}

}  // namespace poolproof::checker::detail
