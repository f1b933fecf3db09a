// What a program asks of the machine between its steps, where no primitive is concerned.
//
// Invariant: none of these is a step. So one that reads or writes what another thread could must
// tell the Merger, or its order would not be searched.
#pragma once

#include <algorithm>

#include <poolproof/checker/model.hpp>

#include "engine/machine/execution.hpp"

namespace poolproof::checker::detail::services {

/// Every call from the program starts with this.
inline void check_room(Execution& execution) {
  const std::size_t place = execution.memory.place_in_slot(__builtin_frame_address(0));
  if (place < Memory::guard_bytes + Memory::stack_reserve) {
    execution.hit_limit("the limit on a thread's stack");
  }
  const World& world = execution.world;
  if (world.fact_count > Memory::max_facts || world.knower_count > Memory::max_knowers - 8) {
    execution.hit_limit("the limit on plain variables");
  }
  if (world.holder_count > Memory::max_holders - 8) execution.hit_limit("the limit on atomics");
}

inline void* allocate(Execution& execution, std::size_t bytes, std::size_t alignment) {
  execution.merger.note(execution.memory.offset_of(execution.memory.heap(execution.current)),
                        Use::write);
  if (execution.options.renames) {
    void* const block = execution.heaps.allocate_apart(execution.current, bytes, alignment);
    if (block != nullptr) return block;
    execution.findings.needs_names = true;  // With no margins there may be room.
    execution.ending.finish();
  }
  void* const block = execution.heaps.allocate(execution.current, bytes, alignment);
  if (block == nullptr) execution.hit_limit("the limit on a thread's heap");
  return block;
}

/// The program's own frames, with all its registers, lie above `lowest`. While a thread is being
/// launched, its parent's stack has the checker's frames on it too.
inline void* allocate_natively(Execution& execution, std::size_t bytes, std::size_t alignment,
                               const void* lowest) {
  if (!execution.runner.launching() || execution.current == 0) {
    if (execution.heaps.reclaim(execution.current, lowest)) execution.merger.note_everything();
  }
  void* const block = allocate(execution, bytes, alignment);
  execution.accesses->note_allocation(block, bytes);
  return block;
}

/// The block is about to be freed, and so is no longer any thread's home or root.
inline void let_go_of(Execution& execution, std::span<const std::byte> block) {
  execution.freed.push_back(block);
  const Offset place = execution.memory.offset_of(block.data());
  for (const int thread : ThreadsIn{execution.world.unfinished}) {
    ThreadRecord& record = execution.world.threads[thread];
    if (record.home == place) record.home = 0;
    std::ranges::replace(record.roots, place, 0U);
  }
}

inline void release(Execution& execution, void* block) {
  const Memory& memory = execution.memory;
  if (memory.contains(block) && memory.owner_of(block) >= 0) {
    execution.merger.note(memory.offset_of(memory.heap(memory.owner_of(block))), Use::write);
  }
  if (execution.accesses) return execution.accesses->deallocate(block);
  if (execution.options.renames) let_go_of(execution, execution.heaps.block_around(block));
  if (execution.heaps.release(block)) return;
  execution.fail("data-race", "A thread frees memory that is already free.");
}

inline void peek(Execution& execution, const Cell& cell, Side caller) {
  execution.checked(&cell);
  if (caller == Side::predicate)
    return execution.merger.await(execution.current, execution.memory.offset_of(&cell));
  execution.touch(&cell, Use::read);
  execution.merger.observe();
}

inline void watch(Execution& execution, const void* object, World::Watcher watcher) {
  auto& watchers = execution.world.watchers;
  auto* const place = std::ranges::find_if(
      watchers, [&](World::Watcher known) { return known == watcher || known == nullptr; });
  if (place == watchers.end()) execution.refuse("The program has too many different watchers.");
  *place = watcher;
  execution.checked(object).watcher = static_cast<std::uint8_t>(place - watchers.begin() + 1);
  execution.touch(object, Use::write);
}

inline void enter(Execution& execution, Phase phase) {
  if (execution.current != 0) execution.refuse("Only thread 0 may enter a phase.");
  execution.inspect_threads();
  if (phase != execution.world.phase) execution.merger.end();
  execution.world.phase = phase;
  execution.stepper.refuel();
}

inline model::ThreadState state_of(const Execution& execution, int thread) {
  using enum model::ThreadState;
  const World& world = execution.world;
  if (thread < 0 || thread >= max_threads || !includes(world.unfinished, thread)) return finished;
  if (is_ready(world, thread)) return ready;
  return is_timed_sleep(world.request_of(thread)) ? timed_wait : blocked;
}

inline const void* blocker_of(const Execution& execution, int thread) {
  const model::ThreadState state = state_of(execution, thread);
  if (state == model::ThreadState::ready || state == model::ThreadState::finished) return nullptr;
  const Request& request = execution.world.request_of(thread);
  return meaning_of(request).blocker(request);
}

inline int known_number(Execution& execution) {
  const bool known = !execution.nameless || includes(execution.world.numbered, execution.current);
  return known ? execution.current : -1;
}

/// A thread has been started with no number. Returns its handle.
inline std::uint64_t note_nameless(Execution& execution, int thread) {
  const ThreadSet others = execution.world.unfinished & ~execution.world.numbered & ~only(thread);
  if (execution.nameless && others != 0) execution.findings.has_twins = true;
  return execution.memory.token_of(thread, Token::handle);
}

inline void note_join(Execution& execution, const void* handle) {
  execution.handles.note_join(handle);
}

inline void single_out(Execution& execution, const void* handle) {
  execution.handles.single_out(handle);
}

inline void move_handle(Execution& execution, const void* from, const void* to) {
  execution.handles.note_move(from, to);
}

inline void anchor(Execution& execution, const void* object) {
  if (execution.schedule.choices().empty()) execution.heaps.anchor(object);
}

inline bool failed_spuriously(Execution& execution) { return execution.stepper.was_spurious(); }

inline void name_thread(Execution& execution, std::string_view name) {
  if (execution.narrating()) execution.options.narrator->name_thread(execution.current, name);
}

inline void remark(Execution& execution, const void* object, std::uint64_t first,
                   std::uint64_t second, Where where) {
  execution.report({Action::remark, execution.current, object, first, second, true, where},
                   nullptr);
}

inline void violate(Execution& execution, std::string_view property, std::string_view message) {
  execution.ending.record(property, message);
  if (property == execution.options.halt_on) execution.ending.finish();
}

inline void record_outcome(Execution& execution, std::string_view outcome) {
  if (!execution.findings.outcomes.contains(outcome)) execution.findings.outcomes.emplace(outcome);
}

inline void finish(Execution& execution) { execution.ending.finish(); }

}  // namespace poolproof::checker::detail::services
