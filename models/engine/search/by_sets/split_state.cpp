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

// The base has no stack but thread 0's, so going back to it touches none that is hidden.
SplitState::SplitState(Machine& machine) : machine_(machine) {
  memory_.commit();
  Tuple all;
  for (ThreadSet left = world_.unfinished & ~only(0); left != 0; left &= left - 1) {
    all.push_back(lift(first_of(left)));
  }
  memory_.touch();
  base_ = memory_.commit();
  for (const Part part : all) put(part);
}

SplitState::~SplitState() {
  memory_.hide_stacks(0);
  clear_stale_stacks();
}

bool SplitState::is_loose(int thread) const {
  return thread != 0 && !is_exposed(world_.request_of(thread));
}

// What Fibers::retire leaves of a record is for other threads, and stays in the core.
Part SplitState::lift(int thread) {
  ThreadRecord record = world_.threads[thread];
  record.joined = 0;
  record.heap_granules = record.granules_in_use = 0;
  scratch_ = bytes_of(&record);
  scratch_ += bytes_of(memory_.stack_top(thread) - record.stack_bytes, record.stack_bytes);
  Arena::instance().fibers.retire(thread);
  return parts_.number_of(scratch_) * max_threads + thread;
}

void SplitState::put(Part part) {
  const std::string_view bytes = parts_[part / max_threads];
  ThreadRecord& record = world_.threads[thread_of(part)];
  const ThreadRecord in_core = record;
  std::memcpy(&record, bytes.data(), sizeof record);
  record.joined = in_core.joined;
  record.heap_granules = in_core.heap_granules;
  record.granules_in_use = in_core.granules_in_use;
  std::memcpy(memory_.stack_top(thread_of(part)) - record.stack_bytes, &bytes[sizeof record],
              record.stack_bytes);
  placed_.push_back(part);
}

// Memory zeroes what a stack has given up since a commit, but a part is put in place without one.
void SplitState::clear_stale_stacks() {
  for (const Part part : placed_) {
    const std::size_t then = parts_[part / max_threads].size() - sizeof(ThreadRecord);
    const std::size_t now = world_.threads[thread_of(part)].stack_bytes;
    if (then > now) std::memset(memory_.stack_top(thread_of(part)) - then, 0, then - now);
  }
  placed_.clear();
}

void SplitState::load(CoreId core) {
  const Core& stored = cores_[core - 1];
  memory_.hide_stacks(absent_ & stored.loose);
  memory_.restore(base_);
  for (std::size_t index = 0; index < stored.lines; ++index) {
    PlacedLine line{};
    std::memcpy(&line, lines_[line_lists_[stored.first_line + index]].data(), sizeof line);
    *line.place = line.content;
  }
  memory_.touch();
  loaded_ = core;
  loaded_mark_ = memory_.commit();
  POOLPROOF_INVARIANT(numbers_.contains(loaded_mark_.key) && numbers_.at(loaded_mark_.key) == core);
}

void SplitState::assemble(CoreId core, std::span<const Part> parts) {
  clear_stale_stacks();
  if (loaded_ != 0) memory_.restore(loaded_mark_);
  if (loaded_ != core) load(core);
  absent_ = cores_[core - 1].loose;
  for (const Part part : parts) absent_ &= ~only(thread_of(part));
  memory_.hide_stacks(absent_);
  for (const Part part : parts) put(part);
  machine_.resume_without(absent_);
}

SplitState::Pieces SplitState::split() {
  if (machine_.ended()) return {};
  clear_stale_stacks();
  Pieces pieces;
  ThreadSet loose = absent_;
  for (ThreadSet left = world_.unfinished & ~absent_; left != 0; left &= left - 1) {
    if (!is_loose(first_of(left))) continue;
    loose |= only(first_of(left));
    pieces.parts.push_back(lift(first_of(left)));
  }
  memory_.touch();
  const auto [entry, is_new] = numbers_.try_emplace(memory_.key(), cores_.size() + 1);
  if (is_new) store_core(loose);
  pieces.core = entry->second;
  POOLPROOF_INVARIANT(cores_[pieces.core - 1].loose == loose);
  return pieces;
}

void SplitState::store_core(ThreadSet loose) {
  const std::vector<Line*> changed = memory_.commit_and_list_changes_since(base_);
  cores_.push_back({line_lists_.size(), static_cast<std::uint32_t>(changed.size()), loose});
  for (Line* place : changed) {
    const PlacedLine line{place, *place};
    line_lists_.push_back(lines_.number_of(bytes_of(&line)));
  }
}

std::size_t SplitState::bytes_used() const {
  constexpr std::size_t per_core = sizeof(Core) + 56;  // With its entry in the map.
  return parts_.bytes_used() + lines_.bytes_used() + cores_.size() * per_core +
         line_lists_.size() * sizeof(std::uint32_t);
}

}  // namespace poolproof::checker::detail
