// Starting, joining and ending threads. A spawn happens before the new thread's first step, and
// its last step before the join.
//
// Invariant: threads are numbered as they start, and no number is used twice in one execution.
#include "engine/semantics/thread.hpp"

#include <algorithm>
#include <bit>

namespace poolproof::checker::detail {
namespace {

// A program that is right when an identity is reused is right when it is not, so it always is.
void reuse_identity(Context& context, int child) {
  World& world = context.world;
  for (const int spare : ThreadsIn{world.spare_identities}) {
    context.use(pseudo::end_of(spare), Use::read);  // It matters whether that one has ended yet.
  }
  const ThreadSet ended = world.spare_identities & ~world.unfinished;
  if (ended == 0) return;
  const int latest = static_cast<int>(std::bit_width(ended)) - 1;
  world.spare_identities &= ~only(latest);
  world.reused_identities[child] = static_cast<std::uint8_t>(thread_identity(context, latest) + 1);
}

// Suspects asks these whether one access can overlap another at all.
void inherit(const ThreadRecord& parent, ThreadRecord& child) {
  child.ended = parent.ended;
  child.lineage[0] = child.birth;
  std::copy(parent.lineage.begin(), parent.lineage.end() - 1, child.lineage.begin() + 1);
}

Answer spawn_thread(Step& step) {
  Context& context = step.context;
  World& world = context.world;
  const int parent = step.move.thread;
  const int child = static_cast<int>(world.thread_count);
  if (child == max_threads) context.hit_limit("the limit of 32 threads");
  ++world.thread_count;
  world.unfinished |= only(child);
  ++world.threads[parent].children;
  world.threads[child].birth = world.threads[parent].children * max_threads + parent;
  if (context.native != nullptr) inherit(world.threads[parent], world.threads[child]);
  context.fruitful = true;
  context.races->order(parent, child);
  if ((step.request.flags & reuses_id) != 0) reuse_identity(context, child);
  step.operation.after = child;
  const Answer answer = step.complete(child);
  const Request& request = step.request;
  context.launch(child, {pointer_of<void(void*)>(request.first), pointer_of<void>(request.second)});
  return answer;
}

int target_of(const Request& join) { return static_cast<int>(join.first); }

const void* handle_of(const Request& join) { return pointer_of<void>(join.second); }

bool can_join(const World& world, int thread) {
  return !includes(world.unfinished, target_of(world.request_of(thread)));
}

/// The target, and all that it has joined.
ThreadSet ended_before(const World& world, const Request& join) {
  return only(target_of(join)) | world.threads[target_of(join)].joined;
}

void join_footprint(const Request& join, Footprint& footprint) {
  footprint.follows = ended_before(footprint.memory.world(), join);
  footprint.add(pseudo::end_of(target_of(join)), Use::hold);
}

Answer join_thread(Step& step) {
  World& world = step.context.world;
  const int target = target_of(step.request);
  step.context.races->order(target, step.move.thread);
  world.threads[step.move.thread].joined |= ended_before(world, step.request);
  world.threads[target].joined = 0;
  if (step.context.native != nullptr) {
    world.threads[step.move.thread].ended |= only(target) | world.threads[target].ended;
  }
  step.operation.object = handle_of(step.request);
  step.operation.after = target;
  return step.complete();
}

Answer exit_thread(Step& step) {
  step.context.world.unfinished &= ~only(step.move.thread);
  step.context.heaps.unpin_all(step.move.thread);
  step.context.races->forget_object(pseudo::fenced_by(step.move.thread));
  step.context.races->forget_object(pseudo::seen_by(step.move.thread));
  step.context.fruitful = true;
  step.report();
  return std::nullopt;
}

std::string describe_thread(Names& names, const Operation& operation) {
  if (operation.action == Action::exit) return "ends";
  return (operation.action == Action::spawn ? "starts " : "joins ") + names.thread(operation.after);
}

}  // namespace

Meaning define(Of<Action::spawn>) {
  return {
      .mover = Mover::left,
      .footprint = [](const Request&, Footprint& uses) { uses.add(pseudo::numbering, Use::write); },
      .check = check_nothing,
      .perform = spawn_thread,
      .describe = describe_thread};
}

Meaning define(Of<Action::join>) {
  return {.ready = can_join,
          .mover = Mover::both,
          .footprint = join_footprint,
          .check = check_nothing,
          .perform = join_thread,
          .describe = describe_thread,
          .describe_wait = [](Names& names,
                              const Request& join) { return names.thread(join.first) + " to end"; },
          .blocker = handle_of};
}

Meaning define(Of<Action::exit>) {
  return {.footprint = [](const Request&,
                          Footprint& uses) { uses.add(pseudo::end_of(uses.thread), Use::hold); },
          .check = check_nothing,
          .perform = exit_thread,
          .describe = describe_thread};
}

}  // namespace poolproof::checker::detail
