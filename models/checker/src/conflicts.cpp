#include "conflicts.hpp"

#include <algorithm>
#include <bit>

namespace poolproof::checker::detail {
namespace {

// A thread that spins on its own must still let the others run.
constexpr int longest_run = 64;

bool share_a_lock(const Held& one, const Held& other) {
  return std::ranges::any_of(one, [&](Offset mutex) {
    return mutex != 0 && std::ranges::find(other, mutex) != other.end();
  });
}

bool may_block(Action action) {
  return action == Action::lock || action == Action::wake || action == Action::pause;
}

}  // namespace

Conflicts::Conflicts() : index_(256) { add_site({.thread = max_threads}); }

void Conflicts::begin_pass(Merging merging) {
  merging_ = merging;
  stale_ = everything_.relied_on = false;
  for (Site& each : sites_) each.own.relied_on = each.origin->relied_on = false;
}

Conflicts::Site*& Conflicts::slot_for(const SiteKey& key) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 4>>(key)) {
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
  sites_.push_back({.key = key, .origin = &origins_[{key.where, key.depth, key.action}]});
  return *(slot_for(key) = &sites_.back());
}

void Conflicts::raise(Traits& traits, bool Traits::* trait) {
  if (traits.*trait) return;
  traits.*trait = true;
  stale_ = stale_ || traits.relied_on;
}

void Conflicts::record(Site& site, Offset object, Use use) {
  if (std::ranges::find(site.uses, std::pair(object, use)) == site.uses.end()) {
    record_new(site, object, use);
  }
}

void Conflicts::record_new(Site& site, Offset object, Use use) {
  site.uses.emplace_back(object, use);
  std::vector<User>& users = users_[object];
  for (const User& other : users) {
    if (other.site->key.thread == site.key.thread) continue;
    if (use == Use::read && other.use == Use::read) continue;
    if (share_a_lock(site.key.held, other.site->key.held)) continue;
    const bool both_hold = use == Use::hold && other.use == Use::hold;
    raise(site.own, both_hold ? &Traits::contends : &Traits::races);
    raise(other.site->own, both_hold ? &Traits::contends : &Traits::races);
  }
  users.push_back({&site, use});
}

void Conflicts::use(Offset object, Use use) {
  if (current_ != nullptr) record(*current_, object, use);
}

void Conflicts::observe() {
  if (current_ != nullptr) raise(*current_->origin, &Traits::races);
}

void Conflicts::depend_on_everything() {
  if (current_ != nullptr) raise(everything_, &Traits::races);
}

void Conflicts::begin(Site& site) {
  current_ = &site;
  stage_ = Stage::fresh;
  length_ = 1;
}

// Lipton's rule: a lock can be put off, and an unlock or a spawn brought forward, past any other
// thread's step. A second lock ends the run, or the states in which it blocks would be lost.
bool Conflicts::fits_transaction(const Site& next) {
  const Action last = current_->key.action;
  if (races(*current_) || last == Action::spawn) {
    stage_ = Stage::committed;
  } else if (current_->own.contends && last != Action::join) {
    stage_ = may_block(last) ? Stage::locked : Stage::committed;
  }
  if (may_block(next.key.action) && next.own.contends) return stage_ == Stage::fresh;
  return !races(next) || stage_ != Stage::committed;
}

bool Conflicts::extend(Site& next) {
  if (current_ == nullptr || everything_.races || length_ == longest_run) return false;
  if (merging_ == Merging::transactions) {
    if (!fits_transaction(next)) return false;
    rely_on(*current_);
  } else if (races(next) || (next.own.contends && next.key.action != Action::join)) {
    return false;
  }
  rely_on(next);
  everything_.relied_on = true;
  current_ = &next;
  ++length_;
  return true;
}

}  // namespace poolproof::checker::detail
