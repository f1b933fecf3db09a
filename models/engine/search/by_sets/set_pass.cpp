// A pass by sets: a search of every schedule, which keeps for each core the set of tuples of parts
// that go with it (see split_state.hpp). It runs a move once for a core and the moving thread's
// part, and applies the resulting rule to every tuple that has that part. The first process keeps
// the sets, and any process may run the moves.
//
// The sets hold only reachable states. A core that is settled has had every move of its every
// tuple run and applied, so when all are settled they hold all. The pass keeps no paths, so it can
// only show that nothing is violated. docs/checker.md has the argument.
#include <algorithm>
#include <deque>
#include <thread>
#include <utility>

#include "engine/search/by_sets/crew.hpp"
#include "engine/search/by_sets/set_cycles.hpp"

namespace poolproof::checker::detail {
namespace {

using Set = TupleSets::Set;

constexpr std::uint64_t work_between_checks = 256;
constexpr std::uint64_t work_before_sharing = 20'000;
constexpr std::size_t fewest_bytes_to_collect = 16U << 20U;

constexpr std::uint64_t moves_on_trial = 30'000;

class SetPass {
 public:
  SetPass(Search& search, std::uint64_t least_gain)
      : search_(search),
        least_gain_(least_gain),
        budget_(search.budget),
        maker_(search, depots_, [this] { return may_go_on(); }),
        errands_(search.jobs()) {}

  PassEnd run() {
    const Link first = maker_.start();
    if (first.to != 0) reach(Rule::decode(depots_.rules[first.rule]), TupleSets::unit, first.to);
    while (!is_done() && may_go_on()) {
      if (work_ >= work_before_sharing && search_.jobs() > 1 && !crew_.team) {
        crew_.hire(depots_, errands_, maker_, [this] { return may_go_on(); });
      }
      advance();
      if (least_gain_ != 0) judge_trial();
    }
    const bool was_cut_short = cut_short_;
    Findings findings = maker_.findings();
    const bool helper_had_trouble = crew_.dismiss(findings);
    budget_.used.states += sets_.count(reached_);
    if (findings.needs_names) search_.findings.needs_names = true;
    if (findings.violations.size() > search_.findings.violations.size()) return PassEnd::glimpsed;
    if (maker_.has_trouble() || helper_had_trouble || !budget_.exhausted.empty()) {
      return PassEnd::stopped;
    }
    if (search_.conflicts.stale()) return PassEnd::stale;
    if (was_cut_short) return PassEnd::stopped;
    if (!findings.violations.contains("deadlock") && has_cycle(graph_, sets_, reached_, budget_)) {
      return PassEnd::stopped;
    }
    POOLPROOF_INVARIANT(is_done());
    findings.violations.clear();
    search_.findings.absorb(findings);
    return PassEnd::covered_all;
  }

 private:
  enum class Standing : std::uint8_t { settled, pending, away };

  bool is_done() const { return pending_.empty() && errands_.empty(); }

  /// Once this is false it stays so. It is asked before each piece of work.
  bool may_go_on() {
    if (maker_.has_trouble() || cut_short_) return false;
    if (++work_ % work_between_checks != 0) return true;
    // A stale pass goes on for a little, so that one repeat serves for many lessons.
    if (search_.conflicts.stale()) give_up_at_ = std::min(give_up_at_, work_ * 17 / 16 + 2000);
    std::size_t bytes = graph_.bytes_used() + sets_.bytes_used();
    for (const Depot* depot : depots_.all()) bytes += depot->bytes_used();
    if (crew_.team) crew_.team->settle_accounts();
    cut_short_ = bytes > budget_.limits().memory_bytes || sets_.full() ||
                 std::ranges::any_of(depots_.all(), &Depot::full) || work_ >= give_up_at_ ||
                 !budget_.has_time() || (crew_.team && crew_.team->stopped());
    return !cut_short_;
  }

  void judge_trial() {
    const std::uint64_t moves = budget_.moves - first_move_;
    if (moves < moves_on_trial) return;
    if (sets_.count(reached_) < std::exchange(least_gain_, 0) * moves) cut_short_ = true;
  }

  void advance() {
    bool has_news = false;
    errands_.collect([&](CoreId core, std::span<const Link> links) {
      for (const Link link : links) graph_.add(core, link);
      standings_[core] = Standing::pending;
      pending_.push_front(core);
      has_news = true;
    });
    if (!pending_.empty() && errands_.has_room()) {
      const CoreId core = pending_.front();
      pending_.pop_front();
      visit(core);
    } else if (!has_news && !errands_.run_one(maker_)) {
      if (crew_.team->has_lost_child()) cut_short_ = true;
      std::this_thread::yield();
    }
  }

