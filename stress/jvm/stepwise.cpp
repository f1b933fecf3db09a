#include "jvm/stepwise.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>

#include <poolproof/checker/search.hpp>

#include "jvm/snapshot.hpp"
#include "pool/harness/checked_stage.hpp"
#include "pool/play/director.hpp"
#include "pool/play/pool_player.hpp"

namespace poolproof::jvm {
namespace {

namespace model = checker::model;

// An outcome is a rest's number and our snapshot there, or this. In text order, the last outcome is
// that of the schedule which followed the JVM furthest.
constexpr const char* followed = "to the end";
constexpr std::size_t number_width = 4;

constexpr std::uint64_t quick_samples = 30;
constexpr std::uint64_t thorough_samples = 3'000;
constexpr std::uint64_t quick_executions = 200;
constexpr std::uint64_t thorough_executions = 2'000'000;

/// What a search is asked.
struct Trail {
  scenario::Plan plan;
  Variant variant;
  std::vector<std::string> upstream;
  std::set<std::size_t> explored{};  ///< The rests that are approached on every schedule.
};

/// Has the director take a script one rest at a time.
class Follower {
 public:
  explicit Follower(const Trail& trail) : trail_(trail) {}

  void run() {
    player_.make_pool(trail_.variant);
    director_.come_to_rest();
    for (std::size_t rest = 0; rest < rest_count(trail_.plan); ++rest) {
      if (rest > 0 && !approach(rest)) return;
      if (const std::string ours = snapshot(); ours != trail_.upstream.at(rest)) {
        return model::record_outcome(fmt::format("{:0{}}{}", rest, number_width, ours));
      }
    }
    model::record_outcome(followed);
    if (!trail_.explored.empty()) model::violate(followed, "This ends the search.");
  }

 private:
  /// Says whether this schedule fired the time-outs that the JVM did: all in `expire`, else none.
  bool approach(std::size_t rest) {
    const auto& steps = trail_.plan.setup.steps;
    const bool expires = rest <= steps.size() && steps[rest - 1].verb == scenario::Verb::expire;
    const auto start = checker::Clock::now();
    if (!director_.has_idle_client()) {
      director_.hire(SIZE_MAX);
      director_.come_to_rest();
    }
    if (trail_.explored.contains(rest)) model::enter(checker::Phase::explored);
    director_.prompt([this, rest] { act(rest); });
    director_.come_to_rest();
    if (expires) director_.expire();
    model::enter(checker::Phase::setup);
    return expires ? !model::offer_time_out() : checker::Clock::now() == start;
  }

  void act(std::size_t rest) {
    const auto& steps = trail_.plan.setup.steps;
    if (rest <= steps.size()) return player_.perform(steps[rest - 1]);
    if (rest == steps.size() + 1) return player_.release_holds();
    player_.shut_down();
  }

  std::string snapshot() {
    const auto& pool = *player_.pool();
    const Stats stats = pool.stats();
    return snapshot_of(pool.run_state(), player_.ledger(),
                       {stats.pool_size, stats.active, stats.queued, stats.completed, stats.largest,
                        stats.task_count, stats.submitted, pool.core_size(), pool.max_size(),
                        pool.keep_alive() / std::chrono::seconds(1),
                        pool.allows_core_timeout() ? 1 : 0, bystander_.judge.terminations()});
  }

  const Trail& trail_;
  harness::CheckedStage stage_;
  /// The snapshots are all that is compared, so its judge reports to no one.
  scenario::Witness bystander_{trail_.plan, scenario::Subject::our_pool, [](auto...) {}};
  scenario::PoolPlayer<checker::Runtime, harness::CheckedStage> player_{trail_.plan, stage_,
                                                                        bystander_};
  scenario::Director<harness::CheckedStage> director_{player_};
};

Comparison search(const Trail& trail, const Budget& budget, Effort effort) {
  const auto main = [&trail] {
    const auto follower = std::make_unique<Follower>(trail);
    follower->run();
    model::finish();
  };
  const checker::Limits limits{
      .executions = effort == Effort::quick ? quick_executions : thorough_executions,
      .on_progress = [&](const auto&) { return !budget.spent(); }};
  // Where many threads race, sampling comes on the JVM's schedule long before a search would.
  if (!trail.explored.empty() &&
      checker::sample({main}, {.runs = effort == Effort::quick ? quick_samples : thorough_samples,
                               .stop_at_first = true,
                               .limits = limits})
          .outcomes.contains(followed)) {
    return {Agreement::searched};
  }
  const checker::SearchResult result =
      checker::explore({main}, {.bound = trail.explored.empty() ? std::optional(0) : std::nullopt,
                                .stop_at_first = true,
                                .spurious_wakeups = false,
                                .limits = limits});
  if (result.outcomes.contains(followed)) {
    return {trail.explored.empty() ? Agreement::at_once : Agreement::searched};
  }
  if (result.outcomes.empty()) return {Agreement::undecided};
  const std::string& furthest = *result.outcomes.rbegin();
  const std::size_t rest = std::stoul(furthest.substr(0, number_width));
  return {result.complete ? Agreement::differs : Agreement::undecided, rest,
          trail.upstream.at(rest), furthest.substr(number_width)};
}

}  // namespace

// Only a step that the usual schedule gets wrong is explored. If no schedule of it will do, the
// cause may be an earlier race that left no mark on its snapshot, so then those are explored too.
Comparison follow(const scenario::Scenario& script, Variant variant,
                  const std::vector<std::string>& upstream, const Budget& budget, Effort effort) {
  Trail trail{scenario::Plan(script), variant, upstream};
  for (Comparison furthest;;) {
    Comparison latest = search(trail, budget, effort);
    if (latest.agrees()) return latest;
    if (latest.rest >= furthest.rest && !latest.ours.empty()) furthest = latest;
    furthest.agreement = latest.agreement;
    if (latest.agreement == Agreement::undecided) return furthest;
    if (trail.explored.insert(furthest.rest).second) continue;
    if (effort == Effort::quick) {
      furthest.agreement = Agreement::undecided;
      return furthest;
    }

    const std::size_t explored = trail.explored.size();
    for (std::size_t rest = 0; rest < furthest.rest; ++rest) trail.explored.insert(rest);
    if (trail.explored.size() == explored) return furthest;
  }
}

}  // namespace poolproof::jvm
