// A pass by single states: a depth-first search of the schedules within a bound, or of all.
//
// Each move that a schedule within the bound makes from a state has been tried, or is waiting on
// the path of some process. So when every path is empty, every such schedule is covered.
#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "engine/search/by_states/diamonds.hpp"
#include "engine/search/by_states/doom.hpp"
#include "engine/search/by_states/path.hpp"
#include "engine/search/by_states/renamings.hpp"
#include "engine/search/by_states/spins.hpp"
#include "engine/search/components.hpp"
#include "engine/search/pass.hpp"
#include "engine/search/team.hpp"
#include "engine/state/address_space.hpp"

namespace poolproof::checker::detail {
namespace {

constexpr std::uint64_t moves_between_checks = 256;

// Once one execution has been cut short the pass cannot succeed, but it may still find violations.
constexpr std::uint64_t moves_after_limit = 100'000;

// The standard library looks 16 times before it sleeps.
constexpr int late_moves_on_a_path = 24;

// A fork costs about as much as a few hundred moves, and sharing the states ten thousand.
constexpr std::uint64_t moves_before_sharing = 20'000;
constexpr std::uint64_t moves_between_forks = 2000;

class StatePass {
 public:
  StatePass(Search& search, const PassPlan& plan)
      : search_(search),
        plan_(plan),
        budget_(search.budget),
        machine_(search.program, search.findings, search.machine_options(plan.bound)) {
    if (search.uses("cache")) visited_.emplace(plan.bound.has_value());
    if (visited_ && machine_.is_native()) spins_.emplace(machine_, search.findings);
    if (machine_.renames()) renamings_.emplace(Arena::instance().memory, search.findings);
    const bool knows_uses = search.uses("local-steps");
    if (visited_ && knows_uses && !plan.bound && search.uses("diamonds")) diamonds_.emplace();
  }

  PassEnd run() {
    arrive({}, plan_.bound.value_or(0));
    std::string refusal;
    // A helper must not unwind into the caller's code, of which it has only a copy.
    try {
      while (!path_.frames.empty() && may_go_on()) advance();
    } catch (const BadProgram& error) {
      if (!is_helper()) throw;
      refusal = error.what();
    } catch (const std::exception&) {
      if (!is_helper()) throw;
      budget_.stop(limit_on_allocation());
    }
    if (team_) rejoin(refusal);
    if (is_stale()) {
      return budget_.exhausted.empty() && !plan_.satisfied() ? PassEnd::stale : PassEnd::stopped;
    }
    if (left_work_undone()) return PassEnd::stopped;
    return bound_mattered_ ? PassEnd::covered : PassEnd::covered_all;
  }

  bool has_learned() const {
    return search_.suspects.lessons() != first_lessons_ || machine_.has_new_habits() ||
           (renamings_ && search_.findings.needs_names);
  }

  /// The states, if it kept them, and the edges between them.
  std::pair<std::optional<VisitedSet>, Log<Edge>> take_graph() {
    return {std::move(visited_), std::move(edges_)};
  }

 private:
  using Duty = VisitedSet::Duty;

  bool is_helper() const { return team_ && team_->is_helper(); }

  bool is_stale() const { return search_.conflicts.stale() || has_learned(); }

  bool left_work_undone() const {
    return !path_.frames.empty() || !budget_.exhausted.empty() || (team_ && team_->stopped());
  }

