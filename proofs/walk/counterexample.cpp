// A depth-first search with a rising allowance, which calls, preemptions and mishaps use up. So the
// first counterexample is among the simplest.
#include "walk/counterexample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <unordered_map>

#include "support/table.hpp"

namespace poolproof::proofs {
namespace {

constexpr int most_allowance = 7;
constexpr std::size_t most_states = 4'000'000;
constexpr std::size_t most_moves = 200;
constexpr std::size_t searched_threads = 8;

/// Core threads time out in all of them, so a pool that prestarts can also be without a worker.
constexpr std::array small_pools{Parameters{1, 1, 9, true}, Parameters{0, 1, 9, true},
                                 Parameters{2, 2, 9, true}, Parameters{1, 1, 1, true}};

template <class T>
std::size_t hash_of(const T* data, std::size_t count) {
  const void* const bytes = data;
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), count * sizeof(T)});
}

/// The same for states that differ only in their allowances, or in the numbering of their threads.
std::size_t fingerprint(const State& state, std::size_t current) {
  std::size_t sum = hash_of(state.values.data(), var::stale.slot);
  for (std::size_t thread = 0; thread < searched_threads; ++thread) {
    const Stack& stack = state.threads[thread];
    if (!stack.empty())
      sum += hash_of(stack.frames.data(), stack.depth) * (thread == current ? 3 : 1);
  }
  return sum;
}

int price_of(const Step& step) {
  if (step.urge == Urge::mishap) return 2;
  if (step.from) return 0;
  return step.access == access::calls_submit || step.access == access::calls_shutdown ? 1 : 3;
}

class PathSearch {
 public:
  PathSearch(const Table& table, const Theorem& theorem, const Budget& budget)
      : index_(table),
        broken_(!theorem.conclusion && theorem.hypothesis()),
        seeks_loops_(theorem.liveness),
        budget_(budget) {
    for (const Expr& clause : clauses_of(broken_)) {
      if (clause.name() == Table::rest_name) {
        needs_rest_ = true;
      } else {
        broken_but_for_rest_ = broken_but_for_rest_ && clause;
      }
    }
  }

  std::optional<Path> run() {
    for (int allowance = 1; allowance <= most_allowance; ++allowance) {
      for (const Parameters& pool : small_pools) {
        visits_at_.clear();
        path_.parameters = pool;
        if (visit(State(pool), 0, allowance)) return path_;
      }
    }
    return std::nullopt;
  }

 private:
  struct Visit {
    int left = 0;
    std::optional<std::size_t> on_path;  ///< After how many moves, while the path goes through it.
  };

  /// The search takes short cuts: it reads the sizes as they are, even beside a setter, as a pool
  /// that is not resizable does. So this takes the path once more, by the table alone.
  bool confirm(std::size_t looping) {
    const auto resizes = [](const Move& move) { return move.step->access == access::calls_resize; };
    path_.parameters.resizable = std::ranges::any_of(path_.moves, resizes);
    path_.looping = looping;
    std::vector<State> states{State(path_.parameters)};
    for (const auto& [step, thread, child] : path_.moves) {
      if (!states.back().can_take(*step, thread)) return false;
      states.push_back(states.back().after(*step, thread, child));
    }
    if (looping == 0) return broken_.holds(states.back().values);
    return can_repeat(states[path_.moves.size() - looping], states.back()) &&
           is_fair(states.back());
  }

  /// The loop ends where it began, and with no less of any allowance.
  static bool can_repeat(const State& first, const State& last) {
    for (std::size_t slot = 0; slot < first.values.size(); ++slot) {
      const int gain = last.values[slot] - first.values[slot];
      if (var::is_allowance(slot) ? gain < 0 : gain != 0) return false;
    }
    return true;
  }

  /// The loop has no step that is assumed to stop, and leaves out only threads that are blocked.
  [[nodiscard]] bool is_fair(const State& state) const {
    const auto loop = std::span(path_.moves).last(path_.looping);
    if (std::ranges::any_of(loop, &Step::finite, &Move::step)) return false;
    for (std::size_t thread = 0; thread < searched_threads; ++thread) {
      const auto must_go = [&](const Step* step) {
        return (step->urge == Urge::forced || step->access == access::ends_task) &&
               state.can_take(*step, thread);
      };
      const bool moves = std::ranges::count(loop, thread, &Move::thread) > 0;
      if (!moves && std::ranges::any_of(index_.from(state.threads[thread]), must_go)) return false;
    }
    return true;
  }

  bool visit(const State& state, std::size_t current, int left) {
    const std::size_t moves = path_.moves.size();
    if (out_of_means() || moves == most_moves) return false;
    const auto [seen, is_new] = visits_at_.try_emplace(fingerprint(state, current));
    Visit& visited = seen->second;
    if (!is_new && visited.left >= left) {
      return seeks_loops_ && visited.on_path && broken_but_for_rest_.holds(state.values) &&
             confirm(moves - *visited.on_path);
    }
    visited = {left, moves};
    const bool is_candidate =
        (!needs_rest_ || index_.at_rest(state)) && broken_but_for_rest_.holds(state.values);
    if ((is_candidate && confirm(0)) || go_on(state, current, left)) return true;
    visited.on_path.reset();
    return false;
  }

