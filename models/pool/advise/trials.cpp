#include "pool/advise/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::advise {
namespace {

using Steps = std::vector<std::string>;

Steps operator+(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Gives so many tasks of one kind.
Steps several(std::string_view kind, int count) {
  Steps steps;
  for (int i = 1; i <= count; ++i) steps.push_back(fmt::format("execute {}{}", kind, i));
  return steps;
}

std::vector<scenario::Step> parsed(const Steps& steps) {
  std::vector<scenario::Step> result;
  for (const std::string& step : steps) result.push_back(scenario::parse_step(step));
  return result;
}

/// A task's name says what it does.
Steps script_of(std::string_view task) {
  if (task.starts_with("busy")) return {"hold"};
  if (task.starts_with("gated")) return {"wait go"};
  if (task == "failing") return {"wait go", "throw"};
  if (task == "refusing") return {"throw rejected"};
  return {};
}

class Writer {
 public:
  explicit Writer(const Settings& settings)
      : settings_(settings),
        pool_(settings.shape),
        width_(settings.is_tomcat() ? pool_.max : std::max(pool_.core, 1)),
        cold_(pool_.core_timeout && settings.is_tomcat() ? Steps{"expire"} : Steps{}) {}

  std::vector<Trial> write() {
    add_load();
    add_shutdowns();
    add_failures();
    add_resizing();
    if (settings_.renews) add_renewals();
    return trials_;
  }

 private:
  void add(const char* name, const char* description, int bound, const Steps& setup,
           const std::vector<Steps>& threads) {
    scenario::Scenario made{.description = description,
                            .variants = {std::string(variant_of(settings_.kind).name)},
                            .bound = bound,
                            .pool = pool_};
    made.setup = parsed(settings_.no_keep_alive ? Steps{"set-keep-alive 0"} + setup : setup);
    for (const Steps& steps : threads) {
      made.threads.push_back({fmt::format("client {}", made.threads.size() + 1), parsed(steps)});
    }
    std::vector<scenario::Script> tasks;
    for (const scenario::Step* step : scenario::steps_of(made)) {
      const Steps script = scenario::gives_task(step->verb) ? script_of(step->name) : Steps{};
      if (!script.empty()) tasks.push_back({step->name, parsed(script)});
    }
    made.tasks = tasks;
    trials_.push_back({name, made});
  }

  /// So many clients with one task each, of which the last goes on to `then`.
  static std::vector<Steps> submitters(int count, const Steps& then) {
    std::vector<Steps> threads;
    for (const std::string& step : several("task", count)) threads.push_back({step});
    threads.back() = threads.back() + then;
    return threads;
  }

  [[nodiscard]] Steps one_short() const { return cold_ + several("gated", width_ - 1); }
  [[nodiscard]] Steps one_idle() const {
    return several("busy", width_ - 1) + Steps{"execute short"};
  }
  [[nodiscard]] Steps open() const { return width_ > 1 ? Steps{"open go"} : Steps{}; }

  void add_load() {
    add("idle-thread", "A task arrives while one thread is idle and the others are busy.", 2,
        one_idle(), {{"execute late"}});
    if (settings_.is_tomcat()) {
      add("last-thread", "Two tasks race for the last thread.", 2, one_short(),
          submitters(2, open()));
    }
    if (pool_.queue) {
      add("overload", "More tasks arrive than the pool can take.", 1, {},
          {several("busy", pool_.max + *pool_.queue + 1)});
    }
  }

  void add_shutdowns() {
    const Steps stop{"shutdown"};
    if (settings_.is_tomcat()) {
      add("shutdown-at-last-thread", "Two tasks race for the last thread, and with shutdown.", 2,
          one_short(), submitters(2, open() + stop));
    } else if (pool_.core_timeout && pool_.core > 0) {
      add("shutdown-after-silence", "Two tasks race with shutdown as the idle threads time out.", 2,
          several("short", width_), submitters(2, stop));
    } else {
      add("shutdown-at-start", "The first tasks race with shutdown.", std::max(width_, 2), {},
          submitters(width_ + 1, stop));
    }
    if (pool_.queue) {
      add("shutdown-when-full", "A task arrives at a full pool as it shuts down.", 2,
          several("gated", pool_.max + *pool_.queue), {{"execute late"}, {"open go", "shutdown"}});
    }
  }

  void add_failures() {
    add("no-thread", "No thread can start as the idle ones time out.", 1,
        several("short", width_) + Steps{"fail-spawn"}, {{"execute late", "execute later"}});
    if (!settings_.is_tomcat()) {
      add("no-first-thread", "No thread can start for the first tasks.", width_,
          Steps(width_ + 1, "fail-spawn"), submitters(width_ + 1, {"execute later"}));
      return;
    }
    add("removal", "A queued task is removed.", 0, several("busy", width_) + Steps{"execute spare"},
        {{"remove spare"}});
    const Steps failing = several("gated", width_ - 1) + Steps{"execute failing"};
    add("task-throws", "A task arrives as another throws and the pool shuts down.", 2, failing,
        {{"execute late"}, {"open go", "shutdown"}});
    if (pool_.rejection == Rejection::caller_runs) {
      add("task-refuses", "A task that throws a refusal of its own races for a thread.", 1,
          one_short(), {{"execute task"}, Steps{"execute refusing"} + open()});
    }
  }

  /// These first give the pool the sizes that they need.
  void add_resizing() {
    const auto sized = [](int core, int max) {
      return Steps{"core-timeout off", "set-core 0", fmt::format("set-max {}", max),
                   fmt::format("set-core {}", core)};
    };
    add("two-setters", "Core is raised while max is lowered.", 1, sized(0, 2) + Steps{"expire"},
        {{"set-core 2"}, {"set-max 1"}});
    if (settings_.is_tomcat()) {
      add("max-raised", "Max is raised while a task is queued.", 0, several("busy", width_ + 1),
          {{fmt::format("set-max {}", width_ + 1)}});
      return;
    }
    add("core-raised", "Core is raised as a task arrives.", 1, sized(1, 2) + several("busy", 1),
        {{"set-core 2"}, {"execute late"}});
    if (!pool_.queue) {
      add("core-raised-twice", "Two threads raise core while tasks are queued.", 1,
          sized(1, 4) + several("busy", 4), {{"set-core 2"}, {"set-core 4"}});
      return;
    }
    add("max-lowered", "Max is lowered as a thread leaves and a task arrives.", 2,
        sized(0, 2) + several("gated", *pool_.queue + 1),
        {{"execute late"}, {"open go", "set-max 1"}});
  }

  void add_renewals() {
    const Steps renew{"renew-threads"};
    add("two-renewals", "Two applications stop at once.", 1, {}, {renew, renew});
    add("renewal", "An application stops as a task arrives.", 2, one_idle(),
        {renew, {"execute late"}});
  }

  const Settings& settings_;
  const scenario::PoolShape& pool_;
  int width_;   ///< The workers that a backlog is owed.
  Steps cold_;  ///< Undoes Tomcat's prestart, where threads can time out.
  std::vector<Trial> trials_;
};

}  // namespace

Settings scaled_down(Settings settings) {
  scenario::PoolShape& pool = settings.shape;
  const bool grows = pool.core < pool.max;
  // Where a task can wait behind a busy core thread, a core of 1 is a special case.
  const bool needs_two = settings.is_tomcat() ? !grows : pool.core_timeout;
  pool.core = std::min(pool.core, needs_two ? 2 : 1);
  pool.max = grows ? std::min(pool.max, std::max(pool.core + 1, 2)) : pool.core;
  if (pool.queue) pool.queue = std::min(*pool.queue, 1);
  return settings;
}

std::vector<Trial> trials_of(const Settings& small) { return Writer(small).write(); }

const NamedVariant& variant_of(Kind kind) {
  constexpr std::array names{"jdk", "tomcat", "tomcat-pre-65454"};
  return scenario::variant_named(names.at(static_cast<std::size_t>(kind)));
}

}  // namespace poolproof::advise
