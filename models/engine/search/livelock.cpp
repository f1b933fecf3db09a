#include "engine/search/livelock.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/search/components.hpp"

namespace poolproof::checker::detail {
namespace {

using Edges = std::vector<const Edge*>;

// Peels off the states that no edge enters, again and again. Usually nothing is left.
Edges edges_after_cycles(const StateGraph& graph) {
  const std::span<const Edge> edges = graph.edges();
  if (edges.empty()) return {};
  constexpr std::uint32_t none = ~0U;
  struct Links {
    std::uint32_t entering = 0;
    std::uint32_t first_leaving = none;
  };
  std::vector<Links> links(graph.size() + 1);
  std::vector<std::uint32_t> next_leaving(edges.size());
  for (std::uint32_t index = 0; index < edges.size(); ++index) {
    if (edges[index].from == 0) continue;
    ++links[edges[index].to].entering;
    next_leaving[index] = std::exchange(links[edges[index].from].first_leaving, index);
  }
  std::vector<StateId> sources;
  for (StateId id = 1; id < links.size(); ++id) {
    if (links[id].entering == 0) sources.push_back(id);
    while (!sources.empty()) {
      std::uint32_t index = std::exchange(links[sources.back()].first_leaving, none);
      for (sources.pop_back(); index != none; index = next_leaving[index]) {
        if (--links[edges[index].to].entering == 0) sources.push_back(edges[index].to);
      }
    }
  }
  Edges left;
  for (const Edge& edge : edges) {
    if (links[edge.from].entering != 0) left.push_back(&edge);
  }
  return left;
}

ThreadSet stepping_in(const Edges& edges) {
  ThreadSet threads = 0;
  for (const Edge* edge : edges) threads |= only(edge->stride.move.thread);
  return threads;
}

// A component that starves a thread may still hold a fair cycle, among the states in which that
// thread cannot step. Each level of recursion rules out one more thread.
Edges fair_component(const Edges& edges) {
  std::map<std::uint32_t, Edges> inner;
  std::vector<Arc> arcs;
  for (const Edge* edge : edges) arcs.push_back({edge->from, edge->to});
  auto next = edges.begin();
  for (const std::uint32_t label : components_of(std::move(arcs))) {
    const Edge* const edge = *next++;
    if (label != on_no_cycle) inner[label].push_back(edge);
  }
  for (auto& [label, component] : inner) {
    const ThreadSet stepping = stepping_in(component);
    const auto starves = [&](const Edge* edge) { return (edge->ready & ~stepping) != 0; };
    if (std::erase_if(component, starves) == 0) return component;
    if (Edges found = fair_component(component); !found.empty()) return found;
  }
  return {};
}

// The shortest walk from `start` whose last edge is wanted.
template <class Wanted>
Edges walk(const std::multimap<StateId, const Edge*>& leaving, StateId start, Wanted wanted) {
  std::unordered_map<StateId, const Edge*> reached_by{{start, nullptr}};
  for (std::deque<StateId> pending{start};; pending.pop_front()) {
    for (auto [entry, end] = leaving.equal_range(pending.front()); entry != end; ++entry) {
      const Edge* edge = entry->second;
      if (wanted(*edge)) {
        Edges path;
        for (; edge != nullptr; edge = reached_by[edge->from]) path.push_back(edge);
        return {path.rbegin(), path.rend()};
      }
      if (reached_by.emplace(edge->to, edge).second) pending.push_back(edge->to);
    }
  }
}

}  // namespace

std::optional<Lasso> find_livelock(const StateGraph& graph) {
  const Edges component = fair_component(edges_after_cycles(graph));
  if (component.empty()) return std::nullopt;
  std::multimap<StateId, const Edge*> leaving;
  for (const Edge* edge : component) leaving.emplace(edge->from, edge);

  Lasso lasso;
  const StateId start = leaving.begin()->first;
  for (StateId id = start; graph[id].parent != 0; id = graph[id].parent) {
    lasso.stem.push_back(graph[id].stride);
  }
  std::ranges::reverse(lasso.stem);

  StateId here = start;
  for (ThreadSet owed = stepping_in(component); owed != 0 || here != start;) {
    const Edges path = walk(leaving, here, [&](const Edge& edge) {
      return owed != 0 ? (owed & only(edge.stride.move.thread)) != 0 : edge.to == start;
    });
    for (const Edge* edge : path) lasso.cycle.push_back(edge->stride);
    owed &= ~stepping_in(path);
    here = path.back()->to;
  }
  return lasso;
}

}  // namespace poolproof::checker::detail
