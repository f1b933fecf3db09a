#include "engine/reduce/conflicts.hpp"

#include <algorithm>
#include <bit>

namespace poolproof::checker::detail {
namespace {

// A thread that spins on its own must still let the others run.
constexpr int longest_run = 64;

// A thread's number depends on the schedule, so it may meet itself under another.
bool same_thread(const SiteKey& one, const SiteKey& other) {
  if (one.thread == SiteKey::nameless || other.thread == SiteKey::nameless) return false;
  return one.thread == other.thread || one.birth == other.birth;
}

bool kept_apart(const SiteKey& one, const SiteKey& other) {
  const auto excludes = [](const SiteKey& site, int thread) {
    return thread == SiteKey::nameless ? site.apart == SiteKey::all_others
                                       : thread < max_threads && includes(site.apart, thread);
  };
  return excludes(one, other.thread) || excludes(other, one.thread);
}

/// The trait that a step gets from its use of an object and another thread's, or null.
bool Conflicts::Traits::* trait_of(Use own, Use other) {
  if (own == Use::hold && other == Use::hold) return &Conflicts::Traits::contends;
  using enum Use;
  if (own == count_up && other == count_down) return &Conflicts::Traits::lags;
  if (other == destroy) return &Conflicts::Traits::waits;
  const auto is = [&](Use one, Use two) { return own == one && other == two; };
  const bool commutes = own == other ? own != write && own != notify
                                     : is(count_down, count_up) || is(doze, notify) ||
                                           is(doze, read) || is(read, doze);
  return commutes ? nullptr : &Conflicts::Traits::races;
}

}  // namespace

Conflicts::Conflicts() : index_(256) { add_site({.thread = max_threads, .birth = ~0U}); }

void Conflicts::begin_pass(Merging merging) {
  merging_ = merging;
  stale_ = false;
  everything_.relied_on = false;
  for (auto& [place, traits] : places_) traits.relied_on = false;
}

Conflicts::Site*& Conflicts::slot_for(const SiteKey& key) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : std::bit_cast<SiteKey::Words>(key)) {
    hash = (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15U;
  }
  for (std::size_t place = hash >> 40U;; ++place) {
    Site*& slot = index_[place & (index_.size() - 1)];
    if (slot == nullptr || slot->key == key) return slot;
  }
}

Conflicts::Site& Conflicts::site(const SiteKey& key) {
  Site* const found = slot_for(key);
  return found != nullptr ? *found : add_site(key);
}

Conflicts::Site& Conflicts::add_site(const SiteKey& key) {
  if (4 * sites_.size() >= index_.size()) {
    index_.assign(2 * index_.size(), nullptr);
    for (Site& each : sites_) slot_for(each.key) = &each;
  }
  sites_.push_back({.key = key, .traits = &places_[{key.where, key.depth, key.action}]});
  slot_for(key) = &sites_.back();
  return sites_.back();
}

void Conflicts::raise(Traits& traits, bool Traits::* trait) {
  if (trait == nullptr || traits.*trait) return;
  traits.*trait = true;
  stale_ = stale_ || traits.relied_on;
}

void Conflicts::conflict_with_all(Site& site) {
  raise(*site.traits, &Traits::races);
  raise(*site.traits, &Traits::contends);
  site.uses.add(pseudo::observers, Use::write);
}

// A nameless thread's step may meet the same step of another, so it is compared with itself too.
void Conflicts::record_new(Site& site, Access access) {
  const auto [object, use, at_home] = access;
  site.accesses.push_back(access);
  site.uses.add(object, use);
  site.counts_down = site.counts_down || use == Use::count_down;
  std::vector<User>& users = users_[object];
  users.push_back({&site, access});
  for (const User& other : users) {
    if (same_thread(site.key, other.site->key) || (at_home && other.access.at_home)) continue;
    if (share_a_lock(site.key.held, other.site->key.held)) continue;
    // Not for pseudo-objects: it is by contending with an exit that a join keeps threads apart.
    if (object > pseudo::last && kept_apart(site.key, other.site->key)) continue;
    raise(*site.traits, trait_of(use, other.access.use));
    raise(*other.site->traits, trait_of(other.access.use, use));
  }
}

void Conflicts::use(Access access) {
  if (current_ == nullptr) return;
  record(*current_, access);
  uses_.add(access.object, access.use);
}

void Conflicts::observe() {
  if (current_ == nullptr) return;
  raise(*current_->traits, &Traits::lags);
  stage_ = Stage::committed;
  uses_.add(pseudo::observers, Use::write);
}

void Conflicts::depend_on_everything() {
  if (current_ != nullptr) raise(everything_, &Traits::races);
}

void Conflicts::begin(Site& site) {
  current_ = &site;
  uses_.add(site.uses);
  stage_ = Stage::fresh;
  length_ = 1;
}

// Lipton's rule: a lock can be put off, and an unlock, a spawn or a count_down brought forward,
// past any other thread's step. A second lock ends the run, or the states in which it blocks would
// be lost.
bool Conflicts::fits_transaction(const Site& next) {
  if (next.traits->waits) return false;
  const Mover last = current_->key.mover;
  if (current_->traits->races || current_->counts_down || last == Mover::left) {
    stage_ = Stage::committed;
  } else if (current_->traits->contends && last != Mover::both && stage_ != Stage::committed) {
    stage_ = last == Mover::right ? Stage::locked : Stage::committed;
  }
  if (next.key.mover == Mover::right && next.traits->contends) return stage_ == Stage::fresh;
  return !next.traits->holds_back() || stage_ != Stage::committed;
}

bool Conflicts::extend(Site& next) {
  if (current_ == nullptr || everything_.races || length_ == longest_run) return false;
  POOLPROOF_INVARIANT(next.key.thread == current_->key.thread ||
                      current_->key.thread == SiteKey::nameless);
  if (merging_ == Merging::transactions) {
    if (!fits_transaction(next)) return false;
    current_->traits->relied_on = true;
  } else if (next.traits->holds_back() ||
             (next.traits->contends && next.key.mover != Mover::both)) {
    return false;
  }
  next.traits->relied_on = true;
  everything_.relied_on = true;
  current_ = &next;
  uses_.add(next.uses);
  ++length_;
  return true;
}

Conflicts::Lessons Conflicts::lessons() const {
  Lessons all{.everything = everything_, .stale = stale_};
  for (const Site& each : sites_) all.sites.push_back({each.key, *each.traits, each.accesses});
  return all;
}

// Two processes may each have seen one side of a conflict, or one may have relied on what the other
// knew to be false.
void Conflicts::absorb(const Lessons& lessons) {
  absorb(everything_, lessons.everything);
  for (const Lesson& lesson : lessons.sites) {
    Site& own = site(lesson.key);
    absorb(*own.traits, lesson.traits);
    for (const Access& access : lesson.accesses) record(own, access);
  }
  if (lessons.stale) stale_ = true;
}

void Conflicts::absorb(Traits& traits, Traits learned) {
  if (learned.contends) raise(traits, &Traits::contends);
  if (learned.races) raise(traits, &Traits::races);
  if (learned.lags) raise(traits, &Traits::lags);
  if (learned.waits) raise(traits, &Traits::waits);
  if (!learned.relied_on) return;
  traits.relied_on = true;
  stale_ = stale_ || traits.contends != learned.contends || traits.races != learned.races ||
           traits.lags != learned.lags || traits.waits != learned.waits;
}

}  // namespace poolproof::checker::detail