  /// Tries the current state's next move, or goes back if it has none.
  void advance() {
    Path::Frame& frame = path_.frames.back();
    // With no bound, every step of a state is tried at its first visit, and before its other moves.
    const bool all_tried = frame.next == frame.end;
    const bool steps_tried = all_tried || path_.moves[frame.next].kind != MoveKind::step;
    if (steps_tried && frame.acyclic) {
      (*visited_)[frame.way_in.to].acyclic.store(true, std::memory_order_relaxed);
    }
    if (all_tried) return leave();

    const Move move = path_.moves[frame.next++];
    if (diamonds_ && foresee(move)) return;
    machine_.restore(frame.snapshot);
    POOLPROOF_INVARIANT(!visited_ || spins_ || renamings_ ||
                        machine_.key() == (*visited_)[frame.way_in.to].key);
    POOLPROOF_INVARIANT(machine_.cost(move) <= 1);
    const int left = plan_.bound ? frame.preemptions_left - machine_.cost(move) : 0;
    POOLPROOF_INVARIANT(left >= 0);
    // The choices that this runs past are never listed, so the bound may have ruled some out.
    const bool slowed = spins_ && spins_->is_slowed(path_.frames.size() - 1, move.thread);
    const bool spent = plan_.bound && left == 0 && move.kind == MoveKind::step && !slowed;
    if (spent) bound_mattered_ = true;
    machine_.take(move, spent ? Pace::until_blocked : Pace::to_next_choice);
    if (is_late(move)) note_late_move();
    ++budget_.moves;
    ++own_moves_;
    const std::size_t steps = machine_.choices().size() - frame.snapshot.choices;
    POOLPROOF_INVARIANT(steps >= 1 && steps <= std::numeric_limits<std::uint8_t>::max());
    arrive({move, static_cast<std::uint8_t>(steps)}, left);
  }

  /// Does without the move, if it is known to lead to a state that has been seen. Spins must see
  /// each move that could be a spin.
  bool foresee(Move move) {
    const Path::Frame& frame = path_.frames.back();
    const Diamonds::Effect* const effect = diamonds_->find(move);
    if (effect == nullptr || frame.snapshot.stuck != 0 || effect->change == Key()) return false;
    const Key key = frame.snapshot.memory.key + effect->change;
    const StateId id = renamings_ ? renamings_->recall(key) : visited_->find(key);
    if (id == 0) return false;
    POOLPROOF_INVARIANT(leads_to(move, effect->transition.steps, key));
    ++budget_.moves;
    note_edge({frame.way_in.to, id, frame.ready, effect->transition});
    return true;
  }

  /// A move that stops at another step than it did has come to another state, and shows nothing.
  /// But only one that goes further may end the execution.
  bool leads_to(Move move, std::size_t steps, const Key& key) {
    const Machine::Snapshot& here = path_.frames.back().snapshot;
    machine_.restore(here);
    machine_.take(move);
    const std::size_t made = machine_.choices().size() - here.choices;
    if (machine_.ended()) return made > steps;
    return made != steps || machine_.key() == key;
  }

  /// A loop that counts its turns could read one old store for ever, and never repeat a state.
  void note_late_move() {
    const auto came_late = [](const Path::Frame& frame) {
      return is_late(frame.way_in.transition.move);
    };
    if (std::ranges::count_if(path_.frames, came_late) < late_moves_on_a_path) return;
    search_.findings.habits.learn(Habits::lingers);
  }

  /// Puts the machine's state on the path, unless nothing is left to do there.
  void arrive(Transition transition, int left) {
    Edge way_in{.from = path_.frames.empty() ? 0 : path_.frames.back().way_in.to,
                .ready = machine_.ready_on_the_way(),
                .transition = transition};
    if (machine_.ended()) {
      if (spins_ && !path_.frames.empty()) note_edge(way_in);
      return end_execution();
    }
    if (diamonds_ && !path_.frames.empty()) {
      const Key change = machine_.key() - path_.frames.back().snapshot.memory.key;
      diamonds_->learn({transition, change, machine_.uses()});
    }
    const Duty duty = visited_ ? visit(way_in, left) : Duty::all;
    if (duty == Duty::none) {
      end_execution();
      return note_edge(way_in);
    }
    const auto first = static_cast<std::uint32_t>(path_.moves.size());
    machine_.list_moves(path_.moves);
    POOLPROOF_INVARIANT(
        std::ranges::is_sorted(std::span(path_.moves).subspan(first), {}, &Move::kind));
    if (plan_.bound && (left == 0 || duty == Duty::favoured_thread)) drop_preemptions(first, left);
    // Under a bound, a later arrival may try more steps, so no state is ever known to be acyclic.
    path_.frames.push_back({.snapshot = machine_.save(),
                            .way_in = way_in,
                            .ready = machine_.ready() | machine_.due_to_wake(),
                            .preemptions_left = left,
                            .next = first,
                            .end = static_cast<std::uint32_t>(path_.moves.size()),
                            .acyclic = visited_ && !plan_.bound});
    if (diamonds_) diamonds_->descend();
    if (machine_.choices().size() > max_steps) stop_at_long_path();
  }

