// Condition variables. A wait is three requests in turn: Action::wait gives up the mutex,
// Action::time_out is the sleep, and Action::wake takes the mutex again.
//
// Invariant: a condition has no state. Its waiters are the threads whose requests say so, in no
// order, so that states do not differ by who came first.
#include <algorithm>
#include <bit>

#include "engine/semantics/time.hpp"
#include "engine/semantics/waiting.hpp"

namespace poolproof::checker::detail {
namespace {

/// Why a sleep ended. It replaces the Patience in Request::second.
enum class Waking : std::uint8_t { notified, timed_out, spurious, late };

Cell* mutex_of(const Request& wait) { return pointer_of<Cell>(wait.first); }

ThreadSet asleep_on(const World& world, const Cell* condition) {
  return world.requesting([&](const Request& request) {
    return request.action == Action::time_out && request.cell == condition;
  });
}

ThreadSet overdue_waiters(const World& world, const Cell* condition) {
  return world.requesting([&](const Request& request) {
    return request.action == Action::lock && overdue_on(request) == condition;
  });
}

// To end a sleep before a notification is to let that wake another, or to end it just after. Only a
// watcher can tell, or a native program by what a timed wait returns.
Use interruption_of(const Request& wait, const Footprint& footprint) {
  const bool is_native = footprint.memory.layout().locals_bytes != 0;
  const bool shows =
      wait.cell->watcher != 0 || (is_native && Patience(wait.second) == Patience::timed);
  return shows ? Use::read : Use::doze;
}

void notify_footprint(const Request& request, Footprint& footprint) {
  footprint.add(request.cell, Use::notify);
}

void wait_footprint(const Request& request, Footprint& footprint) {
  constexpr auto timed_out = Footprint::When::timed_out;
  footprint.gives_up = footprint.memory.offset_of(mutex_of(request));
  footprint.add(request.cell, Use::read);  // Waits commute with each other, and not with a notify.
  footprint.add(mutex_of(request), Use::hold);
  footprint.add(request.cell, interruption_of(request, footprint), timed_out);
  const bool timed = Patience(request.second) == Patience::timed;
  if (timed) footprint.add(pseudo::clock, Use::count_up, timed_out);
}

Meaning::Objects condition_and_mutex(const Request& wait) { return {wait.cell, mutex_of(wait)}; }

void check_wait(Context& context, const Request& wait) {
  context.checked(wait.cell);
  context.checked(mutex_of(wait));
}

Answer fall_asleep(Step& step) {
  Request& wait = step.context.world.request_of(step.move.thread);
  require_one_mutex(step.context, wait.cell, mutex_of(wait));
  Cell& mutex = step.context.checked(mutex_of(wait));
  wait.held = static_cast<std::uint8_t>(mutex.value);
  give_mutex(step.context, mutex, wait.held);
  wait.action = Action::time_out;
  wait.flags = Patience(wait.second) == Patience::timed ? Flags(may_fail | may_expire) : may_fail;
  step.report();
  return std::nullopt;
}

void end_sleep(Context& context, int thread, Waking reason) {
  Request& wait = context.world.request_of(thread);
  // Only C++ calls it a time-out if the time runs out after a notification, so the runtime is told.
  const bool is_late = wait.action == Action::wake && context.native != nullptr;
  wait.action = Action::wake;
  // A real wait reads the clock once it has its mutex back, so it may yet report a time-out.
  wait.flags = reason == Waking::timed_out ? Flags{} : Flags(wait.flags & may_expire);
  // The program cannot tell these two apart, so they are one state unless somebody is looking.
  const bool seen = context.narrating() || wait.cell->watcher != 0;
  if (reason == Waking::spurious && !seen) reason = Waking::notified;
  wait.second = static_cast<std::uint64_t>(is_late ? Waking::late : reason);
}

Answer interrupt_wait(Step& step) {
  if (step.move.kind != MoveKind::time_out) {
    end_sleep(step.context, step.move.thread, Waking::spurious);
    return std::nullopt;
  }
  step.context.use(pseudo::clock, Use::count_up);  // A wait from the setup has left no footprint.
  let_time_pass(step.context.world);
  end_sleep(step.context, step.move.thread, Waking::timed_out);
  step.operation.action = Action::time_out;
  step.operation.before = step.request.action == Action::wake ? 1 : 0;
  step.report();
  return std::nullopt;
}

Answer retake_mutex(Step& step) {
  if (step.move.kind == MoveKind::time_out) return interrupt_wait(step);
  const Request& wait = step.request;
  take_mutex(step.context, step.context.checked(mutex_of(wait)), wait.held);
  step.operation.succeeded = Waking(wait.second) != Waking::spurious;
  step.operation.after = Waking(wait.second) == Waking::timed_out ? 1 : 0;
  return step.complete(Waking(wait.second) == Waking::late ? woke_late : step.operation.after);
}

int waiters_to_pick(const World& world, const Request& request) {
  const ThreadSet waiters = asleep_on(world, request.cell) | overdue_waiters(world, request.cell);
  return std::max(std::popcount(waiters), 1);
}

// The picks count the sleepers first, and then the overdue waiters.
Answer notify_waiters(Step& step) {
  World& world = step.context.world;
  const Cell* const condition = &step.context.checked(step.request.cell);
  const ThreadSet asleep = asleep_on(world, condition);
  const ThreadSet overdue = overdue_waiters(world, condition);
  ThreadSet chosen = asleep | overdue;
  if (step.request.action == Action::notify_one && chosen != 0) {
    POOLPROOF_INVARIANT(step.move.pick < std::popcount(chosen));
    const int beyond = step.move.pick - std::popcount(asleep);
    chosen = only(beyond < 0 ? first_of(asleep, step.move.pick) : first_of(overdue, beyond));
  }
  for (const int each : ThreadsIn{chosen & asleep}) end_sleep(step.context, each, Waking::notified);
  for (const int each : ThreadsIn{chosen & overdue}) world.request_of(each).first = 0;
  step.operation.after = chosen;
  return step.complete();
}

std::string describe_waiting(Names& names, const Operation& operation) {
  if (operation.action == Action::wake) return operation.succeeded ? "wakes" : "wakes spuriously";
  if (operation.action == Action::time_out) {
    return operation.before != 0 ? "times out, though it was woken" : "times out";
  }
  const std::string name = names.object(operation.object, "condition");
  if (operation.action == Action::wait) return "waits on " + name;
  const auto woken = static_cast<ThreadSet>(operation.after);
  return "notifies " + name + ", which wakes " + (woken == 0 ? "nobody" : names.threads(woken));
}

}  // namespace

void require_one_mutex(Context& context, const Cell* condition, const Cell* mutex) {
  context.checked(condition);
  const World& world = context.world;
  const ThreadSet waiters = asleep_on(world, condition) | overdue_waiters(world, condition);
  if (waiters == 0) return;
  const Request& other = world.request_of(first_of(waiters));
  const Cell* const given_up = other.action == Action::lock ? other.cell : mutex_of(other);
  if (given_up == mutex) return;
  context.touch(condition, Use::write);  // So that it is tried after the other's time-out too.
  context.fail("data-race", "Two threads wait on one condition with different mutexes.");
}

Meaning define(Of<Action::wait>) {
  return {.footprint = wait_footprint,
          .objects = condition_and_mutex,
          .check = check_wait,
          .perform = fall_asleep,
          .describe = describe_waiting};
}

Meaning define(Of<Action::time_out>) {
  return {.sleeps = true,
          .footprint = [](const Request& wait,
                          Footprint& uses) { uses.add(wait.cell, interruption_of(wait, uses)); },
          .objects = condition_and_mutex,
          .exposed = [](const Request&) { return true; },
          .perform = interrupt_wait,
          .describe = describe_waiting,
          .describe_wait =
              [](Names& names, const Request& wait) {
                return "a notification of " + names.object(wait.cell, "condition");
              }};
}

// The condition may be destroyed once its waiters are notified, so this needs only the mutex.
Meaning define(Of<Action::wake>) {
  return {.ready = [](const World& world,
                      int thread) { return can_lock(*mutex_of(world.request_of(thread)), thread); },
          .disables = true,
          .mover = Mover::right,
          .footprint = [](const Request& wait,
                          Footprint& uses) { uses.add(mutex_of(wait), Use::hold); },
          .objects = [](const Request& wait) { return Meaning::Objects{mutex_of(wait)}; },
          .perform = retake_mutex,
          .describe = describe_waiting,
          .describe_wait =
              [](Names& names, const Request& wait) {
                return describe_held_mutex(names, *mutex_of(wait));
              },
          .blocker = [](const Request& wait) -> const void* { return mutex_of(wait); }};
}

Meaning define(Of<Action::notify_one>) {
  return {.picks = waiters_to_pick,
          .footprint = notify_footprint,
          .perform = notify_waiters,
          .describe = describe_waiting};
}

Meaning define(Of<Action::notify_all>) {
  return {.footprint = notify_footprint, .perform = notify_waiters, .describe = describe_waiting};
}

}  // namespace poolproof::checker::detail