  /// Adds to a core's set what a rule makes of `source`.
  void reach(const Rule& rule, Set source, CoreId core) {
    if (core >= reached_.size()) {
      reached_.resize(core + 1);
      standings_.resize(core + 1);
      is_visited_.resize(core + 1);
    }
    const Set all = rule.apply(sets_, reached_[core], source);
    if (std::exchange(reached_[core], all) == all || standings_[core] != Standing::settled) return;
    standings_[core] = Standing::pending;
    pending_.push_back(core);
  }

  /// Sends the core away if it has a part whose moves are unknown, and otherwise settles it.
  void visit(CoreId core) {
    POOLPROOF_INVARIANT(standings_[core] == Standing::pending);
    collect_garbage();
    const Set tuples = close(core);
    if (send_away(core)) return;
    standings_[core] = Standing::settled;  // A link back to this core calls for another visit.
    const auto is_blocked = [&](Place place) {
      return std::ranges::count(blocked_, place) != 0 && may_go_on();
    };
    sets_.for_each_where(tuples, is_blocked, [&](const Tuple& tuple) { try_rest(core, tuple); });
    for (const Link link : graph_.links_from(core)) {
      if (link.to != 0 && !is_shift(core, link)) reach(graph_.rule_of(link), tuples, link.to);
    }
  }

  /// Whether a move changes one part and nothing else.
  bool is_shift(CoreId core, Link link) const {
    return link.to == core && graph_.rule_of(link).replaces();
  }

  /// Shifts come first and all at once, or each would cost a visit of its own.
  Set close(CoreId core) {
    shifts_.clear();
    for (const Link link : graph_.links_from(core)) {
      const Rule::Change& change = graph_.rule_of(link).changes.front();
      if (is_shift(core, link)) shifts_.push_back({change.before, change.after.part});
    }
    return reached_[core] = sets_.close(reached_[core], shifts_);
  }

  bool send_away(CoreId core) {
    errand_.core = core;
    errand_.is_first = !is_visited_[core];
    is_visited_[core] = true;
    errand_.tried.clear();
    blocked_.clear();
    for (const Link link : graph_.links_from(core)) {
      const Rule& rule = graph_.rule_of(link);
      if (rule.is_of_a_part()) errand_.tried.push_back(rule.changes.front().before);
      if (rule.kind == Rule::Kind::blocked) blocked_.push_back(errand_.tried.back());
    }
    std::ranges::sort(errand_.tried);
    sets_.list_parts(reached_[core], errand_.parts);
    std::erase_if(errand_.parts,
                  [&](Place place) { return std::ranges::binary_search(errand_.tried, place); });
    if (errand_.parts.empty() && !errand_.is_first) return false;
    standings_[core] = Standing::away;
    errands_.post(errand_);
    return true;
  }

  void try_rest(CoreId core, const Tuple& tuple) {
    const auto is_known = [&](Link link) {
      const Rule& rule = graph_.rule_of(link);
      return rule.kind == Rule::Kind::rest && rule.parts(&Rule::Change::before) == tuple;
    };
    if (std::ranges::any_of(graph_.links_from(core), is_known) || !may_go_on()) return;
    std::vector<Link> links;
    maker_.run_rest(core, tuple, links);
    for (const Link link : links) graph_.add(core, link);
  }

  void collect_garbage() {
    if (sets_.bytes_used() < collect_at_) return;
    sets_.keep_only(reached_);
    collect_at_ = 2 * sets_.bytes_used() + fewest_bytes_to_collect;
  }

  Search& search_;
  std::uint64_t least_gain_;  ///< 0 once the trial is over.
  Budget& budget_;
  std::uint64_t first_move_ = budget_.moves;
  Depots depots_;
  RuleMaker maker_;
  Errands errands_;
  TupleSets sets_;
  SetGraph graph_{depots_.rules};
  Crew crew_{search_};

  // By core.
  std::vector<Set> reached_;
  std::vector<Standing> standings_;
  std::vector<bool> is_visited_;

  std::deque<CoreId> pending_;
  Errand errand_;
  std::vector<Place> blocked_;
  std::vector<TupleSets::Shift> shifts_;
  std::uint64_t work_ = 0;
  bool cut_short_ = false;
  std::uint64_t give_up_at_ = ~std::uint64_t{0};
  std::size_t collect_at_ = fewest_bytes_to_collect;
};

}  // namespace

PassEnd run_set_pass(Search& search, const PassPlan& plan) {
  search.budget.used.bound = std::nullopt;
  search.conflicts.begin_pass(plan.merging);
  return SetPass(search, plan.least_gain).run();
}

}  // namespace poolproof::checker::detail
