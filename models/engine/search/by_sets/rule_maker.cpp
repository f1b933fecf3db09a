#include "engine/search/by_sets/rule_maker.hpp"

#include <algorithm>
#include <utility>

namespace poolproof::checker::detail {

namespace {

// With no choices, no trace replaces these.
Findings without_traces(const Findings& known) {
  Findings findings;
  for (const auto& [property, trace] : known.violations) findings.add(property, "", {}, 0);
  return findings;
}

}  // namespace

RuleMaker::RuleMaker(Search& search, Depots& depots, std::function<bool()> may_go_on)
    : budget_(search.budget),
      depots_(depots),
      may_go_on_(std::move(may_go_on)),
      findings_(without_traces(search.findings)),
      machine_(search.program, findings_, search.machine_options(std::nullopt)),
      state_(machine_, findings_, depots) {}

Link RuleMaker::start() {
  rule_.kind = Rule::Kind::step;
  return describe(0, {}, only(0));
}

void RuleMaker::run(Errand& errand, std::vector<Link>& links, std::size_t most) {
  if (errand.is_first) run_moves(errand.core, {}, links, [&](Move move) { return !is_rest(move); });
  // To change the thread that is in place may take system calls, so one level follows another.
  std::vector<Place>& untried = errand.parts;
  while (!untried.empty() && links.size() < most && may_go_on_()) {
    const Place place = untried.back();
    untried.pop_back();
    const auto rank = std::ranges::lower_bound(errand.tried, place);
    if (rank != errand.tried.end() && *rank == place) continue;
    errand.tried.insert(rank, place);
    shifted_.clear();
    run_moves(errand.core, {&place, 1}, links,
              [&](Move move) { return move.thread == state_.levels().all()[place.level]; });
    untried.insert(untried.end(), shifted_.begin(), shifted_.end());
    if (!moves_.empty()) continue;
    rule_ = {Rule::Kind::blocked, {{place, place}}};
    links.push_back(link_to(0));
  }
}

void RuleMaker::run_rest(CoreId core, std::span<const Place> tuple, std::vector<Link>& links) {
  run_moves(core, tuple, links, [&](Move move) { return is_rest(move); });
}

bool RuleMaker::is_rest(Move move) const {
  return meaning_of(machine_.world().request_of(move.thread)).directs;
}

template <class Wanted>
void RuleMaker::run_moves(CoreId core, std::span<const Place> places, std::vector<Link>& links,
                          Wanted wanted) {
  state_.assemble(core, places);
  moves_.clear();
  if (!machine_.ended()) machine_.list_moves(moves_);
  std::erase_if(moves_, [&](Move move) { return !wanted(move); });
  const ThreadSet unfinished = machine_.world().unfinished;
  for (std::size_t index = 0; index < moves_.size() && !has_trouble(); ++index) {
    const Move move = moves_[index];
    if (index > 0) state_.assemble(core, places);
    rule_.kind = move.kind == MoveKind::step ? Rule::Kind::step : Rule::Kind::waking;
    if (is_rest(move)) rule_.kind = Rule::Kind::rest;
    machine_.take(move);
    ++budget_.moves;
    links.push_back(describe(move.thread, places, unfinished));
    if (links.back().to == core && rule_.replaces()) shifted_.push_back(rule_.changes[0].after);
  }
}

/// Takes apart the state that a move has led to. The rest is of the state that it left.
Link RuleMaker::describe(int mover, std::span<const Place> places, ThreadSet unfinished) {
  const SplitState::Pieces pieces = state_.split();
  if (!pieces.is_new) ++budget_.used.executions;
  const World& world = machine_.world();
  const auto outside = [&](ThreadSet existing, int thread) {
    if (!includes(existing, thread)) return Rule::no_thread;
    const bool is_nameless = machine_.renames() && !includes(world.numbered, thread);
    return is_nameless ? Rule::nameless_in_core : Rule::in_core(thread);
  };
  std::array<Rule::Change, max_threads> changes;  // NOLINT(*-member-init)
  const ThreadSet threads = unfinished | world.unfinished;
  for (const int thread : ThreadsIn{threads}) {
    changes[thread] = {outside(unfinished, thread), outside(world.unfinished, thread)};
  }
  for (const Place place : places) changes[state_.levels().all()[place.level]].before = place;

  std::array<std::uint8_t, max_threads> ranks{};  // Among the absent threads.
  ThreadSet absent = 0;
  for (std::uint32_t level = 0; const int thread : pieces.levels.all()) {
    if (pieces.parts[thread] != 0) {
      changes[thread].after = {level, pieces.parts[thread]};
    } else {
      ranks[thread] = std::popcount(absent);
      absent |= only(thread);
    }
    ++level;
  }
  rule_.changes.assign({changes[mover]});
  for (const int thread : ThreadsIn{threads & ~only(mover)}) {
    const auto [before, after] = changes[thread];
    if (before != after || before.level != Rule::no_level) rule_.changes.push_back({before, after});
  }
  rule_.order.clear();
  for (const int thread : state_.levels().all()) {
    if (includes(absent, thread)) rule_.order.push_back(ranks[thread]);
  }
  if (std::ranges::is_sorted(rule_.order)) rule_.order.clear();
  return link_to(pieces.core);
}

Link RuleMaker::link_to(CoreId core) {
  rule_.encode(words_);
  return {depots_.rules.intern(words_), core};
}

}  // namespace poolproof::checker::detail