  /// Looks the machine's state up, and makes it the end of the edge.
  Duty visit(Edge& way_in, int left) {
    const Transition transition = way_in.transition;
    const Key key = spins_ ? spins_->arrive(path_.frames.size(), transition) : machine_.key();
    if (renamings_) way_in.to = renamings_->recall(key);
    if (way_in.to != 0) return Duty::none;
    const auto [id, is_new] = renamings_
                                  ? renamings_->insert(*visited_, key, way_in.from, transition)
                                  : visited_->insert(key, way_in.from, transition);
    way_in.to = id;
    if (is_new) ++budget_.used.states;
    if (plan_.bound) return visited_->arrive(id, left, free_threads());
    return is_new ? Duty::all : Duty::none;
  }

  void stop_at_long_path() {
    constexpr std::ptrdiff_t steps_to_show = max_steps / 10;
    budget_.stop("the limit on steps");
    const auto start = machine_.choices().begin();
    if (spins_) search_.findings.counted_spin.assign(start, start + steps_to_show);
  }

  /// When no thread is favoured, a switch to any is free.
  ThreadSet free_threads() const {
    const ThreadSet favoured = machine_.favoured();
    return favoured != 0 ? favoured : ~ThreadSet{0};
  }

  void drop_preemptions(std::uint32_t first, int left) {
    std::vector<Move>& moves = path_.moves;
    const auto costs = [&](Move move) { return machine_.cost(move) > 0; };
    const auto dropped = std::remove_if(moves.begin() + first, moves.end(), costs);
    if (left == 0 && dropped != moves.end()) bound_mattered_ = true;
    moves.erase(dropped, moves.end());
  }

  void end_execution() {
    ++budget_.used.executions;
    if (search_.options.on_execution) search_.options.on_execution(machine_.choices());
  }

  void leave() {
    const Edge way_in = path_.frames.back().way_in;
    path_.pop();
    if (diamonds_) diamonds_->ascend();
    if (visited_ && !path_.frames.empty()) note_edge(way_in);
  }

  /// Keeps an edge from the current state, if it might lie on a cycle of steps. To tell whether it
  /// can end, a native program keeps all that it can count on.
  void note_edge(const Edge& edge) {
    const MoveKind kind = edge.transition.move.kind;
    if (!is_dependable(edge.transition.move)) return;
    if (!spins_ && (kind != MoveKind::step || (*visited_)[edge.to].acyclic)) return;
    POOLPROOF_INVARIANT(edge.from == path_.frames.back().way_in.to);
    path_.frames.back().acyclic = false;
    edges_[edges_.next_place()] = edge;
    edges_.keep();
  }

  bool may_go_on() {
    const Path::Frame& frame = path_.frames.back();
    if (frame.next == frame.end) return true;  // Leaving costs nothing.
    if (!budget_.has_executions() || plan_.satisfied()) return false;
    if (own_moves_ < next_check_) return true;
    next_check_ = own_moves_ + moves_between_checks;

    // A stale pass goes on for a little, so that one repeat serves for many lessons.
    if (is_stale()) give_up_within(own_moves_ / 16 + 500);
    if (!search_.findings.limit.empty()) give_up_within(moves_after_limit);
    if (bytes_used() > budget_.limits().memory_bytes) budget_.stop("the memory limit");
    if (edges_.full() || (visited_ && visited_->full())) budget_.stop(limit_on_allocation());
    if (own_moves_ >= next_fork_ && search_.jobs() > 1) share_work();
    return budget_.has_time() && own_moves_ < give_up_at_ && !(team_ && team_->stopped());
  }

