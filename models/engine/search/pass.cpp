#include "engine/search/pass.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include "engine/search/livelock.hpp"
#include "engine/search/team.hpp"
#include "engine/state/address_space.hpp"

namespace poolproof::checker::detail {
namespace {

constexpr std::uint64_t moves_between_checks = 256;

// Once one execution has been cut short the pass cannot succeed, but it may still find violations.
constexpr std::uint64_t moves_after_limit = 100'000;

// A fork costs about as much as a few hundred moves, and sharing the graph ten thousand.
constexpr std::uint64_t moves_before_sharing = 20'000;
constexpr std::uint64_t moves_between_forks = 2000;

class Pass {
 public:
  Pass(Search& search, const PassPlan& plan)
      : search_(search),
        plan_(plan),
        budget_(search.budget),
        machine_(search.program, search.findings, search.machine_options()) {
    if (search.uses("cache")) graph_.emplace(plan.bound.has_value());
  }

  PassEnd run() {
    arrive({}, plan_.bound.value_or(0));
    try {
      while (!frames_.empty() && may_go_on()) advance();
    } catch (const std::exception& error) {
      if (!team_ || !team_->is_helper()) throw;
      const bool refused = dynamic_cast<const BadProgram*>(&error) != nullptr;
      refused ? void(refusal_ = error.what()) : budget_.stop(limit_on_allocation());
    }
    unfinished_ = !frames_.empty() || !budget_.exhausted.empty();
    if (team_) rejoin();
    if (search_.conflicts.stale()) {
      return budget_.exhausted.empty() && !plan_.satisfied() ? PassEnd::stale : PassEnd::stopped;
    }
    if (unfinished_) return PassEnd::stopped;
    return bound_mattered_ ? PassEnd::covered : PassEnd::covered_all;
  }

  std::optional<Lasso> livelock() const { return graph_ ? find_livelock(*graph_) : std::nullopt; }

 private:
  /// A state on the current path. Its moves are moves_[next, end), and lie above its parent's.
  struct Frame {
    Machine::Snapshot snapshot;
    Edge way_in;  ///< It ends at this state.
    int left;     ///< Preemptions.
    std::uint32_t next;
    std::uint32_t end;
    bool acyclic;  ///< No step tried so far may lead to a cycle.
  };

  void advance() {
    Frame& frame = frames_.back();
    // With no bound, every step of a state is tried at its first visit, and before its other moves.
    const bool steps_done = frame.next == frame.end || moves_[frame.next].kind != MoveKind::step;
    if (steps_done && frame.acyclic) {
      (*graph_)[frame.way_in.to].acyclic.store(true, std::memory_order_relaxed);
    }
    if (frame.next == frame.end) return leave();

    const Move move = moves_[frame.next++];
    machine_.restore(frame.snapshot);
    const int left = plan_.bound ? frame.left - machine_.cost(move) : 0;
    const bool spent = plan_.bound && left == 0 && move.kind == MoveKind::step;
    machine_.take(move, spent ? Pace::until_blocked : Pace::to_next_choice);
    bound_mattered_ = bound_mattered_ || spent;
    ++budget_.moves;
    ++own_moves_;
    const std::size_t steps = machine_.choices().size() - frame.snapshot.choices;
    arrive({move, static_cast<std::uint8_t>(steps)}, left);
  }

  void arrive(Stride stride, int left) {
    if (machine_.ended()) return end_execution();
    Edge way_in{frames_.empty() ? 0 : frames_.back().way_in.to, 0, machine_.ready_on_the_way(),
                stride};
    auto duty = StateGraph::Duty::all;
    if (graph_) {
      const auto [id, is_new] = graph_->find(machine_.key(), way_in.from, stride);
      way_in.to = id;
      budget_.used.states += is_new ? 1 : 0;
      if (plan_.bound) {
        const ThreadSet favoured = machine_.favoured();
        duty = graph_->arrive(id, left, favoured != 0 ? favoured : ~ThreadSet{0});
      } else if (!is_new) {
        duty = StateGraph::Duty::none;
      }
    }
    if (duty == StateGraph::Duty::none) {
      end_execution();
      return note_edge(way_in);
    }
    const auto first = static_cast<std::uint32_t>(moves_.size());
    list_moves(left, duty);
    frames_.push_back({machine_.save(), way_in, left, first,
                       static_cast<std::uint32_t>(moves_.size()), graph_ && !plan_.bound});
    if (machine_.choices().size() > max_steps) budget_.stop("the limit on steps");
  }

  void end_execution() {
    ++budget_.used.executions;
    if (search_.options.on_execution) search_.options.on_execution(machine_.choices());
  }

  void list_moves(int left, StateGraph::Duty duty) {
    const auto first = std::ssize(moves_);
    machine_.list_moves(moves_);
    if (!plan_.bound || (left > 0 && duty == StateGraph::Duty::all)) return;
    const auto costly = std::remove_if(moves_.begin() + first, moves_.end(),
                                       [&](Move move) { return machine_.cost(move) > 0; });
    bound_mattered_ = bound_mattered_ || (left == 0 && costly != moves_.end());
    moves_.erase(costly, moves_.end());
  }

