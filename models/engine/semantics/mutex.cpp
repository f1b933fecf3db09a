// Mutexes, recursive or not. An unlock happens before the next lock.
//
// Invariant: a mutex has an owner just when Cell::value, the number of holds, is not 0. A thread's
// Held lists only mutexes that it owns; leaving one out only makes fewer steps merge.
#include <algorithm>

#include "engine/semantics/rc11.hpp"
#include "engine/semantics/waiting.hpp"

namespace poolproof::checker::detail {

bool can_lock(const Cell& mutex, int thread) {
  if (mutex.tag != Cell::alive || mutex.owner == 0) return true;
  return is_held_by(mutex, thread) && static_cast<Reentry>(mutex.kind) == Reentry::allowed;
}

void take_mutex(Context& context, Cell& mutex, std::uint64_t times) {
  POOLPROOF_INVARIANT(can_lock(mutex, context.current));
  POOLPROOF_INVARIANT((mutex.owner == 0) == (mutex.value == 0));
  mutex.value += times;
  if (mutex.owner != 0) return;
  mutex.owner = static_cast<std::uint8_t>(context.current + 1);
  Held& held = context.world.threads[context.current].held;
  auto* const vacant = std::ranges::find(held, 0U);
  if (vacant != held.end()) *vacant = context.memory.offset_of(&mutex);
  context.acquire(&mutex);
  context.forget_releases(&mutex);  // The holder will tell it all again.
  use_latest(context, &mutex, Touch::write);
}

void give_mutex(Context& context, Cell& mutex, std::uint64_t times) {
  if (!is_held_by(mutex, context.current)) {
    context.fail("data-race", "A thread gives up a mutex that it does not hold.");
  }
  POOLPROOF_INVARIANT(times <= mutex.value);
  mutex.value -= times;
  if (mutex.value != 0) return;
  mutex.owner = 0;
  drop(context.world.threads[context.current].held, context.memory.offset_of(&mutex));
  use_latest(context, &mutex, Touch::write);
  context.release(&mutex);
}

std::string describe_held_mutex(Names& names, const Cell& mutex) {
  return names.object(&mutex, "mutex") + ", which " + names.thread(mutex.owner - 1) + " holds";
}

namespace {

void mutex_footprint(const Request& request, Footprint& footprint) {
  const Offset mutex = footprint.memory.offset_of(request.cell);
  const Held& held = footprint.memory.world().threads[footprint.thread].held;
  const bool frees = request.action == Action::unlock && request.cell->value == 1;
  if (frees) footprint.gives_up = mutex;
  // No other thread can notice an inner lock or unlock of a recursive mutex.
  if (frees || std::ranges::find(held, mutex) == held.end()) footprint.add(mutex, Use::hold);
  // Nothing keeps an overdue waiter waiting, so other waiters must be tried while it is.
  if (const Cell* condition = overdue_on(request)) footprint.add(condition, Use::write);
}

Meaning::Objects mutex_objects(const Request& request) {
  return {request.cell, overdue_on(request)};
}

bool is_overdue(const Request& request) { return overdue_on(request) != nullptr; }

Answer lock_mutex(Step& step) {
  Cell& mutex = step.context.checked(step.request.cell);
  step.operation.succeeded = can_lock(mutex, step.move.thread);
  if (step.operation.succeeded) {
    take_mutex(step.context, mutex, 1);
  } else if (is_held_by(mutex, step.move.thread)) {
    step.report();
    step.context.fail("data-race", "A thread tries to lock a mutex that it already holds.");
  } else {
    use_latest(step.context, &mutex, Touch::read);
  }
  return step.complete(step.operation.succeeded ? 1 : 0);
}

Answer unlock_mutex(Step& step) {
  const Request& request = step.request;
  if (is_overdue(request)) require_one_mutex(step.context, overdue_on(request), request.cell);
  Cell& mutex = step.context.checked(request.cell);
  if (!is_held_by(mutex, step.move.thread)) step.report();  // So that the trace has its line.
  give_mutex(step.context, mutex, 1);
  return step.complete();
}

std::string describe_locking(Names& names, const Operation& operation) {
  const std::string name = names.object(operation.object, "mutex");
  if (operation.action == Action::unlock) return "unlocks " + name;
  return (operation.succeeded ? "locks " : "fails to lock ") + name;
}

}  // namespace

Meaning define(Of<Action::lock>) {
  return {.ready = [](const World& world,
                      int thread) { return can_lock(*world.request_of(thread).cell, thread); },
          .disables = true,
          .mover = Mover::right,
          .footprint = mutex_footprint,
          .objects = mutex_objects,
          .exposed = is_overdue,
          .perform = lock_mutex,
          .describe = describe_locking,
          .describe_wait =
              [](Names& names, const Request& request) {
                return describe_held_mutex(names, *request.cell);
              }};
}

// It sees whether the mutex is held, so it races with every lock and unlock, as a write does.
Meaning define(Of<Action::try_lock>) {
  return {.disables = true, .perform = lock_mutex, .describe = describe_locking};
}

Meaning define(Of<Action::timed_lock>) {
  Meaning meaning = define(Of<Action::lock>());
  meaning.sleeps = true;
  meaning.mover = Mover::plain;
  meaning.footprint = [](const Request& request, Footprint& uses) {
    uses.add(request.cell, Use::write);
    uses.add(request.cell, Use::write, Footprint::When::timed_out);
  };
  return meaning;
}

Meaning define(Of<Action::unlock>) {
  return {.footprint = mutex_footprint,
          .objects = mutex_objects,
          .exposed = is_overdue,
          .perform = unlock_mutex,
          .describe = describe_locking};
}

}  // namespace poolproof::checker::detail
