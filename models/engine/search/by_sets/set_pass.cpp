// A pass by sets: a search of every schedule, which keeps for each core the set of tuples of parts
// that go with it (see split_state.hpp). It runs a move once for a core and the moving thread's
// part, and applies the resulting rule to every tuple that has that part.
//
// The sets hold only reachable states. A core that is not pending has had every move of its every
// tuple run and applied, so when none is pending they hold all. The pass keeps no paths, so it can
// only show that nothing is violated. docs/checker.md has the argument.
#include <algorithm>
#include <deque>
#include <utility>

#include "engine/search/by_sets/set_graph.hpp"
#include "engine/search/by_sets/split_state.hpp"
#include "engine/search/by_sets/tuple_sets.hpp"
#include "engine/search/pass.hpp"
#include "engine/state/invariant.hpp"

namespace poolproof::checker::detail {
namespace {

using Set = TupleSets::Set;

constexpr std::uint64_t work_between_checks = 256;
constexpr std::size_t fewest_bytes_to_collect = 16U << 20U;

// Where a move stands for fewer states than this, the search by single states is as fast.
constexpr std::uint64_t moves_on_trial = 30'000;
constexpr std::uint64_t fewest_states_a_move = 3;

class SetPass {
 public:
  SetPass(Search& search, Persistence persistence)
      : search_(search),
        persistence_(persistence),
        budget_(search.budget),
        machine_(search.program, findings_, search.machine_options(std::nullopt)),
        state_(machine_) {}

  PassEnd run() {
    const SplitState::Pieces first = state_.split();
    if (first.core != 0) reach(first.core, TupleSets::unit, {.given = first.parts});
    for (; !pending_.empty() && may_go_on(); pending_.pop_front()) {
      visit(pending_.front());
      if (persistence_ == Persistence::on_trial) judge_trial();
    }
    budget_.used.states += sets_.count(reached_);
    if (has_trouble() || !budget_.exhausted.empty()) return PassEnd::stopped;
    if (machine_.has_new_habits()) return PassEnd::stopped;
    if (search_.conflicts.stale()) return PassEnd::stale;
    if (cut_short_ || graph_.may_cycle(budget_)) return PassEnd::stopped;
    POOLPROOF_INVARIANT(pending_.empty());
    search_.findings.absorb(findings_);
    return PassEnd::covered_all;
  }

 private:
  /// What the current visit knows of a part.
  struct Trial {
    std::uint64_t visit = 0;  ///< The latest that has it among its links.
    bool blocked = false;
  };

  bool has_trouble() const { return !findings_.violations.empty() || !findings_.limit.empty(); }

  /// Once this is false it stays so. It is asked before each piece of work.
  bool may_go_on() {
    if (has_trouble() || cut_short_) return false;
    if (++work_ % work_between_checks != 0) return true;
    // A stale pass goes on for a little, so that one repeat serves for many lessons.
    if (search_.conflicts.stale()) give_up_at_ = std::min(give_up_at_, work_ * 17 / 16 + 2000);
    const std::size_t bytes = state_.bytes_used() + graph_.bytes_used() + sets_.bytes_used();
    cut_short_ = bytes > budget_.limits().memory_bytes || state_.full() || sets_.full() ||
                 work_ >= give_up_at_ || !budget_.has_time();
    return !cut_short_;
  }

  void judge_trial() {
    const std::uint64_t moves = budget_.moves - first_move_;
    if (moves < moves_on_trial) return;
    persistence_ = Persistence::to_the_end;
    if (sets_.count(reached_) < fewest_states_a_move * moves) cut_short_ = true;
  }

  void collect_garbage() {
    if (sets_.bytes_used() < collect_at_) return;
    sets_.keep_only(reached_);
    collect_at_ = 2 * sets_.bytes_used() + fewest_bytes_to_collect;
  }

  /// Adds to a core's set what a rule makes of `source`.
  void reach(CoreId core, Set source, const Rule& rule) {
    if (core >= reached_.size()) {
      reached_.resize(state_.cores() + 1);
      is_pending_.resize(reached_.size());
      is_visited_.resize(reached_.size());
    }
    const Set all = sets_.add_image(reached_[core], source, rule.taken, rule.given);
    if (all == reached_[core]) return;
    reached_[core] = all;
    if (is_pending_[core]) return;
    is_pending_[core] = true;
    pending_.push_back(core);
  }

  void visit(CoreId core) {
    POOLPROOF_INVARIANT(is_pending_[core] && reached_[core] != TupleSets::empty);
    ++visits_;
    collect_garbage();
    if (!is_visited_[core]) try_moves(core, {});
    is_visited_[core] = true;
    try_new_parts(core);
    if (!may_go_on()) return;
    // Shifts come first and all at once, or each would cost a visit of its own.
    shifts_.clear();
    for (const SetGraph::Link& link : graph_.links_from(core)) {
      const Rule& rule = graph_.rule_of(link);
      if (is_shift(core, link)) shifts_.push_back({rule.taken[0], rule.given[0]});
    }
    const Set tuples = sets_.close(reached_[core], shifts_);
    reached_[core] = tuples;
    is_pending_[core] = false;  // From here on, a link back to this core calls for another visit.
    sets_.for_each_where(
        tuples, [&](Part part) { return trial_of(part).blocked && may_go_on(); },
        [&](const Tuple& tuple) { try_rest(core, tuple); });
    for (const SetGraph::Link& link : graph_.links_from(core)) {
      if (link.to != 0 && !is_shift(core, link)) reach(link.to, tuples, graph_.rule_of(link));
    }
  }

