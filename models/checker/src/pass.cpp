#include "pass.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "livelock.hpp"

namespace poolproof::checker::detail {
namespace {

constexpr std::size_t max_depth = 200'000;
constexpr std::uint64_t moves_between_checks = 256;

// Once one execution has been cut short the pass cannot succeed, but it may still find violations.
constexpr std::uint64_t moves_after_limit = 100'000;

class Pass {
 public:
  Pass(Search& search, const PassPlan& plan)
      : search_(search),
        plan_(plan),
        budget_(search.budget),
        machine_(search.program, search.findings, machine_options(search)),
        first_move_(budget_.moves) {
    if (search.uses("cache")) graph_.emplace(budget_.limits().memory_bytes, Sharing::copied);
  }

  PassEnd run() {
    arrive({}, plan_.bound.value_or(0));
    while (!frames_.empty() && may_go_on()) advance();
    if (search_.conflicts.stale() && budget_.exhausted.empty() && !plan_.satisfied()) {
      return PassEnd::stale;
    }
    if (!frames_.empty()) return PassEnd::stopped;
    return bound_mattered_ ? PassEnd::covered : PassEnd::covered_all;
  }

  std::optional<Lasso> livelock() const { return graph_ ? find_livelock(*graph_) : std::nullopt; }

 private:
  /// A state on the current path. Its moves are moves_[next, end), and lie above its parent's.
  struct Frame {
    Machine::Snapshot snapshot;
    StateId id;
    ThreadSet ready;
    Stride stride;  ///< From its parent.
    int left;       ///< Preemptions.
    std::uint32_t next;
    std::uint32_t end;
    bool acyclic;  ///< No step tried so far may lead to a cycle.
  };

  static MachineOptions machine_options(Search& search) {
    using Races = MachineOptions::Races;
    return {.races = search.uses("cache") ? Races::in_the_key : Races::by_vector_clocks,
            .spurious_wakeups = search.options.spurious_wakeups,
            .conflicts = search.uses("local-steps") ? &search.conflicts : nullptr};
  }

  void advance() {
    Frame& frame = frames_.back();
    // With no bound, every step of a state is tried at its first visit, and before its other moves.
    const bool steps_done = frame.next == frame.end || moves_[frame.next].kind != MoveKind::step;
    if (steps_done && frame.acyclic) {
      (*graph_)[frame.id].acyclic.store(true, std::memory_order_relaxed);
    }
    if (frame.next == frame.end) return leave();

    const Move move = moves_[frame.next++];
    machine_.restore(frame.snapshot);
    const int left = plan_.bound ? frame.left - machine_.cost(move) : 0;
    machine_.take(move);
    ++budget_.moves;
    const std::size_t steps = machine_.choices().size() - frame.snapshot.choices;
    arrive({move, static_cast<std::uint8_t>(steps)}, left);
  }

  void arrive(Stride stride, int left) {
    if (machine_.ended()) return end_execution();
    const Machine::Snapshot snapshot = machine_.save();
    StateId id = 0;
    auto duty = StateGraph::Duty::all;
    if (graph_) {
      const std::size_t known = graph_->size();
      id = graph_->find(snapshot.memory.key, frames_.empty() ? 0 : frames_.back().id, stride);
      budget_.used.states += graph_->size() - known;
      const ThreadSet favoured = plan_.bound ? machine_.favoured() : 0;
      duty = graph_->arrive(id, left, favoured != 0 ? favoured : ~ThreadSet{0});
    }
    if (duty == StateGraph::Duty::none) {
      end_execution();
      return note_edge(id, stride);
    }
    const auto first = static_cast<std::uint32_t>(moves_.size());
    list_moves(left, duty);
    frames_.push_back({snapshot, id, machine_.ready(), stride, left, first,
                       static_cast<std::uint32_t>(moves_.size()), graph_ && !plan_.bound});
    if (frames_.size() > max_depth) budget_.stop("the limit on steps");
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
    const StateId id = frames_.back().id;
    const Stride stride = frames_.back().stride;
    frames_.pop_back();
    moves_.resize(frames_.empty() ? 0 : frames_.back().end);
    if (graph_ && !frames_.empty()) note_edge(id, stride);
  }

  void note_edge(StateId to, Stride stride) {
    if (stride.move.kind != MoveKind::step || (*graph_)[to].acyclic) return;
    Frame& from = frames_.back();
    from.acyclic = false;
    graph_->add_edge({from.id, to, from.ready, stride});
  }

  bool may_go_on() {
    if (frames_.back().next == frames_.back().end) return true;  // Leaving costs nothing.
    if (!budget_.has_executions() || plan_.satisfied()) return false;
    const std::uint64_t done = budget_.moves - first_move_;
    if (done < next_check_) return true;
    next_check_ = done + moves_between_checks;

    // A stale pass goes on for a little, so that one repeat serves for many lessons.
    if (search_.conflicts.stale()) give_up_at_ = std::min(give_up_at_, done + done / 8 + 1000);
    if (!search_.findings.limit.empty()) {
      give_up_at_ = std::min(give_up_at_, done + moves_after_limit);
    }
    const std::size_t bytes = machine_.bytes_used() + frames_.capacity() * sizeof(Frame) +
                              (graph_ ? graph_->bytes_used() : 0);
    if (bytes > budget_.limits().memory_bytes || (graph_ && graph_->full())) {
      budget_.stop("the memory limit");
    }
    return budget_.has_time() && done < give_up_at_;
  }

  Search& search_;
  const PassPlan& plan_;
  Budget& budget_;
  Machine machine_;
  std::optional<StateGraph> graph_;
  std::vector<Frame> frames_;
  std::vector<Move> moves_;
  bool bound_mattered_ = false;

  std::uint64_t first_move_;
  std::uint64_t next_check_ = 0;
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
