// The operations of a test harness: model::pause and await, await_rest, offer_time_out and remark.
//
// Invariant: the engine cannot see what these depend on, so each conflicts with every other step.
#include <bit>

#include "engine/semantics/meaning.hpp"

namespace poolproof::checker::detail {
namespace {

void depend_on_all(const Request& /*request*/, Footprint& footprint) {
  footprint.depends_on_all = true;
}

bool can_end_pause(const World& world, int thread) {
  const Request& pause = world.request_of(thread);
  return pause.first == 0 || pause.predicate_holds;
}

Meaning::Predicate predicate_of(const Request& pause) {
  return pointer_of<const std::function<bool()>>(pause.first);
}

bool offers(const Request& rest) { return Resting(rest.first) == Resting::offers; }

void check_rest(Context& context, const Request& rest) {
  if (context.current != 0) context.refuse("Only thread 0 may wait for rest.");
  if (offers(rest)) context.inspect_threads();
}

// Pick 0 fires no time-out, and each other pick fires one.
int time_outs_to_pick(const World& world, const Request& rest) {
  return offers(rest) ? 1 + std::popcount(world.requesting(is_timed_sleep)) : 1;
}

bool fire_time_out(Step& step) {
  const World& world = step.context.world;
  const int pick = world.phase == Phase::explored ? step.move.pick : 1;
  const ThreadSet pending = world.requesting(is_timed_sleep);
  if (pick == 0 || pending == 0) return false;
  const auto sleeper = static_cast<std::uint8_t>(first_of(pending, pick - 1));
  perform(step.context, {sleeper, MoveKind::time_out});
  return true;
}

Answer end_rest(Step& step) {
  World& world = step.context.world;
  bool fired = false;
  if (offers(step.request)) {
    fired = fire_time_out(step);
  } else {
    for (int each = 1; each < int(world.thread_count); ++each) step.context.races->order(each, 0);
    step.report();
  }
  world.request_of(0) = {};
  return fired ? 1 : 0;
}

std::string describe_model(Names& /*names*/, const Operation& operation) {
  if (operation.action == Action::pause) return "goes on";
  if (operation.action == Action::rest) return "finds the other threads at rest";
  return "remarks " + std::to_string(operation.before) + ", " + std::to_string(operation.after);
}

}  // namespace

Meaning define(Of<Action::pause>) {
  return {.ready = can_end_pause,
          .predicate = predicate_of,
          .mover = Mover::right,
          .footprint = depend_on_all,
          .exposed = [](const Request& pause) { return predicate_of(pause) != nullptr; },
          .check = check_nothing,
          .perform = [](Step& step) { return step.complete(); },
          .describe = describe_model};
}

Meaning define(Of<Action::rest>) {
  return {.ready = [](const World& world, int thread) { return offers(world.request_of(thread)); },
          .picks = time_outs_to_pick,
          .directs = true,
          .footprint = depend_on_all,
          .check = check_rest,
          .perform = end_rest,
          .describe = describe_model,
          .eventful = false};
}

Meaning define(Of<Action::remark>) { return {.describe = describe_model, .eventful = false}; }

}  // namespace poolproof::checker::detail
