// Random schedules. They can show a violation, but never that there is none. The same seed gives
// the same executions.
#include <algorithm>
#include <new>
#include <span>
#include <vector>

#include <poolproof/checker/search.hpp>

#include "engine/machine/fair_schedule.hpp"
#include "engine/search/sampling/strategy.hpp"
#include "engine/state/address_space.hpp"
#include "engine/state/invariant.hpp"
#include "engine/trace/endless.hpp"
#include "engine/trace/traces.hpp"

namespace poolproof::checker {
namespace detail {
namespace {

constexpr std::size_t steps_before_fairness = 1000;

/// Decides when a wait ends early, and leaves the choice among steps to a Strategy.
class Chooser {
 public:
  Chooser(Scheduler scheduler, std::uint64_t seed)
      : strategy_(make_strategy(scheduler)), dice_{std::mt19937_64(seed)} {}

  // Most executions must have few early wake-ups or none, or they would do little else.
  void begin(std::size_t length) {
    strategy_->begin(dice_, length);
    const std::size_t time_out_rarity = length << dice_.below(4);
    const std::size_t spurious_rarity = length << dice_.below(4);
    time_out_odds_ = std::max<std::size_t>(time_out_rarity / 4, 2);
    spurious_odds_ = std::max<std::size_t>(spurious_rarity, 8);
    late_in_eight_ = 0;
  }

  Move choose(std::span<const Move> moves, std::size_t steps_so_far) {
    const auto steps = of_kind(moves, MoveKind::step);
    const auto time_outs = of_kind(moves, MoveKind::time_out);
    const auto spurious = of_kind(moves, MoveKind::spurious_wakeup);
    if (steps.empty()) return wake(time_outs);
    if (!time_outs.empty() && dice_.below(time_out_odds_) == 0) return wake(time_outs);
    if (!spurious.empty() && dice_.below(spurious_odds_) == 0) return wake(spurious);
    return perhaps_late(strategy_->choose(dice_, steps, steps_so_far),
                        of_kind(moves, MoveKind::late));
  }

 private:
  static std::span<const Move> of_kind(std::span<const Move> moves, MoveKind kind) {
    return std::ranges::equal_range(moves, kind, {}, &Move::kind);
  }

  // The odds are drawn at need, so that a seed means the same to a program with no weak orders.
  Move perhaps_late(Move step, std::span<const Move> late) {
    const std::span<const Move> own =
        std::ranges::equal_range(late, step.thread, {}, &Move::thread);
    if (own.empty()) return step;
    if (late_in_eight_ == 0) late_in_eight_ = 1 + dice_.below(6);
    return dice_.below(8) < late_in_eight_ ? dice_.one_of(own) : step;
  }

  Move wake(std::span<const Move> moves) {
    const Move move = dice_.one_of(moves);
    strategy_->woken(dice_, move.thread);
    return move;
  }

  std::unique_ptr<Strategy> strategy_;
  Dice dice_;
  std::size_t time_out_odds_ = 0;
  std::size_t spurious_odds_ = 0;
  std::size_t late_in_eight_ = 0;
};

/// Runs one execution after another from the program's first choice.
class Sampler {
 public:
  Sampler(const Program& program, Findings& findings, Suspects& suspects, const Listener& listener)
      : findings_(findings),
        narrator_(listener),
        machine_(program, findings,
                 {.suspects = &suspects, .narrator = listener ? &narrator_ : nullptr}) {
    if (!machine_.ended()) start_ = machine_.save();
  }

  const Choices& run(Chooser& chooser, std::size_t length, Budget& budget) {
    if (!start_) return machine_.choices();
    machine_.restore(*start_);
    chooser.begin(length);
    for (std::size_t patience = steps_before_fairness; !machine_.ended();) {
      const std::size_t step = machine_.choices().size();
      if (step >= max_steps) {
        findings_.note_limit("the limit on steps");
        break;
      }
      if (step >= patience && !budget.has_time()) break;
      if (step >= patience && machine_.is_native() &&
          prospect_of(machine_, patience) == Prospect::doomed) {
        report_doom(machine_);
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
      const Move move = chooser.choose(moves_, step);
      POOLPROOF_INVARIANT(std::ranges::count(moves_, move) == 1);
      machine_.take(move);
    }
    return machine_.choices();
  }

  bool has_new_habits() const { return machine_.has_new_habits(); }

  /// An execution that taught Suspects something has recorded nothing. This runs it until it does.
  void confirm() {
    for (const Choices choices = machine_.choices(); start_ && !machine_.trusted();) {
      machine_.restore(*start_);
      for (const std::int32_t choice : choices) {
        if (!machine_.ended()) machine_.take(move_of(choice));
      }
    }
  }

 private:
  // A long execution may be one thread spinning while it starves another, or a livelock.
  void take_turns(std::size_t steps) {
    for (FairSchedule schedule; steps > 0 && !machine_.ended() && machine_.ready() != 0; --steps) {
      if (schedule.repeats(machine_.key())) {
        if (machine_.due_to_wake() != 0) return fire_time_out();
        return machine_.report_livelock(machine_.choices().size() - schedule.period(), 0);
      }
      machine_.take({static_cast<std::uint8_t>(schedule.next(machine_.ready()))});
    }
  }

  void fire_time_out() {
    moves_.clear();
    machine_.list_all_moves(moves_);
    machine_.take(*std::ranges::find(moves_, MoveKind::time_out, &Move::kind));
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
  Suspects suspects;
  std::optional<Sampler> sampler;
  std::size_t length = 16;
  while (budget.used.executions < options.runs && findings.limit.empty()) {
    if (options.stop_at_first && !findings.violations.empty()) return;
    if (!budget.has_executions() || !budget.has_time()) return;
    if (!sampler || sampler->has_new_habits())
      sampler.emplace(program, findings, suspects, options.on_operation);
    const Choices& choices = sampler->run(chooser, length, budget);
    if (!options.on_operation) sampler->confirm();   // A listener must hear each execution once.
    length = (3 * length + choices.size() + 3) / 4;  // A moving average.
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
