#include "pool/scenario/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::scenario {
namespace {

enum class Place : std::uint8_t { setup, thread, task };

bool throws(Verb verb) { return verb == Verb::throw_error || verb == Verb::throw_rejected; }

/// These say something about their task, wherever in it they stand.
bool describes_task(Verb verb) {
  return verb == Verb::priority || verb == Verb::throw_before || verb == Verb::throw_after;
}

std::optional<std::string_view> misplaced(Verb verb, Place place) {
  if ((verb == Verb::hold || throws(verb) || describes_task(verb)) && place != Place::task) {
    return "can stand only in a task";
  }
  if ((verb == Verb::expire || verb == Verb::assert_stat) && place != Place::setup) {
    return "can stand only in the setup";
  }
  if (verb == Verb::destroy && place == Place::setup) return "can stand only in a thread or a task";
  return std::nullopt;
}

std::optional<std::string> flaw_in_name(std::string_view name) {
  if (name.size() > limit::name_bytes) {
    return fmt::format("is longer than the limit of {} bytes", limit::name_bytes);
  }
  if (printable(name) != name) return "has a control character";
  if (words_of(folded(name)).empty()) return "is empty";
  return std::nullopt;
}

/// Goes through the rules in turn, and keeps the first problem.
class Validator {
 public:
  explicit Validator(const Scenario& scenario) : scenario_(scenario), steps_(steps_of(scenario)) {}

  std::optional<Problem> run() {
    check_pool();
    check_size();
    if (problem_) return problem_;
    check_script(scenario_.setup, Place::setup);
    for (const Script& thread : scenario_.threads) check_thread(thread);
    for (const Script& task : scenario_.tasks) check_script(task.steps, Place::task);
    for (const Step* step : steps_) collect(*step);
    for (const Step* step : steps_) check_reference(*step);
    for (const Script& task : scenario_.tasks) check_given(task);
    check_variants();
    check_expectations();
    return problem_;
  }

 private:
  using StepsByName = std::map<std::string_view, const Step*>;

  void fail(std::string key, std::string cause) {
    if (!problem_) problem_ = {.cause = std::move(cause), .key = std::move(key)};
  }

  void fail(const Step& step, std::string_view cause) {
    if (!problem_) problem_ = {fmt::format("{} {}", quote(to_string(step)), cause), step.line};
  }

  static std::string nearest(std::string_view name, const StepsByName& known) {
    std::vector<std::string_view> names;
    for (const auto& entry : known) names.push_back(entry.first);
    return suggestion(name, names);
  }

  void check_range(const std::string& key, int value, int least, int most) {
    if (value < least || value > most) {
      fail(key, fmt::format("`{}` must be from {} to {}", key, least, most));
    }
  }

  void check_pool() {
    const PoolShape& pool = scenario_.pool;
    check_range("bound", scenario_.bound.value_or(0), 0, limit::bound);
    check_range("pool.core", pool.core, 0, limit::number);
    check_range("pool.max", pool.max, 1, limit::number);
    check_range("pool.queue", pool.queue.value_or(0), 0, limit::number);
    if (pool.core > pool.max) {
      fail("pool.core", fmt::format("core ({}) is above max ({})", pool.core, pool.max));
    }
    if (pool.order == QueueOrder::priority && pool.queue == 0) {
      fail("pool.order", "a direct hand-off (`queue = 0`) holds no tasks to order by priority");
    }
  }

  void check_size() {
    const auto& threads = scenario_.threads;
    if (threads.size() > limit::threads) {
      fail("threads." + threads[limit::threads].name,
           fmt::format("there are {} threads; the limit is {}", threads.size(), limit::threads));
    }
    if (steps_.size() > limit::steps) {
      fail(*steps_[limit::steps], fmt::format("is past the limit of {} steps", limit::steps));
    }
    if (scenario_.setup.empty() &&
        std::ranges::all_of(threads, [](const Script& thread) { return thread.steps.empty(); })) {
      fail("threads", "there is no step to take; add some to `setup` or under `[threads]`");
    }
  }

  void check_thread(const Script& thread) {
    const std::string key = "threads." + thread.name;
    const std::string name = "the thread name " + quote(thread.name);
    if (const auto flaw = flaw_in_name(thread.name)) fail(key, name + ' ' + *flaw);
    if (thread.name.starts_with("worker ")) fail(key, name + " is kept for the pool's workers");
    if (std::ranges::count(scenario_.threads, thread.name, &Script::name) > 1) {
      fail(key, name + " is used twice");
    }
    check_script(thread.steps, Place::thread);
  }

  void check_script(const std::vector<Step>& steps, Place place) {
    std::set<Verb> seen;
    bool ended = false;
    for (const Step& step : steps) {
      if (const auto cause = misplaced(step.verb, place)) fail(step, *cause);
      if (describes_task(step.verb)) {
        if (!seen.insert(step.verb).second) fail(step, "can stand only once in a task");
      } else if (ended) {
        fail(step, "is never reached, because the task has thrown by then");
      }
      if (step.verb == Verb::priority && scenario_.pool.order != QueueOrder::priority) {
        fail(step, "needs `order = \"priority\"` under `[pool]`");
      }
      if (step.verb == Verb::assert_stat && step.number < 0 && step.stat != Stat::submitted) {
        fail(step, "can never be true");
      }
      ended = ended || throws(step.verb);
    }
  }

