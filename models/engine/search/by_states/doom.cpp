#include "engine/search/by_states/doom.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "engine/trace/endless.hpp"

namespace poolproof::checker::detail {
namespace {

/// The states that are known to lead to an end.
class WaysOut {
 public:
  explicit WaysOut(std::span<const Edge> edges) {
    StateId last = 0;
    for (const Edge& edge : edges) last = std::max({last, edge.from, edge.to});
    known_.resize(last + 1);
    ends_.resize(last + 2);
    for (const Edge& edge : edges) ++ends_[edge.to];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    sources_.resize(edges.size());
    for (const Edge& edge : edges) sources_[--ends_[edge.to]] = edge.from;
    add(0);
  }

  bool has(StateId id) const { return known_[id]; }

  void add(StateId id) {
    known_[id] = true;
    for (std::vector<StateId> pending{id}; !pending.empty();) {
      const StateId next = pending.back();
      pending.pop_back();
      for (std::size_t index = ends_[next]; index < ends_[next + 1]; ++index) {
        if (!known_[sources_[index]]) pending.push_back(sources_[index]);
        known_[sources_[index]] = true;
      }
    }
  }

 private:
  std::vector<bool> known_;
  std::vector<std::uint32_t>
      ends_;  ///< A state's predecessors are sources_[ends_[id], ends_[id + 1]).
  std::vector<StateId> sources_;
};

}  // namespace

// A pass keeps an edge on its way back, so the first are the deepest, and settle the most.
void look_for_doom(const Program& program, const VisitedSet& states, std::span<const Edge> edges,
                   Findings& findings) {
  constexpr std::string_view counted = "a loop that never repeats a state";
  WaysOut ways(edges);
  for (const Edge& edge : edges) {
    if (ways.has(edge.from)) continue;
    Machine machine(program, findings, {});
    follow_transitions(machine, stem_to(states, edge.from));
    const Prospect prospect = prospect_of(machine);
    if (prospect == Prospect::doomed) return report_doom(machine);
    // A thread that was left parked for good may have had more to do.
    if (!findings.counted_spin.empty()) return findings.note_limit(counted);
    if (prospect == Prospect::unknown) {
      go_round_fairly(machine, 1000);
      findings.counted_spin = machine.choices();
      return findings.note_limit(counted);
    }
    ways.add(edge.from);
  }
}

}  // namespace poolproof::checker::detail
