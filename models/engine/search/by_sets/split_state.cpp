#include "engine/search/by_sets/split_state.hpp"

#include <cstring>

#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

/// How a line of a core is stored.
struct PlacedLine {
  Line* place;
  Line content;
};

}  // namespace

// The base has no loose thread's stack, so going back to it touches none that is hidden.
SplitState::SplitState(Machine& machine, Findings& findings, Depots& depots)
    : machine_(machine),
      findings_(findings),
      depots_(depots),
      parts_(memory_, depots.parts, machine.renames()) {
  if (machine.renames()) shape_.emplace(memory_);
  memory_.commit();
  std::array<Part, max_threads> lifted{};
  for (const int thread : ThreadsIn{world_.unfinished & ~only(0)}) {
    lifted[thread] = parts_.lift(thread);
  }
  memory_.touch();
  loaded_mark_ = base_ = memory_.commit();
  for (const int thread : ThreadsIn{world_.unfinished}) {
    if (lifted[thread] != 0) put(lifted[thread], thread);
  }
}

SplitState::~SplitState() {
  memory_.hide_stacks(0);
  clear_stale_stacks();
}

void SplitState::put(Part part, int thread) {
  parts_.put(part, thread);
  placed_.emplace_back(thread, world_.threads[thread].stack_bytes);
}

// Memory zeroes what a stack has given up since a commit, but a part is put in place without one.
void SplitState::clear_stale_stacks() {
  for (const auto& [thread, then] : placed_) {
    const std::size_t now = world_.threads[thread].stack_bytes;
    if (then > now) std::memset(memory_.stack_top(thread) - then, 0, then - now);
  }
  placed_.clear();
}

void SplitState::load(CoreId core) {
  Words stored = depots_.cores[core];
  const ThreadSet was_guarded = head_.guarded;
  take(stored, &head_);
  lines_.resize(head_.lines);
  take(stored, lines_.data(), lines_.size());
  memory_.hide_stacks(shape_ ? 0 : absent_ & was_guarded & head_.guarded);
  memory_.restore(base_);
  differences_.clear();
  std::optional<Memory::Extents> unclean = memory_.extents();
  for (const Depot::Id id : lines_) {
    PlacedLine line{};
    std::memcpy(&line, depots_.lines[id].data(), sizeof line);
    // The world's lines are first, and say how far the rest reach.
    if (unclean && memory_.owner_of(line.place) >= 0) {
      memory_.clean_beyond(*std::exchange(unclean, std::nullopt));
    }
    differences_.push_back({line.place, id, std::exchange(*line.place, line.content)});
  }
  if (unclean) memory_.clean_beyond(*unclean);
  memory_.touch();
  loaded_ = core;
  loaded_mark_ = memory_.commit();
  POOLPROOF_INVARIANT(depots_.cores.key_of(core) == (shape_ ? shape_->key() : loaded_mark_.key));
}

void SplitState::assemble(CoreId core, std::span<const Place> places) {
  clear_stale_stacks();
  if (loaded_ != 0) memory_.restore(loaded_mark_);
  if (loaded_ != core) load(core);
  absent_ = 0;
  for (const int thread : levels().all()) absent_ |= only(thread);
  for (const Place place : places) absent_ &= ~only(levels().all()[place.level]);
  memory_.hide_stacks(absent_ & head_.guarded);
  for (const Place place : places) put(place.part, levels().all()[place.level]);
  machine_.resume_without(absent_);
}

SplitState::Pieces SplitState::split() {
  if (machine_.ended()) return {};
  clear_stale_stacks();
  Pieces pieces;
  ThreadSet loose = absent_;
  for (const int thread : ThreadsIn{world_.unfinished & ~absent_ & ~only(0)}) {
    if (shape_) parts_.forget(machine_.freed(), thread);
    if (!is_exposed(world_.request_of(thread))) pieces.parts[thread] = parts_.lift(thread);
    if (pieces.parts[thread] != 0) loose |= only(thread);
  }
  memory_.touch();
  const Key key = memory_.key();
  Recent& recent = recent_[key.low % recent_count];
  if (loaded_ != 0 && key == loaded_mark_.key) {
    pieces.core = loaded_;
    pieces.levels = levels();
  } else if (recent.key == key) {
    pieces.core = recent.core;
    pieces.levels = recent.levels;
  } else {
    identify(pieces, loose);
    recent = {key, pieces.core, pieces.levels};
  }
  POOLPROOF_INVARIANT(pieces.core == 0 || pieces.levels.count == std::popcount(loose));
  return pieces;
}

// Where addresses are plain pointers, no move can touch a stack that the shape has no way to.
void SplitState::identify(Pieces& pieces, ThreadSet loose) {
  const std::optional<Key> key = shape_ ? shape_->key() : memory_.key();
  if (!key) {
    findings_.needs_names = true;
    return;
  }
  const auto give_levels = [&](auto threads) {
    for (const int thread : threads) {
      if (includes(loose, thread)) pieces.levels.threads[pieces.levels.count++] = thread;
    }
  };
  shape_ ? give_levels(shape_->threads()) : give_levels(ThreadsIn{loose});
  pieces.core = depots_.cores.find(*key);
  pieces.is_new = pieces.core == 0;
  const ThreadSet guarded = shape_ ? loose & shape_->reachable_stacks() : loose;
  if (pieces.is_new) pieces.core = store(*key, {pieces.levels, guarded});
}

CoreId SplitState::store(const Key& key, Head head) {
  lines_.clear();
  auto old = differences_.begin();
  const auto is_before = [&](const Line* place) {
    return old != differences_.end() && old->place <= place;
  };
  for (Line* place : memory_.commit_and_list_changes_since(loaded_mark_)) {
    for (; is_before(place - 1); ++old) lines_.push_back(old->id);
    if (is_before(place) && (old++)->in_base.words == place->words) continue;
    lines_.push_back(depots_.lines.intern(words_of(PlacedLine{place, *place})));
  }
  for (; old != differences_.end(); ++old) lines_.push_back(old->id);
  head.lines = lines_.size();
  words_.clear();
  append(words_, &head);
  append(words_, lines_.data(), lines_.size());
  return depots_.cores.add(key, words_);
}

}  // namespace poolproof::checker::detail
