// Linux's futex, on which the standard library builds its waits, and plain sleeps. A wait is two
// requests in turn: Action::futex_wait compares the word, and Action::futex_sleep is the sleep.
//
// Invariant: none of these orders memory, and a wake never looks at the word, which may be freed.
#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/semantics/meaning.hpp"
#include "engine/semantics/rc11.hpp"

namespace poolproof::checker::detail {
namespace {

/// A sleep's Request::first says how it has ended, or Slept::not_at_all while it lasts.
bool is_woken(const Request& sleep) { return Slept(sleep.first) == Slept::woken; }

ThreadSet sleepers_at(const World& world, const Cell* word) {
  return world.requesting([&](const Request& request) {
    return request.action == Action::futex_sleep && request.cell == word && !is_woken(request);
  });
}

void sleep_footprint(const Request& request, Footprint& footprint) {
  if (request.cell == nullptr) return;
  footprint.add(request.cell, Use::read);
  footprint.add(request.cell, Use::read, Footprint::When::timed_out);
}

Answer compare_and_sleep(Step& step) {
  std::uint32_t value = 0;
  std::memcpy(&value, static_cast<const void*>(step.request.cell), sizeof value);
  // The kernel passes a barrier before it looks.
  if (Rc11* const model = step.context.rc11) model->pass_fence(step.move.thread, sequential);
  use_latest(step.context, step.request.cell, Touch::read);
  step.operation.succeeded = value == step.request.first;
  if (!step.operation.succeeded) return step.complete(std::uint64_t(Slept::not_at_all));
  Request& sleep = step.context.world.request_of(step.move.thread);
  sleep.action = Action::futex_sleep;
  sleep.flags = Patience(sleep.second) == Patience::timed ? Flags(may_fail | may_expire) : may_fail;
  sleep.first = std::uint64_t(Slept::not_at_all);
  step.report();
  return std::nullopt;
}

Answer end_futex_sleep(Step& step) {
  const bool timed_out = step.move.kind == MoveKind::time_out;
  step.operation.spurious = step.move.kind == MoveKind::spurious_wakeup;
  step.operation.after = timed_out ? 1 : 0;
  return step.complete(std::uint64_t(timed_out ? Slept::timed_out : Slept::woken));
}

bool wakes_one(const Request& wake) { return wake.first == 1; }

int sleepers_to_pick(const World& world, const Request& wake) {
  return wakes_one(wake) ? std::max(std::popcount(sleepers_at(world, wake.cell)), 1) : 1;
}

Answer wake_sleepers(Step& step) {
  World& world = step.context.world;
  ThreadSet chosen = sleepers_at(world, step.request.cell);
  if (wakes_one(step.request) && chosen != 0) chosen = only(first_of(chosen, step.move.pick));
  for (const int each : ThreadsIn{chosen}) {
    world.request_of(each).first = std::uint64_t(Slept::woken);
    world.request_of(each).flags = {};
  }
  step.operation.after = chosen;
  return step.complete(std::popcount(chosen));
}

std::string describe_futex(Names& names, const Operation& operation) {
  if (operation.object == nullptr) return "wakes from a sleep";
  if (operation.action == Action::futex_sleep) {
    if (operation.after != 0) return "times out";
    return operation.spurious ? "wakes spuriously" : "wakes";
  }
  const std::string name = names.object(operation.object, "atomic", operation.size);
  if (operation.action == Action::futex_wait) {
    return operation.succeeded ? "waits on " + name : "finds that " + name + " has changed";
  }
  const auto woken = static_cast<ThreadSet>(operation.after);
  return "notifies " + name + ", which wakes " + (woken == 0 ? "nobody" : names.threads(woken));
}

std::string describe_futex_wait(Names& names, const Request& sleep) {
  if (sleep.cell == nullptr) return "its sleep to end";
  return "a notification of " + names.object(sleep.cell, "atomic", sleep.size);
}

}  // namespace

Meaning define(Of<Action::futex_wait>) {
  return {.footprint = sleep_footprint,
          .check = check_nothing,
          .perform = compare_and_sleep,
          .describe = describe_futex};
}

Meaning define(Of<Action::futex_sleep>) {
  return {
      .ready = [](const World& world, int thread) { return is_woken(world.request_of(thread)); },
      .sleeps = true,
      .footprint = sleep_footprint,
      .exposed = [](const Request&) { return true; },
      .check = check_nothing,
      .perform = end_futex_sleep,
      .describe = describe_futex,
      .describe_wait = describe_futex_wait};
}

Meaning define(Of<Action::futex_wake>) {
  return {.picks = sleepers_to_pick,
          .check = check_nothing,
          .perform = wake_sleepers,
          .describe = describe_futex};
}

}  // namespace poolproof::checker::detail
