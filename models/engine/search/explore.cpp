// The exhaustive search: which passes to run, and what they add up to. The bound rises from 0, so a
// violation is first met with the fewest preemptions that show it.
//
// Only a pass that came to its end, fresh and with no execution cut short, counts as coverage.
#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>

#include <poolproof/checker/search.hpp>

#include "engine/search/pass.hpp"
#include "engine/state/address_space.hpp"
#include "engine/state/invariant.hpp"
#include "engine/trace/traces.hpp"

namespace poolproof::checker {
namespace detail {
namespace {

// A search with no bound starts with the bounds up to this, which find the simplest violations.
constexpr int warm_up_bound = 1;

// Where a move of a pass by sets stands for fewer states than this, one by single states is as
// fast.
constexpr std::uint64_t least_gain_of_sets = 3;
constexpr std::uint64_t least_gain_over_symmetry = 100;

class Explorer {
 public:
  Explorer(const Program& program, const SearchOptions& options) : search_{program, options} {
    if (!search_.uses("habits")) search_.findings.habits.learn(Habits::anything | Habits::fences);
  }

  SearchResult run() {
    try {
      raise_bound(search_.options.bound.value_or(warm_up_bound));
      if (!search_.options.bound && !covered_all_ && may_go_on()) drop_bound();
    } catch (const std::bad_alloc&) {
      search_.budget.stop(limit_on_allocation());
    }
    SearchResult result = conclude(search_.program, search_.findings, search_.budget);
    result.covered_bound = covered_bound_;
    result.renamed = renamed_;
    result.complete = covered_all_ || (covered_bound_ && covered_bound_ == search_.options.bound);
    POOLPROOF_INVARIANT(result.complete || !result.limit.empty() || satisfied());
    if (result.complete) result.limit.clear();
    return result;
  }

 private:
  bool satisfied() const {
    return search_.options.stop_at_first && !search_.findings.violations.empty();
  }

  bool may_go_on() const { return search_.budget.exhausted.empty() && !satisfied(); }

  Merging widest_merging() const {
    return search_.uses("transactions") ? Merging::transactions : Merging::local_steps;
  }

  /// A pass is stale only if it has learned something, and there is only so much to learn.
  PassEnd run_until_fresh(const PassPlan& plan, PassEnd (*run_pass)(Search&, const PassPlan&)) {
    constexpr std::uint64_t long_pass = 5000;  // In moves.
    const bool may_be_long = plan.bound.value_or(warm_up_bound + 1) > warm_up_bound;
    std::uint64_t effort = may_be_long ? std::min(search_.budget.moves, long_pass) : 0;
    for (;;) {
      if (effort > 0 && search_.uses("local-steps")) scout(search_, plan, effort);
      const std::uint64_t start = search_.budget.moves;
      const PassEnd end = run_pass(search_, plan);
      if (end != PassEnd::stale) return end;
      const std::uint64_t wasted = search_.budget.moves - start;
      effort = wasted >= long_pass ? wasted / 4 : 0;
    }
  }

  /// Returns how much was covered. An execution that was cut short leaves a hole in any pass.
  PassEnd cover(std::optional<int> bound, Merging merging) {
    const PassEnd end =
        run_until_fresh({bound, merging, [this] { return satisfied(); }}, run_state_pass);
    return search_.findings.limit.empty() ? end : PassEnd::stopped;
  }

  // Transactions would change what a schedule costs, so they are not used here.
  void raise_bound(int last) {
    for (int bound = 0; bound <= last && !covered_all_ && may_go_on(); ++bound) {
      const PassEnd end = cover(bound, Merging::local_steps);
      // After a hole nothing is covered, but the low bounds are cheap and may show a violation.
      if (end == PassEnd::stopped && bound >= 2 && !search_.findings.limit.empty()) return;
      if (end == PassEnd::stopped) continue;
      covered_all_ = end == PassEnd::covered_all;
      covered_bound_ = covered_all_ ? last : bound;
    }
  }

  // Most searches are small, and those are faster by single states.
  void drop_bound() {
    const std::uint64_t patience = search_.options.states_before_sets;
    const auto renames = [&] { return search_.renames(std::nullopt); };
    if (falls_short_by_states(after_states(patience / (renames() ? 1000 : 40)))) {
      search_.moves_parts() ? try_by_sets() : give_sets_a_trial();
    }
    if (falls_short_by_states(after_states(renames() ? 2 * patience : patience))) {
      search_.findings.needs_names = true;
      try_by_sets();
    }
    if (!covered_all_ && may_go_on()) conclude_from(cover(std::nullopt, widest_merging()));
    simplify_traces();
  }

