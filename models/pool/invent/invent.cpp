// A scenario grows one random step at a time, and a step that breaks a rule is drawn again. Each
// scenario draws on a few verbs only, so that those few meet each other often.
#include "pool/invent/invent.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

using scenario::Scenario;
using scenario::Script;
using scenario::Step;
using scenario::Verb;

int between(int least, int most) { return *rc::gen::inRange(least, most + 1); }
bool chance(int percent) { return between(1, 100) <= percent; }

template <class T>
T one_of(const std::vector<T>& choices) {
  return choices.at(static_cast<std::size_t>(between(1, static_cast<int>(choices.size())) - 1));
}

/// How often a verb is in a scenario's palette, and then its weight in each place.
struct Habit {
  Verb verb;
  int percent;
  int in_setup;
  int in_thread;
  int in_task;
};

// `open` comes with its `wait`, and `assert` is never invented.
constexpr auto habits = std::to_array<Habit>({
    {Verb::execute, 100, 8, 6, 1},      {Verb::execute_timed, 12, 0, 4, 1},
    {Verb::submit, 10, 8, 4, 1},        {Verb::get, 12, 0, 4, 0},
    {Verb::cancel, 12, 1, 4, 1},        {Verb::remove, 12, 0, 4, 1},
    {Verb::purge, 6, 0, 3, 1},          {Verb::shutdown, 40, 0, 4, 1},
    {Verb::shutdown_now, 15, 0, 3, 1},  {Verb::await_termination, 8, 0, 2, 0},
    {Verb::await_idle, 8, 0, 3, 0},     {Verb::destroy, 8, 0, 3, 0},
    {Verb::set_core, 18, 1, 4, 1},      {Verb::set_max, 18, 1, 4, 1},
    {Verb::set_keep_alive, 8, 4, 3, 1}, {Verb::core_timeout, 10, 1, 3, 1},
    {Verb::prestart, 10, 3, 3, 1},      {Verb::renew_threads, 8, 2, 3, 1},
    {Verb::fail_spawn, 10, 4, 3, 1},    {Verb::fail_spawn_null, 8, 4, 3, 1},
    {Verb::wait, 20, 0, 1, 8},          {Verb::hold, 65, 0, 0, 12},
    {Verb::throw_error, 15, 0, 0, 6},   {Verb::throw_rejected, 8, 0, 0, 6},
    {Verb::throw_before, 6, 0, 0, 6},   {Verb::throw_after, 6, 0, 0, 6},
    {Verb::priority, 100, 0, 0, 6},     {Verb::expire, 10, 3, 0, 0},
});

scenario::PoolShape invent_pool(Scale scale) {
  scenario::PoolShape pool;
  pool.max = scale == Scale::tiny ? between(1, 2) : one_of<int>({1, 1, 1, 2, 2, 2, 2, 3});
  pool.core = std::min(pool.max, one_of<int>({0, 0, 1, 1, 1, 2}));
  if (chance(45)) pool.queue = one_of<int>({0, 1, 1, 1, 2});
  if (pool.queue != 0 && chance(8)) pool.order = QueueOrder::priority;
  pool.core_timeout = chance(20);
  if (chance(40)) {
    pool.rejection =
        one_of<Rejection>({Rejection::caller_runs, Rejection::discard, Rejection::discard_oldest});
  }
  return pool;
}

class Inventor {
 public:
  explicit Inventor(Scale scale) : tiny_(scale == Scale::tiny) {
    draft_.pool = invent_pool(scale);
    choose_palette();
  }

  Scenario run() {
    if (!tiny_ && draft_.pool.rejection != Rejection::caller_runs && chance(12)) add_backlog();
    const int threads = tiny_ ? between(1, 2) : one_of<int>({1, 2, 2, 2, 2, 3});
    constexpr std::array names{"first", "second", "third"};
    for (int i = 0; i < threads; ++i) draft_.threads.push_back({names.at(i), {}});

    for (int left = tiny_ ? between(0, 2) : one_of<int>({0, 0, 0, 0, 0, 1, 1, 2, 2, 3}); left > 0;
         --left) {
      grow(&Habit::in_setup, [](Scenario& draft) -> auto& { return draft.setup; });
    }
    const int client_steps = threads + (tiny_ ? between(0, 1) : one_of<int>({0, 1, 1, 1, 2, 2, 3}));
    for (int i = 0; i < client_steps; ++i) {
      const int thread = i < threads ? i : between(0, threads - 1);
      grow(&Habit::in_thread,
           [&](Scenario& draft) -> auto& { return draft.threads[thread].steps; });
    }
    // Tasks given by tasks have no steps of their own.
    for (std::size_t task = 0, given = draft_.tasks.size(); task < given; ++task) {
      for (int left = one_of<int>({0, 0, 0, 0, 1, 1, 1, 1, tiny_ ? 0 : 2}); left > 0; --left) {
        grow(&Habit::in_task, [&](Scenario& draft) -> auto& { return draft.tasks[task].steps; });
      }
    }
    const auto is_empty = [](const Script& script) { return script.steps.empty(); };
    std::erase_if(draft_.tasks, is_empty);
    std::erase_if(draft_.threads, is_empty);
    return draft_;
  }

