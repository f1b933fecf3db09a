// A livelock is a fair cycle of steps: one in which every thread that can ever step does. Time-outs
// and spurious wake-ups need never happen, so they are no part of one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/search/visited_set.hpp"

namespace poolproof::checker::detail {

struct Edge {
  StateId from;
  StateId to;
  ThreadSet ready;  ///< The threads that could step anywhere on the way.
  Transition transition;
};

/// A way from the first state into a cycle, and once round it.
struct Lasso {
  std::vector<Transition> stem;
  std::vector<Transition> cycle;
};

/// The way by which a pass first came to a state.
std::vector<Transition> stem_to(const VisitedSet& states, StateId id);

/// Runs them a step at a time, on a machine that merges none.
void follow_transitions(Machine& machine, std::span<const Transition> transitions);

bool has_step_cycle(std::span<const Edge> edges);

std::optional<Lasso> find_livelock(const VisitedSet& states, std::span<const Edge> edges);

/// Runs the lasso a step at a time, which gives the choices that a trace needs.
void record_livelock(const Program& program, const Lasso& lasso, Findings& findings);

}  // namespace poolproof::checker::detail