  // If they fail it, "symmetry" has its turn again, and finds for itself whether it needs names.
  void give_sets_a_trial() {
    const bool renamed = search_.renames(std::nullopt);
    try_by_sets(renamed ? least_gain_over_symmetry : least_gain_of_sets);
    if (renamed) search_.findings.needs_names = false;
  }

  // Sets pass over what is known to be violated, and a mistake of theirs would look like these.
  bool sets_may_serve() const {
    const auto is_found = [&](const char* property) {
      return search_.findings.violations.contains(property);
    };
    return !covered_all_ && may_go_on() && search_.uses("sets") && search_.uses("cache") &&
           !search_.follows_executions() && search_.program.native == nullptr &&
           !search_.is_weak() && search_.findings.limit.empty() &&
           std::ranges::none_of(std::array{"crash", "data-race", "exception"}, is_found);
  }

  /// Searches singly until there is `enough`, and says whether sets should take over.
  bool falls_short_by_states(const std::function<bool()>& enough) {
    if (!sets_may_serve()) return false;
    const auto done = [&] { return satisfied() || (enough() && sets_may_serve()); };
    conclude_from(run_until_fresh({std::nullopt, widest_merging(), done}, run_state_pass));
    return sets_may_serve();
  }

  std::function<bool()> after_states(std::uint64_t count) const {
    const std::uint64_t& states = search_.budget.used.states;
    return [&states, last = states + count] { return states >= last; };
  }

  // Sets pass over a violation that has a trace already.
  void try_by_sets(std::uint64_t least_gain = 0) {
    const PassPlan plan{.merging = widest_merging(), .least_gain = least_gain};
    const auto& violations = search_.findings.violations;
    for (;;) {
      // With no promise that parts may move, a tuple has a place for each thread.
      if (!search_.moves_parts()) search_.findings.needs_names = true;
      const PassEnd end = run_until_fresh(plan, run_set_pass);
      if (end != PassEnd::glimpsed) return conclude_from(end);
      const auto is_traced = [&, known = violations.size()] { return violations.size() > known; };
      // Most violations need few preemptions, and a search with no bound may wander past them.
      const auto is_late = after_states(search_.options.states_before_sets);
      int last = 0;  // That pass goes on to its end, for the shortest trace.
      climb(warm_up_bound + 1, [&](int bound) {
        if (!is_traced()) last = bound;
        return bound > last || is_late() || satisfied();
      });
      if (is_traced() ? !sets_may_serve() : !falls_short_by_states(is_traced)) return;
    }
  }

  /// Runs passes from that bound up, for their violations alone, until there is `enough` at one.
  void climb(int first, const std::function<bool(int bound)>& enough) {
    for (int bound = first; !enough(bound); ++bound) {
      const PassPlan plan{bound, widest_merging(), [&] { return enough(bound); }};
      if (run_until_fresh(plan, run_state_pass) != PassEnd::covered) return;
    }
  }

  void conclude_from(PassEnd end) {
    covered_all_ = end != PassEnd::stopped && search_.findings.limit.empty();
    renamed_ = covered_all_ && search_.renames(std::nullopt);
  }

  // A path with no bound wanders. Bounded passes look for the same violations with as much effort
  // again, and their traces replace the longer ones.
  void simplify_traces() {
    const int fewest = covered_bound_.value_or(-1) + 1;
    shorten(search_.program, search_.findings, fewest);
    const std::uint64_t give_up_at = 2 * search_.budget.moves + 100'000;
    climb(fewest, [&](int bound) {
      const auto is_short = [&](const auto& entry) { return entry.second.preemptions <= bound; };
      return search_.budget.moves > give_up_at ||
             std::ranges::all_of(search_.findings.violations, is_short);
    });
  }

  Search search_;
  std::optional<int> covered_bound_;
  bool covered_all_ = false;
  bool renamed_ = false;
};

}  // namespace
}  // namespace detail

const std::vector<std::string>& reduction_names() {
  static const std::vector<std::string> names{"cache",    "local-steps", "transactions",
                                              "counts",   "sets",        "habits",
                                              "diamonds", "statistics",  "symmetry"};
  return names;
}

SearchResult explore(const Program& program, const SearchOptions& options) {
  if (options.bound && *options.bound < 0) throw std::invalid_argument("the bound is negative");
  for (const std::string& name : options.disabled) {
    if (std::ranges::count(reduction_names(), name) == 0) {
      throw std::invalid_argument("no reduction is called \"" + name + "\"");
    }
  }
  return detail::Explorer(program, options).run();
}

}  // namespace poolproof::checker