  /// Whether a move changes one part and nothing else.
  bool is_shift(CoreId core, const SetGraph::Link& link) const {
    return link.to == core && graph_.rule_of(link).is_of_a_part();
  }

  Trial& trial_of(Part part) {
    if (part / max_threads >= trials_.size()) trials_.resize(state_.parts());
    return trials_[part / max_threads];
  }

  /// Runs the moves of each part that the core's set has gained since its last visit.
  void try_new_parts(CoreId core) {
    for (const SetGraph::Link& link : graph_.links_from(core)) {
      const Rule& rule = graph_.rule_of(link);
      if (!rule.is_of_a_part()) continue;
      trial_of(rule.taken[0]) = {visits_, rule.kind == Rule::Kind::blocked};
    }
    untried_.clear();
    sets_.list_parts(reached_[core], untried_);
    std::erase_if(untried_, [&](Part part) { return trial_of(part).visit == visits_; });
    // To change the thread that is in place takes system calls.
    std::ranges::sort(untried_, {}, thread_of);
    while (!untried_.empty()) {
      const Part part = untried_.back();
      untried_.pop_back();
      if (trial_of(part).visit == visits_) continue;
      const bool moves = try_moves(core, {part});
      trial_of(part) = {visits_, !moves};
      if (!moves) graph_.add(core, {Rule::Kind::blocked, thread_of(part), {part}}, 0);
    }
  }

  /// Runs the moves of the one part given, or else of the threads in the core. Says whether there
  /// were any.
  bool try_moves(CoreId core, const Tuple& part) {
    return run_moves(core, part, [&](Move move) {
      return part.empty() ? !is_rest(move) : move.thread == thread_of(part[0]);
    });
  }

  /// Only a state in which no loose thread can step may be a rest or a deadlock.
  void try_rest(CoreId core, const Tuple& tuple) {
    const auto is_known = [&](const SetGraph::Link& link) {
      const Rule& rule = graph_.rule_of(link);
      return rule.thread == 0 && !tuple.empty() && rule.taken == tuple;
    };
    if (std::ranges::any_of(graph_.links_from(core), is_known)) return;
    run_moves(core, tuple, [&](Move move) { return is_rest(move); });
  }

  bool is_rest(Move move) const {
    return meaning_of(machine_.world().request_of(move.thread)).directs;
  }

  template <class Wanted>
  bool run_moves(CoreId core, const Tuple& parts, Wanted wanted) {
    if (!may_go_on()) return false;
    state_.assemble(core, parts);
    moves_.clear();
    machine_.list_moves(moves_);
    std::erase_if(moves_, [&](Move move) { return !wanted(move); });
    for (std::size_t index = 0; index < moves_.size() && !has_trouble(); ++index) {
      const Move move = moves_[index];
      if (index > 0) state_.assemble(core, parts);
      machine_.take(move);
      ++budget_.moves;
      const std::size_t cores = state_.cores();
      SplitState::Pieces after = state_.split();
      if (state_.cores() == cores) ++budget_.used.executions;
      if (after.core == core) {  // The new part goes with this core too.
        untried_.insert(untried_.end(), after.parts.begin(), after.parts.end());
      }
      const auto kind = move.kind == MoveKind::step ? Rule::Kind::step : Rule::Kind::waking;
      graph_.add(core, {kind, move.thread, parts, std::move(after.parts)}, after.core);
    }
    return !moves_.empty();
  }

  Search& search_;
  Persistence persistence_;
  Budget& budget_;
  std::uint64_t first_move_ = budget_.moves;
  Findings findings_;  ///< Its traces mean nothing.
  Machine machine_;
  SplitState state_;
  TupleSets sets_;
  SetGraph graph_;

  // By core.
  std::vector<Set> reached_;
  std::vector<bool> is_pending_;
  std::vector<bool> is_visited_;

  std::deque<CoreId> pending_;
  std::vector<Trial> trials_;
  std::vector<Part> untried_;
  std::vector<TupleSets::Shift> shifts_;
  std::vector<Move> moves_;
  std::uint64_t visits_ = 0;
  std::uint64_t work_ = 0;
  bool cut_short_ = false;
  std::uint64_t give_up_at_ = ~std::uint64_t{0};
  std::size_t collect_at_ = fewest_bytes_to_collect;
};

}  // namespace

PassEnd run_set_pass(Search& search, Merging merging, Persistence persistence) {
  search.conflicts.begin_pass(merging);
  return SetPass(search, persistence).run();
}

}  // namespace poolproof::checker::detail
