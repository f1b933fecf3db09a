#include "engine/machine/stepper.hpp"

namespace poolproof::checker::detail {

void Stepper::set_pace(Pace pace) {
  // A thread that spins must still reach a state that is saved, and the searches keep the number of
  // steps between two states in a byte.
  constexpr std::size_t longest_unbroken_run = 128;
  const bool runs_on = pace == Pace::until_blocked;
  run_on_until_ = runs_on ? schedule_.choices().size() + longest_unbroken_run : 0;
  ready_on_the_way_ = schedule_.ready() | schedule_.due_to_wake();
  context_.fruitful = false;
  refuel();
}

void Stepper::run(Move move) {
  move_ = move;
  schedule_.switch_to(move.thread);
  runner_.resume(move.thread);
}

bool Stepper::announce() {
  if (runner_.in_callback()) {
    context_.refuse("A watcher or a predicate of model::await takes a step.");
  }
  const Request& request = context_.world.request_of(context_.current);
  meaning_of(request).check(context_, request);
  if (predicate_in(request) != nullptr) context_.world.awaiting |= only(context_.current);
  return may_go_on() && resumed();
}

bool Stepper::resumed() {
  do {
    if (const Answer answer = execute()) {
      result_ = *answer;
      return true;
    }
  } while (may_go_on());
  return false;
}

Answer Stepper::execute() {
  const int thread = move_.thread;
  POOLPROOF_INVARIANT(thread == context_.current && includes(context_.world.unfinished, thread));
  const bool directs = meaning_of(context_.world.request_of(thread)).directs;
  merger_.set_alone(directs);
  context_.world.awaiting &= ~only(thread);
  if (fuel_ > 0) --fuel_;
  // The others have come to rest, so whatever used up the fuel was no spin.
  if (directs && !is_ready(context_.world, thread)) refuel();
  return perform(context_, move_);
}

// Whether the current thread performs its next operation at once, with no choice before it.
bool Stepper::may_go_on() {
  const World& world = context_.world;
  const int thread = context_.current;
  if (world.awaiting != 0) refresh_predicates();
  if (!includes(world.unfinished, thread)) return false;
  if (world.phase != Phase::explored) {
    if (runner_.launching() || !has_fuel() || !is_ready(world, thread)) return false;
    move_ = {static_cast<std::uint8_t>(thread)};
    return true;
  }
  Merger::Site* const site = merger_.arrive(thread);
  const Meaning& meaning = meaning_of(world.request_of(thread));
  if (runner_.launching() || meaning.directs || meaning.gives_way) return false;
  if (!is_ready(world, thread)) return false;
  // To time out after a spurious wake-up is to time out in its place, which is a move of its own.
  const bool dozed = move_.kind == MoveKind::spurious_wakeup &&
                     world.request_of(thread).action == Action::wake && context_.native == nullptr;
  if (!dozed && schedule_.has_alternatives(thread)) return false;
  if (!merger_.extend(site) && !may_run_on(meaning, site)) return false;
  move_ = {static_cast<std::uint8_t>(thread)};
  schedule_.record(move_);
  return true;
}

// The step is not merged, but the search has no preemption left with which to choose another.
bool Stepper::may_run_on(const Meaning& meaning, Merger::Site* site) {
  if (schedule_.choices().size() >= run_on_until_) return false;
  if (meaning.disables) ready_on_the_way_ |= schedule_.unblocked();
  merger_.begin(site);
  return true;
}

// Predicates are the program's code, so they must run on a fiber. The scheduler reads their values.
void Stepper::refresh_predicates() {
  for (const int thread : ThreadsIn{context_.world.awaiting}) {
    Request& request = context_.world.request_of(thread);
    const Meaning::Predicate predicate = predicate_in(request);
    const bool held = request.predicate_holds;
    bool holds = false;
    runner_.call_back(context_.current, Side::predicate, [&] { holds = (*predicate)(); });
    request.predicate_holds = holds;
    if (holds == held || thread == context_.current) continue;
    merger_.observe();  // This step has blocked or unblocked another thread.
    if (held) ready_on_the_way_ |= only(thread);
  }
}

}  // namespace poolproof::checker::detail