  void collect(const Step& step) {
    if (gives_task(step.verb) || step.verb == Verb::open) {
      if (const auto flaw = flaw_in_name(step.name)) fail(step, "has a name that " + *flaw);
      if (words_of(step.name) != std::vector{step.name}) fail(step, "needs a name of one word");
    }
    if (gives_task(step.verb) && !givers_.emplace(step.name, &step).second) {
      fail(step, fmt::format("gives the task {} twice; each task is given once", quote(step.name)));
    }
    if (step.verb == Verb::open) openers_.emplace(step.name, &step);
    if (step.verb == Verb::destroy && ++destroys_ > 1) fail(step, "can stand only once");
    if (givers_.size() > limit::tasks) {
      fail(step, fmt::format("is past the limit of {} tasks", limit::tasks));
    }
    if (openers_.size() > limit::gates) {
      fail(step, fmt::format("is past the limit of {} gates", limit::gates));
    }
  }

  void check_reference(const Step& step) {
    if (problem_) return;
    if (step.verb == Verb::wait && !openers_.contains(step.name)) {
      fail(step, "waits at a gate that nothing opens" + nearest(step.name, openers_));
    }
    const bool needs_future = step.verb == Verb::get || step.verb == Verb::cancel;
    if (!needs_future && step.verb != Verb::remove) return;
    const auto giver = givers_.find(step.name);
    if (giver == givers_.end()) {
      fail(step, "names a task that no step gives" + nearest(step.name, givers_));
    } else if (needs_future && giver->second->verb != Verb::submit) {
      fail(step, fmt::format("needs a future, so give the task with {}, not {}",
                             quote("submit " + step.name), quote(to_string(*giver->second))));
    }
  }

  /// The task among whose steps `task` is given, or null.
  [[nodiscard]] const Script* parent_of(const Script& task) const {
    for (const Script& parent : scenario_.tasks) {
      for (const Step& step : parent.steps) {
        if (gives_task(step.verb) && step.name == task.name) return &parent;
      }
    }
    return nullptr;
  }

  void check_given(const Script& task) {
    if (problem_) return;
    const std::string key = "tasks." + task.name;
    const std::string name = quote(task.name);
    if (!givers_.contains(task.name)) {
      fail(key, fmt::format("no step gives the task {}{}", name, nearest(task.name, givers_)));
    }
    if (std::ranges::count(scenario_.tasks, task.name, &Script::name) > 1) {
      fail(key, fmt::format("the task {} is listed twice", name));
    }
    const Script* ancestor = parent_of(task);
    for (std::size_t depth = 0; ancestor != nullptr && depth < limit::tasks; ++depth) {
      if (ancestor == &task) {
        fail(key, fmt::format("the task {} gives itself{}, so it can never start", name,
                              depth > 0 ? " by way of others" : ""));
      }
      ancestor = parent_of(*ancestor);
    }
  }

  void check_variant(const std::string& key, const std::string& name) {
    const auto* named = std::ranges::find(named_variants, name, &NamedVariant::name);
    if (named == named_variants.end()) {
      fail(key, "unknown variant " + quote(name));
    } else if (const auto lack = lacks(named->variant, scenario_)) {
      fail(key, fmt::format("the variant `{}` {}", name, *lack));
    }
  }

  void check_variants() {
    for (const std::string& name : scenario_.variants) check_variant("variants", name);
    if (variants_of(scenario_).empty()) {
      fail("pool.queue", "no variant has both a direct hand-off (`queue = 0`) and thread renewal");
    }
  }

  void check_expectations() {
    const auto& listed = scenario_.variants;
    for (const auto& [variant, properties] : scenario_.expect) {
      const std::string key = "expect." + variant;
      check_variant(key, variant);
      if (!listed.empty() && std::ranges::count(listed, variant) == 0) {
        fail(key, quote(variant) + " has an expectation, but is not among `variants`");
      }
      for (const std::string& name : properties) {
        if (std::ranges::count(property::all, name) == 0) {
          fail(key, "unknown property " + quote(name));
        }
      }
    }
  }

  const Scenario& scenario_;
  std::vector<const Step*> steps_;
  StepsByName givers_;
  StepsByName openers_;
  int destroys_ = 0;
  std::optional<Problem> problem_;
};

}  // namespace

std::optional<Problem> validate(const Scenario& scenario) { return Validator(scenario).run(); }

std::vector<const Step*> steps_of(const Scenario& scenario) {
  std::vector<const Step*> all;
  const auto add = [&](const std::vector<Step>& steps) {
    for (const Step& step : steps) all.push_back(&step);
  };
  add(scenario.setup);
  for (const Script& thread : scenario.threads) add(thread.steps);
  for (const Script& task : scenario.tasks) add(task.steps);
  return all;
}

}  // namespace poolproof::scenario