  bool go_on(const State& state, std::size_t current, int left) {
    const std::size_t spare = spare_stack(state);
    if (spare == searched_threads) return false;
    if (try_steps(state, index_.from(state.threads[current]), {nullptr, current, spare}, left)) {
      return true;
    }
    const std::optional<int> price = price_of_switch(state, current);
    if (!price || *price > left) return false;
    for (std::size_t thread = 0; thread < searched_threads; ++thread) {
      const auto steps = index_.from(state.threads[thread]);
      if (thread != current && try_steps(state, steps, {nullptr, thread, spare}, left - *price)) {
        return true;
      }
    }
    return try_steps(state, index_.calls(), {nullptr, spare, spare}, left - *price);
  }

  bool try_steps(const State& state, std::span<const Step* const> steps, Move move, int left) {
    for (const Step* step : steps) {
      if (price_of(*step) > left || !is_open(state, *step, move.thread)) continue;
      move.step = step;
      path_.moves.push_back(move);
      if (visit(state.after(*step, move.thread, move.child), move.thread, left - price_of(*step))) {
        return true;
      }
      path_.moves.pop_back();
    }
    return false;
  }

  /// It is free if the thread may stop here. Otherwise it is tried only just before a write.
  [[nodiscard]] std::optional<int> price_of_switch(const State& state, std::size_t current) const {
    std::optional<int> price = 0;
    for (const Step* step : index_.from(state.threads[current])) {
      if (step->urge != Urge::forced || !is_open(state, *step, current)) continue;
      if (writes(step->access)) return 1;
      price.reset();
    }
    return price;
  }

  static bool writes(Access access) {
    return access == access::swaps_ctl || access == access::decrements_ctl ||
           access == access::enqueues || access == access::dequeues || access == access::extracts ||
           access == access::locks;
  }

  static bool is_open(const State& state, const Step& step, std::size_t thread) {
    if (!step.from) return step.access != access::calls_other;
    return state.can_take(step, thread) && step.realistic.holds(state.values);
  }

  static std::size_t spare_stack(const State& state) {
    std::size_t thread = 0;
    while (thread < searched_threads && !state.threads[thread].empty()) ++thread;
    return thread;
  }

  bool out_of_means() {
    if (++visits_ % 4096 == 0 && budget_.spent()) visits_ = most_states;
    return visits_ >= most_states;
  }

  const StepIndex index_;
  const Expr broken_;
  Expr broken_but_for_rest_ = always();  ///< Rest has a quicker test than its formula.
  bool needs_rest_ = false;
  const bool seeks_loops_;
  const Budget& budget_;
  std::unordered_map<std::size_t, Visit> visits_at_;
  Path path_;
  std::size_t visits_ = 0;
};

std::string pool_text(const State& state) {
  return fmt::format("{}, count {}, queued {}", to_string(RunState(state.values[var::state.slot])),
                     state.values[var::count.slot], state.values[var::queued.slot]);
}

}  // namespace

std::optional<Path> find_counterexample(const Table& table, const Theorem& theorem,
                                        const Budget& budget) {
  return PathSearch(table, theorem, budget).run();
}

std::string to_text(const Table& table, const Path& path) {
  std::vector<Row> rows{{"thread", "at", "step", "then"}};
  std::array<std::string, State::most_threads> names;
  int clients = 0;
  int workers = 0;
  State state(path.parameters);
  std::size_t to_come = path.moves.size();
  for (const auto& [step, thread, child] : path.moves) {
    if (to_come-- == path.looping) rows.push_back({"(for ever)", "", "", ""});
    if (!step->from) names.at(thread) = fmt::format("client {}", ++clients);
    if (step->starts) names.at(child) = fmt::format("worker {}", ++workers);
    const std::string before = pool_text(state);
    state = state.after(*step, thread, child);
    if (step->resumes) continue;
    rows.push_back({names.at(thread), step->from ? table.name_of(*step->from) : "",
                    std::string(step->access.words),
                    pool_text(state) == before ? "" : pool_text(state)});
  }
  std::vector<std::string> last;
  for (Slot slot = var::parameters; slot < table.slot_count(); ++slot) {
    const Value value = state.values.at(slot);
    if (value != 0 && !var::is_allowance(slot))
      last.push_back(fmt::format("{} = {}", table.name_of(slot), value));
  }
  return fmt::format("core {}, max {}, capacity {}, core threads may time out\n{}At the end: {}\n",
                     path.parameters.core, path.parameters.max, path.parameters.capacity,
                     text_table(rows), fmt::join(last, ", "));
}

}  // namespace poolproof::proofs