 private:
  void choose_palette() {
    constexpr int common = 40;
    const bool plain = chance(30);
    for (const Habit& habit : habits) {
      if (habit.verb == Verb::priority && draft_.pool.order != QueueOrder::priority) continue;
      if (plain ? habit.percent >= common : chance(habit.percent)) palette_.push_back(habit);
    }
    const auto needs = [&](Verb user, Verb used) {
      if (std::ranges::count(palette_, user, &Habit::verb) == 0) return;
      palette_.push_back(*std::ranges::find(habits, used, &Habit::verb));
    };
    needs(Verb::purge, Verb::cancel);
    needs(Verb::cancel, Verb::submit);
    needs(Verb::get, Verb::submit);
  }

  /// Some paths need a long queue, or room to grow by several threads.
  void add_backlog() {
    draft_.pool.max = between(draft_.pool.max, 4);
    for (int left = between(3, 5); left > 0; --left) {
      draft_.setup.push_back(fill_in(Verb::execute));
      draft_.tasks.push_back({draft_.setup.back().name, {}});
      if (chance(75)) draft_.tasks.back().steps.push_back({Verb::hold});
    }
    for (const Verb verb : {Verb::set_core, Verb::set_core, Verb::set_max, Verb::remove}) {
      if (chance(50)) palette_.push_back(*std::ranges::find(habits, verb, &Habit::verb));
    }
  }

  template <class Place>
  void grow(int Habit::* weight, Place steps_in) {
    constexpr int most_draws = 6;
    std::vector<Verb> urn;
    for (const Habit& habit : palette_) urn.insert(urn.end(), habit.*weight, habit.verb);
    for (int draw = 0; draw < most_draws; ++draw) {
      Scenario next = draft_;
      const Step step = fill_in(one_of(urn));
      if (step.verb == Verb::await_termination) steps_in(next).push_back({Verb::shutdown});
      steps_in(next).push_back(step);
      if (scenario::gives_task(step.verb)) next.tasks.push_back({step.name, {}});
      if (step.verb == Verb::wait) add_opener(next, step.name);
      if (scenario::validate(next) || may_block_itself(next)) continue;
      draft_ = std::move(next);
      return;
    }
  }

  [[nodiscard]] Step fill_in(Verb verb) const {
    const auto task_name = [](int number) { return std::string(1, char('a' + number)); };
    const auto tasks = static_cast<int>(draft_.tasks.size());
    if (scenario::gives_task(verb)) return {verb, task_name(tasks)};
    switch (verb) {
      case Verb::get:
      case Verb::cancel:
      case Verb::remove:
        return {verb, task_name(between(0, std::max(0, tasks - 1)))};
      case Verb::wait:
        return {verb, one_of<std::string>({"go", "go", "ready"})};
      case Verb::set_core:
        return {verb, "", chance(10) ? draft_.pool.max + 1 : between(0, draft_.pool.max)};
      case Verb::set_max:
        return {verb, "", chance(10) ? 0 : between(1, draft_.pool.max + 1)};
      case Verb::set_keep_alive:
        return {verb, "", one_of<int>({0, 0, 1, 120})};
      case Verb::core_timeout:
      case Verb::priority:
        return {verb, "", between(0, 1)};
      default:
        return {verb};
    }
  }

  static void add_opener(Scenario& draft, const std::string& gate) {
    const Step open{Verb::open, gate};
    for (const Script& thread : draft.threads) {
      if (std::ranges::count(thread.steps, open) > 0) return;
    }
    auto& steps = draft.threads[between(1, static_cast<int>(draft.threads.size())) - 1].steps;
    steps.insert(steps.begin() + between(0, static_cast<int>(steps.size())), open);
  }

  bool tiny_;
  std::vector<Habit> palette_;
  Scenario draft_;  ///< Its `tasks` lists every task given so far.
};

}  // namespace

Scenario invent(std::uint64_t seed, std::uint64_t run, Scale scale) {
  const auto scenarios = rc::gen::exec([scale] { return Inventor(scale).run(); });
  for (std::uint64_t attempt = 0;; ++attempt) {
    Scenario scenario = scenarios(rc::Random(rc::Random::Key{seed, run, attempt, 0})).value();
    if (!scenario.threads.empty()) return scenario;
  }
}

}  // namespace poolproof::fuzz
