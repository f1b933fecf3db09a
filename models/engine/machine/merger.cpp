#include "engine/machine/merger.hpp"

#include <bit>

namespace poolproof::checker::detail {
namespace {

SiteKey site_key(const Footprint& footprint) {
  const Memory& memory = footprint.memory;
  const ThreadRecord& record = memory.world().threads[footprint.thread];
  const Request& request = record.request;
  SiteKey key{.where = std::bit_cast<std::uint64_t>(request.where),
              .held = record.held,
              .apart = record.joined | footprint.follows,
              .object = request.cell != nullptr ? memory.offset_of(request.cell) : 0,
              .depth = static_cast<std::uint16_t>(request.depth),
              .action = request.action,
              .thread = static_cast<std::uint8_t>(footprint.thread),
              .birth = record.birth,
              .mover = meaning_of(request).mover};
  // A native program has no source locations. Its steps are told apart by object and depth.
  if (key.where == 0 && memory.layout().locals_bytes != 0) key.where = key.object;
  if (footprint.gives_up != 0) drop(key.held, footprint.gives_up);
  // Once a thread has joined all the others, any that starts later will descend from it.
  if ((key.apart | only(footprint.thread)) == memory.world().started()) {
    key.apart = SiteKey::all_others;
  }
  return key;
}

}  // namespace

// An object that has no role has been destroyed, so the program is at fault, and speed is no
// matter.
Conflicts::Access Merger::access(int thread, Offset object, Use use) {
  if (!roles_) return {object, use};
  const std::optional<Conflicts::Access> by_role = roles_->of_access(thread, object, use);
  if (!by_role) findings_.needs_names = true;
  return by_role.value_or(Conflicts::Access{object, use});
}

// Every step comes through here.
Merger::Site& Merger::site_of(int thread) {
  const Request& request = memory_.world().request_of(thread);
  Footprint footprint(memory_, thread);
  meaning_of(request).footprint(request, footprint);
  SiteKey key = site_key(footprint);
  if (roles_) roles_->blur(key);
  Site& site = conflicts_->site_after(last_sites_[thread], key);
  last_sites_[thread] = &site;
  if (footprint.depends_on_all) conflicts_->conflict_with_all(site);
  for (const auto& [object, use, when] : footprint.entries()) {
    const bool counting = use == Use::count_up || use == Use::count_down;
    Site& user = when == Footprint::When::performed ? site : time_out_site(site);
    conflicts_->record(user,
                       access(thread, object, counting && !counts_commute_ ? Use::write : use));
  }
  return site;
}

// A time-out is one kind of step, whether it finds its thread asleep or already woken.
Merger::Site& Merger::time_out_site(Site& of_wait) {
  SiteKey key = of_wait.key;
  key.action = Action::time_out;
  key.mover = Mover::plain;
  return conflicts_->site_after(&of_wait, key);
}

void Merger::begin(Move move) {
  if (conflicts_ == nullptr) return;
  Site& site = site_of(move.thread);
  conflicts_->uses() = {};
  if (meaning_of(memory_.world().request_of(move.thread)).directs) note_everything();
  conflicts_->begin(move.kind == MoveKind::time_out ? time_out_site(site) : site);
}

void Merger::note_destruction(int thread, Offset object) {
  Site* const site = conflicts_->current();
  if (site == nullptr) return;
  conflicts_->use(access(thread, object, Use::write));
  const Cell* const cell = pointer_of<Cell>(word_of(memory_.address_of(object)));
  destructions_.push_back({cell, site, access(thread, object, Use::destroy)});
}

// A thread that was about to use an object mostly shows that fault later too, by using it. It does
// not if it has no next move, or if a new object is in its place. Then its arrival must come first.
void Merger::review_destructions(bool ended) {
  for (const auto& [cell, site, access] : destructions_) {
    if (!ended && cell->tag != Cell::alive) continue;
    conflicts_->record(*site, access);
    note_everything();
  }
  destructions_.clear();
}

// Merging hides the states between steps, and a step that looks at other threads could see those.
// At rest there are none to see, since no thread stops inside a merged run.
void Merger::inspect_threads() {
  note_everything();
  if (conflicts_ == nullptr || alone_ || memory_.world().thread_count == 1) return;
  conflicts_->depend_on_everything();
}

void Merger::await(int thread, Offset object) {
  if (conflicts_ == nullptr || memory_.world().phase != Phase::explored) return;
  conflicts_->record_awaited(access(thread, object, Use::read));
}

}  // namespace poolproof::checker::detail
