// Random schedules: uniform, or by probabilistic concurrency testing (Burckhardt et al., 2010).
#include <algorithm>
#include <array>
#include <new>
#include <random>
#include <span>
#include <vector>

#include <poolproof/checker/search.hpp>

#include "engine/machine/fair_schedule.hpp"
#include "engine/machine/machine.hpp"
#include "engine/state/address_space.hpp"
#include "engine/trace/traces.hpp"

namespace poolproof::checker {
namespace detail {
namespace {

constexpr std::size_t steps_before_fairness = 1000;
constexpr std::uint64_t max_change_points = 5;

/// Picks the moves of one execution after another.
class Chooser {
 public:
  Chooser(Scheduler scheduler, std::uint64_t seed) : scheduler_(scheduler), random_(seed) {}

  /// `length` is a guess at the number of steps, over which PCT spreads its changes.
  void begin(std::size_t length) {
    for (std::int64_t& priority : priorities_)
      priority = static_cast<std::int64_t>(below(1U << 30U));
    changes_.resize(below(max_change_points + 1));
    for (std::size_t& step : changes_) step = below(length);
    lowest_ = 0;
    // Most executions have few early wake-ups or none, or they would do little else.
    time_out_odds_ = std::max<std::size_t>(length << below(4) >> 2U, 2);
    spurious_odds_ = std::max<std::size_t>(length << below(4), 8);
  }

  Move choose(std::span<const Move> moves, std::size_t step) {
    const auto steps = of_kind(moves, MoveKind::step);
    const auto time_outs = of_kind(moves, MoveKind::time_out);
    const auto spurious = of_kind(moves, MoveKind::spurious_wakeup);
    if (!time_outs.empty() && (steps.empty() || below(time_out_odds_) == 0)) return wake(time_outs);
    if (!spurious.empty() && below(spurious_odds_) == 0) return wake(spurious);
    if (scheduler_ == Scheduler::random) return steps[below(steps.size())];

    const auto priority = [&](Move move) { return priorities_[move.thread]; };
    if (std::ranges::count(changes_, step) != 0) {
      priorities_[std::ranges::max(steps, {}, priority).thread] = --lowest_;
    }
    const auto first = std::ranges::max_element(steps, {}, priority);
    const auto picks = std::ranges::count(steps, first->thread, &Move::thread);
    return first[static_cast<std::ptrdiff_t>(below(picks))];
  }

 private:
  // The standard distributions differ between libraries, and a seed must mean the same everywhere.
  std::size_t below(std::size_t count) { return count <= 1 ? 0 : random_() % count; }

  static std::span<const Move> of_kind(std::span<const Move> moves, MoveKind kind) {
    const auto range = std::ranges::equal_range(moves, kind, {}, &Move::kind);
    return {range.begin(), range.end()};
  }

  // A wake-up matters most if its thread then runs, so it often gets the highest priority.
  Move wake(std::span<const Move> moves) {
    const Move move = moves[below(moves.size())];
    if (below(2) == 0) priorities_[move.thread] = std::ranges::max(priorities_) + 1;
    return move;
  }

  Scheduler scheduler_;
  std::mt19937_64 random_;
  std::array<std::int64_t, max_threads> priorities_{};
  std::int64_t lowest_ = 0;
  std::vector<std::size_t> changes_;
  std::size_t time_out_odds_ = 0;
  std::size_t spurious_odds_ = 0;
};

class Sampler {
 public:
  Sampler(const Program& program, Findings& findings, const Listener& listener)
      : findings_(findings),
        narrator_(listener),
        machine_(program, findings, {.narrator = listener ? &narrator_ : nullptr}) {
    if (!machine_.ended()) start_ = machine_.save();
  }

  const Choices& run(Chooser& chooser, std::size_t length) {
    if (!start_) return machine_.choices();
    machine_.restore(*start_);
    chooser.begin(length);
    for (std::size_t patience = steps_before_fairness; !machine_.ended();) {
      const std::size_t step = machine_.choices().size();
      if (step >= max_steps) {
        findings_.note_limit("the limit on steps");
        break;
      }
      if (step >= patience) {
        take_turns(patience / 2);
        patience *= 2;
        continue;
      }
      moves_.clear();
      machine_.list_moves(moves_);
      if (moves_.front().kind == MoveKind::spurious_wakeup) break;  // A deadlock.
      machine_.take(chooser.choose(moves_, step));
    }
    return machine_.choices();
  }

 private:
  // A long execution may be one thread spinning while it starves another, or a livelock.
  void take_turns(std::size_t steps) {
    for (FairSchedule schedule; steps > 0 && !machine_.ended() && machine_.ready() != 0; --steps) {
      if (schedule.repeats(machine_.key())) {
        return machine_.report_livelock(machine_.choices().size() - schedule.period(), 0);
      }
      machine_.take({static_cast<std::uint8_t>(schedule.next(machine_.ready()))});
    }
  }

  Findings& findings_;
  Narrator narrator_;
  Machine machine_;
  std::optional<Machine::Snapshot> start_;
  std::vector<Move> moves_;
};

void draw(const Program& program, const SampleOptions& options, Budget& budget,
          Findings& findings) {
  Chooser chooser(options.scheduler, options.seed);
  std::optional<Sampler> sampler;
  std::size_t length = 16;
  while (budget.used.executions < options.runs && findings.limit.empty() &&
         !(options.stop_at_first && !findings.violations.empty()) && budget.has_executions() &&
         budget.has_time()) {
    if (!sampler) sampler.emplace(program, findings, options.on_operation);
    const Choices& choices = sampler->run(chooser, length);
    length = (3 * length + choices.size() + 3) / 4;
    ++budget.used.executions;
    if (!options.on_execution && !options.on_operation) continue;
    const Choices copy = choices;
    sampler.reset();  // The callback may replay, and only one program runs at a time.
    if (options.on_execution) options.on_execution(copy);
  }
}

}  // namespace
}  // namespace detail

SearchResult sample(const Program& program, const SampleOptions& options) {
  detail::Budget budget(options.limits);
  detail::Findings findings;
  try {
    detail::draw(program, options, budget, findings);
  } catch (const std::bad_alloc&) {
    budget.stop(detail::limit_on_allocation());
  }
  detail::shorten(program, findings, 0);
  return detail::conclude(program, findings, budget);
}

}  // namespace poolproof::checker