  void leave() {
    const Edge way_in = frames_.back().way_in;
    frames_.pop_back();
    moves_.resize(frames_.empty() ? 0 : frames_.back().end);
    if (graph_ && !frames_.empty()) note_edge(way_in);
  }

  void note_edge(const Edge& edge) {
    if (edge.stride.move.kind != MoveKind::step || (*graph_)[edge.to].acyclic) return;
    frames_.back().acyclic = false;
    graph_->add_edge(edge);
  }

  bool may_go_on() {
    if (frames_.back().next == frames_.back().end) return true;  // Leaving costs nothing.
    if (!budget_.has_executions() || plan_.satisfied()) return false;
    if (own_moves_ < next_check_) return true;
    next_check_ = own_moves_ + moves_between_checks;

    // A stale pass goes on for a little, so that one repeat serves for many lessons.
    if (search_.conflicts.stale()) give_up_within(own_moves_ / 16 + 500);
    if (!search_.findings.limit.empty()) give_up_within(moves_after_limit);
    const std::size_t bytes = machine_.bytes_used() + frames_.capacity() * sizeof(Frame) +
                              (graph_ ? graph_->bytes_used() : 0);
    if (bytes > budget_.limits().memory_bytes) budget_.stop("the memory limit");
    if (graph_ && graph_->full()) budget_.stop(limit_on_allocation());
    if (own_moves_ >= next_fork_ && search_.jobs() > 1) share_work();
    return budget_.has_time() && own_moves_ < give_up_at_ && !(team_ && team_->stopped());
  }

  void give_up_within(std::uint64_t moves) {
    give_up_at_ = std::min(give_up_at_, own_moves_ + moves);
  }

  // After a fork, the two processes take the waiting moves alternately.
  void share_work() {
    if (!team_) {
      if (graph_) graph_ = graph_->shared_copy(budget_.limits().memory_bytes);
      team_.emplace(search_.jobs(), budget_);
    }
    team_->settle_accounts();
    const Team::Fork fork = team_->try_fork();
    if (fork == Team::Fork::none) return;
    next_fork_ = own_moves_ + moves_between_forks;
    bool keeps = fork == Team::Fork::child;
    if (keeps && graph_) graph_->drop_batches();
    for (Frame& frame : frames_) {
      const std::uint32_t end = std::exchange(frame.end, frame.next);
      for (std::uint32_t index = frame.next; index < end; ++index, keeps = !keeps) {
        if (keeps) moves_[frame.end++] = moves_[index];
      }
      frame.acyclic = frame.acyclic && frame.end == end;
    }
    moves_.resize(frames_.back().end);
  }

  void rejoin() {
    if (unfinished_ || !refusal_.empty()) team_->stop();
    if (team_->is_helper()) {
      ByteWriter out;
      search_.findings.save(out);
      search_.conflicts.save(out);
      out.put_all(budget_.exhausted);
      out.put_all(refusal_);
      out.put(bound_mattered_);
      team_->resign(out);
    }
    for (ByteReader in = team_->gather(); !in.empty();) {
      search_.findings.absorb(in);
      search_.conflicts.absorb(in);
      budget_.stop(in.get_all<std::string>());
      if (const auto refusal = in.get_all<std::string>(); !refusal.empty())
        throw BadProgram(refusal);
      bound_mattered_ = in.get<bool>() || bound_mattered_;
    }
    unfinished_ = team_->stopped() || !budget_.exhausted.empty();
  }

  Search& search_;
  const PassPlan& plan_;
  Budget& budget_;
  Machine machine_;
  std::optional<StateGraph> graph_;
  std::optional<Team> team_;
  std::vector<Frame> frames_;
  std::vector<Move> moves_;
  bool bound_mattered_ = false;
  bool unfinished_ = false;
  std::string refusal_;

  std::uint64_t own_moves_ = 0;
  std::uint64_t next_check_ = 0;
  std::uint64_t next_fork_ = moves_before_sharing;
  std::uint64_t give_up_at_ = std::numeric_limits<std::uint64_t>::max();
};

// The graph knows strides; a trace needs every step.
void record_livelock(Search& search, const Lasso& lasso) {
  Machine machine(search.program, search.findings, {});
  const auto follow = [&](std::span<const Stride> strides) {
    for (const Stride& stride : strides) {
      for (int step = 0; step < stride.steps; ++step) {
        if (machine.ended()) throw Diverged("the program does not repeat under the same schedule");
        machine.take(step == 0 ? stride.move : Move{stride.move.thread});
      }
    }
  };
  follow(lasso.stem);
  const std::size_t cycle_start = machine.choices().size();
  follow(lasso.cycle);
  machine.report_livelock(cycle_start, 0);
}

}  // namespace

PassEnd run_pass(Search& search, const PassPlan& plan) {
  search.budget.used.bound = plan.bound;
  search.conflicts.begin_pass(plan.merging);
  std::optional<Lasso> lasso;
  PassEnd end{};
  {
    Pass pass(search, plan);
    end = pass.run();
    if (end != PassEnd::stale && !search.findings.violations.contains("deadlock")) {
      lasso = pass.livelock();
    }
  }
  if (lasso) record_livelock(search, *lasso);
  return end;
}

}  // namespace poolproof::checker::detail