  void give_up_within(std::uint64_t moves) {
    give_up_at_ = std::min(give_up_at_, own_moves_ + moves);
  }

  /// With what the search for a livelock will need.
  std::size_t bytes_used() const {
    return machine_.bytes_used() + path_.frames.capacity() * sizeof(Path::Frame) +
           edges_.size() * (sizeof(Edge) + Components::bytes_per_arc) +
           (visited_ ? visited_->bytes_used() : 0);
  }

  void share_work() {
    if (!team_ && visited_) {
      // The states and the edges each get this much, and the search needs room beside them.
      const std::size_t bytes = std::min(budget_.limits().memory_bytes, address_space_left() / 4);
      visited_ = visited_->shared_copy(bytes);
      edges_ = edges_.shared_copy(bytes);
    }
    if (!team_) team_.emplace(search_.jobs(), budget_);
    const Team::Fork fork = team_->try_fork();
    if (fork == Team::Fork::none) return;
    next_fork_ = own_moves_ + moves_between_forks;
    path_.keep_half(fork == Team::Fork::child ? 0 : 1);
    if (fork == Team::Fork::parent) return;
    edges_.drop_batch();
    if (visited_) visited_->drop_batch();
  }

  /// Only the first process returns from this, and then knows all that the helpers found.
  void rejoin(const std::string& refusal) {
    if (left_work_undone() || !refusal.empty()) team_->stop();
    if (is_helper()) {
      team_->resign([&] {
        return Report{search_.findings, search_.conflicts.lessons(), budget_.exhausted, refusal,
                      bound_mattered_,  search_.suspects.records()};
      });
    }
    team_->gather([&](const Report& report) {
      if (!report.refusal.empty()) throw BadProgram(report.refusal);
      search_.findings.absorb(report.findings);
      search_.conflicts.absorb(report.lessons);
      search_.suspects.absorb(report.suspects);
      budget_.stop(report.exhausted);
      if (report.bound_mattered) bound_mattered_ = true;
    });
  }

  Search& search_;
  const PassPlan& plan_;
  Budget& budget_;
  std::uint64_t first_lessons_ = search_.suspects.lessons();
  Machine machine_;
  std::optional<Spins> spins_;
  std::optional<Diamonds> diamonds_;
  std::optional<Renamings> renamings_;
  Path path_;
  std::optional<VisitedSet> visited_;
  Log<Edge> edges_;
  std::optional<Team> team_;
  bool bound_mattered_ = false;

  // In moves of this process.
  std::uint64_t own_moves_ = 0;
  std::uint64_t next_check_ = 0;
  std::uint64_t next_fork_ = moves_before_sharing;
  std::uint64_t give_up_at_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace

PassEnd run_state_pass(Search& search, const PassPlan& plan) {
  search.budget.used.bound = plan.bound;
  search.conflicts.begin_pass(plan.merging);
  const bool renames = search.renames(plan.bound);
  std::optional<StatePass> pass(std::in_place, search, plan);
  const PassEnd end = pass->run();
  if (end == PassEnd::stale || search.findings.violations.contains("deadlock")) return end;
  if (pass->has_learned()) return end;
  const auto [states, edges] = pass->take_graph();
  pass.reset();  // Only one machine runs at a time.
  if (!states) return end;
  // Round a cycle of shapes the threads may change places, so its fairness cannot be judged.
  if (renames && has_step_cycle(edges.items())) {
    search.findings.needs_names = true;
    return end == PassEnd::stopped ? end : PassEnd::stale;
  }
  if (renames) return end;
  if (const std::optional<Lasso> lasso = find_livelock(*states, edges.items())) {
    record_livelock(search.program, *lasso, search.findings);
  } else if (search.program.native != nullptr && end != PassEnd::stopped) {
    look_for_doom(search.program, *states, edges.items(), search.findings);
  }
  return end;
}

}  // namespace poolproof::checker::detail
