#include "engine/machine/machine.hpp"

#include <string>

#include "engine/machine/fair_schedule.hpp"
#include "engine/semantics/time.hpp"

namespace poolproof::checker::detail {

Machine::Machine(const Program& program, Findings& findings, MachineOptions options)
    : execution_(program, findings, options) {
  execution_.merger.end();
  execution_.memory.touch();
  world().phase = Phase::explored;
  world().thread_count = 1;
  world().unfinished = only(0);
  if (execution_.nameless) world().numbered = only(0);
  const auto main = [](void* whole) { static_cast<const Program*>(whole)->main(); };
  execution_.runner.launch(0, {main, pointer_of<void>(word_of(&program))});
  execution_.races->tidy();
  settle();
}

void Machine::take(Move move, Pace pace) {
  POOLPROOF_INVARIANT(!ended() && world().phase == Phase::explored);
  POOLPROOF_INVARIANT(includes(world().unfinished & ~execution_.absent, move.thread));
  POOLPROOF_INVARIANT(move.kind != MoveKind::step || includes(ready(), move.thread));
  const int price = cost(move);
  if (price != 0 && execution_.narrating()) {
    execution_.options.narrator->note_preemption(favoured() & ~only(move.thread));
  }
  execution_.freed.clear();
  execution_.stepper.set_pace(pace);
  schedule_.pay(price);
  schedule_.record(move);
  execution_.merger.begin(move);
  if (move.kind == MoveKind::time_out && waits_for_idleness()) {
    use_up_time_of(world(), move.thread);
    execution_.merger.note_everything();
  }
  run(move);
  execution_.merger.review_destructions(ended());
  // An absent thread that was about to use an object finds it destroyed at its next move, unless it
  // has no next move or a new object is in its place.
  for (const Cell* cell : execution_.destroyed) {
    if (ended() || cell->tag == Cell::alive) execution_.findings.note_limit(absent_thread);
  }
  settle();
}

void Machine::run(Move move) {
  if (execution_.narrating()) execution_.options.narrator->note_move();
  execution_.handles.reset();
  execution_.stepper.run(move);
  execution_.races->tidy();
  if (!ended() && !includes(world().unfinished, move.thread)) execution_.fibers.retire(move.thread);
}

// Restores this file's invariant, after the program has run.
void Machine::settle() {
  execution_.merger.end();
  if (!ended() && world().phase != Phase::explored) run_fixed_phase();
  execution_.ending.rethrow();
  if (ended()) return;
  schedule_.update_ready();
  if (ready() == 0 && !schedule_.can_wake(MoveKind::time_out)) report_deadlock();
}

// Setup and closing have one schedule. Threads run until they block, and if that goes on for long,
// they take turns at every step instead.
void Machine::run_fixed_phase() {
  Stepper& stepper = execution_.stepper;
  FairSchedule turns;
  stepper.refuel();
  for (std::uint64_t steps = 0; !ended() && world().phase != Phase::explored; ++steps) {
    schedule_.update_ready();
    if (ready() == 0) return report_deadlock();
    if (steps == max_steps) {
      give_up("the limit on steps");
    } else if (stepper.has_fuel()) {
      const ThreadSet first = favoured();
      run({std::uint8_t(first_of(first != 0 ? first : ready()))});
      if (!stepper.has_fuel()) turns = {};
    } else if (turns.repeats(key())) {
      record_livelock(choices(), turns.spinning(), turns.period());
    } else {
      run({std::uint8_t(turns.next(ready()))});
    }
  }
}

// No thread can step, which is a deadlock unless all have finished.
void Machine::report_deadlock() {
  // No program may count on a spurious wake-up, but one may still come, and lead on to more.
  const bool goes_on = world().phase == Phase::explored &&
                       schedule_.can_wake(MoveKind::spurious_wakeup) &&
                       execution_.options.halt_on != "deadlock";
  if (!goes_on) execution_.ending.reach();
  if (world().unfinished == 0) return;
  const bool told = execution_.narrating() && ended();
  const std::string message = told ? execution_.options.narrator->tell_deadlock(world()) : "";
  execution_.ending.record("deadlock", message);
}

void Machine::report_livelock(std::size_t cycle_start, ThreadSet spinning) {
  Choices marked = choices();
  if (cycle_start < marked.size()) {
    marked.insert(marked.begin() + static_cast<std::ptrdiff_t>(cycle_start), cycle_mark);
  }
  record_livelock(marked, spinning, choices().size() - cycle_start);
}

void Machine::record_livelock(const Choices& marked, ThreadSet spinning, std::size_t moves) {
  execution_.ending.reach();
  Narrator* const narrator = execution_.options.narrator;
  const std::string message = narrator != nullptr ? narrator->tell_livelock(spinning, moves) : "";
  execution_.findings.add("deadlock", message, marked, preemptions());
}

void Machine::give_up(std::string_view limit) {
  execution_.ending.note_limit(limit);
  execution_.ending.reach();
}

Uses Machine::uses() const {
  Uses uses = execution_.merger.uses();
  if (execution_.rc11 != nullptr) uses.add(pseudo::knowledge, Use::read);
  if (execution_.memory.has_new_knowledge()) uses.add(pseudo::knowledge, Use::write);
  return uses;
}

Machine::Snapshot Machine::save() {
  return {schedule_.mark(), execution_.memory.commit(), execution_.races->mark()};
}

void Machine::restore(const Snapshot& snapshot) {
  if (choices().size() == snapshot.choices && !ended()) return;  // No move has been made since.
  execution_.memory.restore(snapshot.memory);
  execution_.races->restore(snapshot.races);
  schedule_.restore(snapshot);
  execution_.runner.reset();
  execution_.ending.reset();
  if (!is_native()) return;
  execution_.accesses->clear_log();
  if (snapshot.choices == 0) execution_.ending.trust();
}

// An absent thread's request is all zeros, which is a load. So it counts as ready, and there is no
// rest and no deadlock while any thread is absent.
void Machine::resume_without(ThreadSet absent) {
  static_assert(Action{} == Action::load);
  execution_.memory.touch();
  execution_.absent = absent;
  execution_.destroyed.clear();
  schedule_.forget_choices();
  execution_.runner.reset();
  execution_.ending.reset();
  settle();
}

}  // namespace poolproof::checker::detail
