// Greedy removal of preemptions from a trace. A trace is replaced only by an execution that was run
// and violated the same property with fewer.
#include <algorithm>
#include <vector>

#include "engine/trace/traces.hpp"

namespace poolproof::checker::detail {
namespace {

constexpr std::size_t moves_per_trace = 200'000;
constexpr std::size_t extra_moves = 500;

class Shortener {
 public:
  Shortener(const Program& program, const Findings& found, Trace& trace)
      : trace_(trace),
        findings_{.weaker_orders = found.weaker_orders, .habits = found.habits},
        machine_(program, findings_, {.halt_on = property_}),
        start_(machine_.save()) {}

  void run(int fewest_possible) {
    for (bool improved = true; improved;) {
      improved = false;
      for (std::size_t at = 1; at < trace_.choices.size(); ++at) {
        if (trace_.preemptions <= fewest_possible || effort_ > moves_per_trace) return;
        if (!improve_at(at)) continue;
        improved = true;
        --at;  // Other choices stand here now.
      }
    }
  }

 private:
  // Where the thread changes, tries to join the two runs of the thread that is left: by bringing
  // its next run forward, or by putting its last one off. A wake-up may also just be dropped.
  bool improve_at(std::size_t at) {
    std::vector<Move> plan(trace_.choices.size());
    std::ranges::transform(trace_.choices, plan.begin(), move_of);
    const auto here = plan.begin() + static_cast<std::ptrdiff_t>(at);
    const auto is_left = [left = here[-1].thread](Move move) { return move.thread == left; };
    if (is_left(*here) && here->kind == MoveKind::step) return false;
    if (here->kind != MoveKind::step && attempt(plan, at)) return true;

    const auto last_run =
        std::find_if_not(std::reverse_iterator(here), plan.rend(), is_left).base();
    const auto next_run = std::find_if(here, plan.end(), is_left);
    const auto next_end = std::find_if_not(next_run, plan.end(), is_left);
    const auto moved = std::rotate(here, next_run, next_end);
    if (next_run != next_end && attempt(plan)) return true;
    std::rotate(last_run, moved, next_end);
    return attempt(plan);
  }

  // Makes each planned move that is possible, and then runs on without preempting.
  bool attempt(const std::vector<Move>& plan, std::size_t skipped = SIZE_MAX) {
    machine_.restore(start_);
    findings_.violations.clear();
    for (std::size_t index = 0; index < plan.size() + extra_moves; ++index) {
      if (machine_.ended() || machine_.preemptions() > trace_.preemptions) break;
      moves_.clear();
      machine_.list_moves(moves_);
      const Move move = index < plan.size() ? plan[index] : moves_.front();
      if (index != skipped && std::ranges::count(moves_, move) != 0) machine_.take(move);
      ++effort_;
    }
    const auto found = findings_.violations.find(property_);
    if (found == findings_.violations.end() || found->second.preemptions >= trace_.preemptions) {
      return false;
    }
    trace_ = found->second;
    return true;
  }

  Trace& trace_;
  std::string property_ = trace_.property;
  Findings findings_;
  Machine machine_;
  Machine::Snapshot start_;
  std::vector<Move> moves_;
  std::size_t effort_ = 0;
};

}  // namespace

void shorten(const Program& program, Findings& findings, int fewest_possible) {
  for (auto& [property, trace] : findings.violations) {
    if (trace.preemptions > fewest_possible && std::ranges::count(trace.choices, cycle_mark) == 0) {
      Shortener(program, findings, trace).run(fewest_possible);
    }
  }
}

}  // namespace poolproof::checker::detail
