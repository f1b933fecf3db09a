#include "engine/search/by_states/livelock.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "engine/search/components.hpp"

namespace poolproof::checker::detail {
namespace {

using Edges = std::vector<Edge>;

ThreadSet stepping_in(const Edges& edges) {
  ThreadSet threads = 0;
  for (const Edge& edge : edges) threads |= only(edge.transition.move.thread);
  return threads;
}

// One cycle can take every edge of a component, and it is fair unless some edge passes over a
// thread that steps on none. No fair cycle takes such an edge, but one may remain among the others.
// Each level of recursion rules out one more thread.
Edges fair_component(std::span<const Edge> edges) {
  for (auto& [label, component] : cyclic_components(edges)) {
    if (component.front().from == 0) continue;  // The unfilled places of the log.
    const ThreadSet stepping = stepping_in(component);
    const auto starves = [&](const Edge& edge) { return (edge.ready & ~stepping) != 0; };
    const std::size_t dropped = std::erase_if(component, [&](const Edge& edge) {
      return starves(edge) || edge.transition.move.kind != MoveKind::step;
    });
    if (dropped == 0) return component;
    if (Edges inner = fair_component(component); !inner.empty()) return inner;
  }
  return {};
}

// The shortest walk from `start` whose last edge is wanted. Within a component there always is one.
template <class Wanted>
Edges walk(const std::multimap<StateId, Edge>& leaving, StateId start, Wanted wanted) {
  std::unordered_map<StateId, const Edge*> reached_by{{start, nullptr}};
  for (std::deque<StateId> pending{start};; pending.pop_front()) {
    POOLPROOF_INVARIANT(!pending.empty());
    for (auto [entry, end] = leaving.equal_range(pending.front()); entry != end; ++entry) {
      const Edge* edge = &entry->second;
      if (wanted(*edge)) {
        Edges path;
        for (; edge != nullptr; edge = reached_by[edge->from]) path.push_back(*edge);
        return {path.rbegin(), path.rend()};
      }
      if (reached_by.emplace(edge->to, edge).second) pending.push_back(edge->to);
    }
  }
}

}  // namespace

std::vector<Transition> stem_to(const VisitedSet& states, StateId id) {
  std::vector<Transition> stem;
  for (; states[id].parent != 0; id = states[id].parent) stem.push_back(states[id].from_parent);
  std::ranges::reverse(stem);
  return stem;
}

void follow_transitions(Machine& machine, std::span<const Transition> transitions) {
  for (const auto& [move, steps] : transitions) {
    for (int step = 0; step < steps; ++step) {
      if (machine.ended()) throw Diverged("the program does not repeat under the same schedule");
      machine.take(step == 0 ? move : Move{move.thread});
    }
  }
}

bool has_step_cycle(std::span<const Edge> edges) {
  return std::ranges::any_of(cyclic_components(edges), [](const auto& component) {
    return component.second.front().from != 0;
  });
}

std::optional<Lasso> find_livelock(const VisitedSet& states, std::span<const Edge> edges) {
  const Edges component = fair_component(edges);
  if (component.empty()) return std::nullopt;
  std::multimap<StateId, Edge> leaving;
  for (const Edge& edge : component) leaving.emplace(edge.from, edge);

  const StateId start = leaving.begin()->first;
  Lasso lasso{stem_to(states, start)};

  // A shorter cycle than all of the component is as fair, if each of its threads has a turn.
  StateId here = start;
  for (ThreadSet owed = stepping_in(component); owed != 0 || here != start;) {
    const Edges path = walk(leaving, here, [&](const Edge& edge) {
      return owed != 0 ? (owed & only(edge.transition.move.thread)) != 0 : edge.to == start;
    });
    for (const Edge& edge : path) lasso.cycle.push_back(edge.transition);
    owed &= ~stepping_in(path);
    here = path.back().to;
  }
  return lasso;
}

void record_livelock(const Program& program, const Lasso& lasso, Findings& findings) {
  Machine machine(program, findings, {});
  follow_transitions(machine, lasso.stem);
  const std::size_t cycle_start = machine.choices().size();
  follow_transitions(machine, lasso.cycle);
  machine.report_livelock(cycle_start, 0);
}

}  // namespace poolproof::checker::detail
