#include "pool/advise/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pool/scenario/validate.hpp"

namespace poolproof::advise {
namespace {

using occasion::exception, occasion::load, occasion::no_thread, occasion::removal,
    occasion::renewal, occasion::resize, occasion::shutdown;
using scenario::Verb;
using Ways = std::vector<Occasions>;

Answer only(Ways ways) { return {.ways = std::move(ways)}; }
Answer never(std::string_view obstacle) { return {.obstacle = obstacle}; }

Ways with(Occasions more, Ways ways) {
  for (Occasions& way : ways) way |= more;
  return ways;
}

/// One member for each finding. docs/advise.md has them as a table.
class Rules {
 public:
  explicit Rules(const Settings& settings) : settings_(settings), pool_(settings.shape) {}

  [[nodiscard]] Answer answer(const findings::Finding& finding) const {
    const std::string_view id = finding.id;
    if (finding.pool == "JDK" && settings_.is_tomcat())
      return never("It is a defect of the JDK's pool");
    if (finding.pool.starts_with("Tomcat") && !settings_.is_tomcat()) {
      return never("It is a defect of Tomcat's pool");
    }
    if (id == "shutdown-backout") return shutdown_backout();
    if (id == "false-rejection") return aborts() ? never(handler_throws) : only(declines());
    if (id == "submitted-drift") return submitted_drift();
    if (id == "stranded-after-fix") return stranded();
    if (id == "run-twice") return run_twice();
    if (id == "force-after-shutdown") return forcing(with(shutdown, reaches_handler()));
    if (id == "force-no-worker") return force_no_worker();
    if (id == "below-core-stall") return below_core_stall();
    if (id == "evict-after-shutdown") return evict_after_shutdown();
    if (id == "setter-race" || id == "raise-max") return only({resize});
    if (id == "raise-core" || id == "two-core-raises") return queueing({resize});
    if (id == "renewal-race") return renewing();
    if (id == "renewal-spin") return renewal_spin();
    if (id == "throws-yet-runs")
      return only(with(no_thread, settings_.is_tomcat() ? loses_every_worker() : Ways{load}));
    if (id == "shrink-vs-submit") return shrink_vs_submit();
    if (id == "bug-65454") return bug_65454();
    return only({load});  // A finding with no rule is never ruled out.
  }

 private:
  static constexpr std::string_view handler_throws = "The rejection handler throws";
  static constexpr std::string_view never_full = "The queue is never full";

  [[nodiscard]] bool aborts() const { return pool_.rejection == Rejection::abort; }
  [[nodiscard]] bool shrinks() const { return pool_.core < pool_.max || pool_.core_timeout; }
  [[nodiscard]] bool empties() const { return pool_.core == 0 || pool_.core_timeout; }

  /// Tomcat's offer declines a task below max. A pool that starts at max and never shrinks is below
  /// it while a worker that has ended abruptly is being replaced.
  [[nodiscard]] Ways declines() const { return shrinks() ? Ways{load} : abrupt_exits(); }

  [[nodiscard]] Ways abrupt_exits() const {
    return settings_.renews ? Ways{exception, renewal} : Ways{exception};
  }

  /// Tomcat's pool starts with its core threads.
  [[nodiscard]] Ways loses_every_worker() const { return empties() ? Ways{load} : abrupt_exits(); }

  /// How a running pool comes to call its rejection handler.
  [[nodiscard]] Ways reaches_handler() const {
    if (pool_.queue) return {load};
    return settings_.is_tomcat() ? declines() : Ways{};
  }

  [[nodiscard]] Answer queueing(Ways ways) const {
    return pool_.queue == 0 ? never("A direct hand-off holds no task") : only(std::move(ways));
  }

  [[nodiscard]] Answer renewing() const {
    return settings_.renews ? only({renewal}) : never("Nothing calls `contextStopping`");
  }

  /// `force` follows a handler that throws, as caller-runs does if the task does.
  [[nodiscard]] Answer forcing(Ways ways) const {
    if (aborts()) return only(std::move(ways));
    if (pool_.rejection == Rejection::caller_runs) return only(with(exception, std::move(ways)));
    return never("The rejection handler never throws");
  }

  /// It takes a moment at which every count is held by a submitter with a task in hand.
  [[nodiscard]] Answer shutdown_backout() const {
    if (settings_.is_tomcat()) return only(with(shutdown, loses_every_worker()));
    if (pool_.core == 0 && !pool_.queue) return never("Every task goes through the queue");
    return queueing({shutdown});
  }

  [[nodiscard]] Answer submitted_drift() const {
    Ways ways = aborts() ? Ways{} : reaches_handler();
    ways.insert(ways.end(), {removal, exception, no_thread, shutdown});
    return only(std::move(ways));
  }

  [[nodiscard]] Answer stranded() const {
    if (pool_.max == 1) return never("With max 1 there is no busy worker to wait behind");
    if (shrinks()) return only({load});
    return settings_.renews ? only({renewal})
                            : never("Core equals max, so the pool neither grows nor shrinks");
  }

  [[nodiscard]] Answer bug_65454() const {
    if (settings_.kind == Kind::tomcat_pre_65454) return stranded();
    return never("It is fixed, unless your Tomcat is older than 8.5.70, 9.0.52 or 10.0.10");
  }

