#include "jvm/stepwise.hpp"

#include <fmt/core.h>

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include <poolproof/checker/runtime.hpp>
#include <poolproof/checker/search.hpp>

#include "jvm/snapshot.hpp"
#include "pool/play/player.hpp"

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

/// The player's stage. It judges no property.
struct Bystander {
  void step(auto function) {
    model::pause();
    function();
  }
  void atomically(auto function) {
    model::observe();
    function();
  }
  void await(auto ready, const checker::StopToken& token) {
    model::await([&] { return ready() || token.peek(); });
  }

  void on_step_begin(const auto&... /*unused*/) {}
  void on_step_end(const auto&... /*unused*/) {}
  void on_task_begin(const auto&... /*unused*/) {}
  void on_task_end(const auto&... /*unused*/) {}
  void on_task_skipped(const auto&... /*unused*/) {}
  void on_handed_back(const auto&... /*unused*/) {}
  void on_terminated() { ++terminated_hooks; }
  void on_freed() {}

  int terminated_hooks = 0;
};

class Follower {
 public:
  explicit Follower(const Trail& trail) : trail_(trail), player_(trail.plan, stage_) {}

  void run() {
    model::enter(checker::Phase::setup);
    player_.make_pool(trail_.variant);
    model::await_rest();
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
    if (idle_clients_ == 0) add_client();
    if (trail_.explored.contains(rest)) model::enter(checker::Phase::explored);
    stage_.atomically([&] { order_ = rest; });
    model::await_rest();
    while (expires && model::offer_time_out()) model::await_rest();
    model::enter(checker::Phase::setup);
    return expires ? !model::offer_time_out() : checker::Clock::now() == start;
  }

  void add_client() {
    checker::Thread([this] {
      for (;;) {
        stage_.atomically([&] { ++idle_clients_; });
        model::await([this] { return order_ != 0; });
        --idle_clients_;
        act(std::exchange(order_, 0));
      }
    }).detach();
    model::await_rest();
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
                        pool.allows_core_timeout() ? 1 : 0, stage_.terminated_hooks});
  }

  const Trail& trail_;
  Bystander stage_;
  scenario::Player<checker::Runtime, Bystander> player_;
  int idle_clients_ = 0;
  std::size_t order_ = 0;  ///< The rest that a client is to act for, or 0.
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