  [[nodiscard]] Answer run_twice() const {
    if (pool_.rejection == Rejection::caller_runs) return only({exception});
    return never("The rejection handler is not caller-runs");
  }

  /// A renewal sets core to 0 for a moment.
  [[nodiscard]] Answer force_no_worker() const {
    if (empties()) return forcing({load});
    return settings_.renews ? forcing({renewal}) : never("Core threads never time out");
  }

  [[nodiscard]] Answer below_core_stall() const {
    if (!pool_.core_timeout) return never("Core threads never time out");
    return pool_.core < 2 ? never("The last worker is always replaced") : queueing({load});
  }

  [[nodiscard]] Answer evict_after_shutdown() const {
    if (pool_.rejection != Rejection::discard_oldest) {
      return never("The rejection handler is not discard-oldest");
    }
    const Ways ways = reaches_handler();
    return ways.empty() ? never(never_full) : queueing(with(shutdown, ways));
  }

  [[nodiscard]] Answer renewal_spin() const {
    if (!settings_.no_keep_alive) return never("The keep-alive is not 0");
    return pool_.core == 0 ? never("No thread is a core thread") : renewing();
  }

  [[nodiscard]] Answer shrink_vs_submit() const {
    return pool_.queue ? only({resize}) : never(never_full);
  }

  const Settings& settings_;
  const scenario::PoolShape& pool_;
};

/// Without those that ask for all that another does.
Ways fewest(const Ways& ways) {
  Ways kept;
  for (const Occasions way : ways) {
    const auto is_part = [&](Occasions other) { return other != way && (other & way) == other; };
    if (std::ranges::none_of(ways, is_part) && std::ranges::count(kept, way) == 0)
      kept.push_back(way);
  }
  return kept;
}

std::string phrase_of(Occasions occasions) {
  constexpr std::array phrases{"at shutdown",
                               "when resized",
                               "after a task or a hook throws",
                               "when a thread fails to start",
                               "when an application is stopped or reloaded",
                               "after `remove` or `purge`"};
  std::vector<std::string_view> present;
  for (std::size_t bit = 0; bit < phrases.size(); ++bit) {
    if ((occasions & (1U << bit)) != 0) present.emplace_back(phrases.at(bit));
  }
  return fmt::to_string(fmt::join(present, " and "));
}

Occasions occasion_of(Verb verb) {
  switch (verb) {
    case Verb::shutdown:
    case Verb::shutdown_now:
    case Verb::destroy:
    case Verb::execute_timed:  // It may still be waiting when closing shuts the pool down.
      return shutdown;
    case Verb::set_core:
    case Verb::set_max:
      return resize;
    case Verb::throw_error:
    case Verb::throw_rejected:
    case Verb::throw_before:
    case Verb::throw_after:
      return exception;
    case Verb::fail_spawn:
    case Verb::fail_spawn_null:
      return no_thread;
    case Verb::renew_threads:
      return renewal;
    case Verb::remove:
    case Verb::purge:
      return removal;
    default:
      return load;
  }
}

Settings after(const scenario::Step& step, Settings settings) {
  if (step.verb == Verb::set_core) settings.shape.core = step.number;
  if (step.verb == Verb::set_max) settings.shape.max = step.number;
  if (step.verb == Verb::core_timeout) settings.shape.core_timeout = step.number != 0;
  if (step.verb == Verb::set_keep_alive) settings.no_keep_alive = step.number == 0;
  if (step.verb == Verb::renew_threads) settings.renews = true;
  return settings;
}

}  // namespace

std::vector<Answer> answers_for(const Settings& settings) {
  std::vector<Answer> answers;
  for (const findings::Finding& finding : findings::all()) {
    const Answer answer = Rules(settings).answer(finding);
    answers.push_back({&finding, fewest(answer.ways), answer.obstacle});
  }
  return answers;
}

std::string condition_of(const Answer& answer) {
  if (answer.under_load()) return "in ordinary service";
  Occasions common = 0xFF;
  for (const Occasions way : answer.ways) common &= way;
  std::vector<std::string> choices;
  for (const Occasions way : answer.ways) {
    if (way != common) choices.push_back(phrase_of(way & ~common));
  }
  const std::string_view joint = common != load && !choices.empty() ? ", and then only " : "";
  return fmt::format("only {}{}{}", phrase_of(common), joint, fmt::join(choices, ", or "));
}

bool allows(Kind kind, const scenario::Scenario& scenario, std::string_view id) {
  Occasions present = load;
  std::vector<Settings> passed{{kind, scenario.pool}};
  for (const scenario::Step* step : scenario::steps_of(scenario)) {
    present |= occasion_of(step->verb);
    for (const Settings& before : std::vector(passed)) {
      const Settings next = after(*step, before);
      if (std::ranges::count(passed, next) == 0) passed.push_back(next);
    }
  }
  for (const Settings& settings : passed) {
    for (const Occasions way : Rules(settings).answer(*findings::find(id)).ways) {
      if ((way & present) == way) return true;
    }
  }
  return false;
}

}  // namespace poolproof::advise
