// Random scripts: scenarios that are all setup.
#include <algorithm>
#include <array>
#include <cstddef>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "jvm/compare.hpp"

namespace poolproof::jvm {
namespace {

using scenario::Scenario;
using scenario::Script;
using scenario::Step;
using scenario::Verb;

constexpr auto verb_weights = std::to_array<std::pair<Verb, int>>({
    {Verb::execute, 26},
    {Verb::submit, 14},
    {Verb::open, 14},
    {Verb::expire, 7},
    {Verb::get, 3},
    {Verb::cancel, 4},
    {Verb::remove, 3},
    {Verb::purge, 3},
    {Verb::set_core, 5},
    {Verb::set_max, 5},
    {Verb::set_keep_alive, 2},
    {Verb::core_timeout, 3},
    {Verb::prestart, 1},
    {Verb::renew_threads, 3},
    {Verb::await_termination, 1},
    {Verb::fail_spawn, 1},
    {Verb::fail_spawn_null, 1},
    {Verb::shutdown, 2},
    {Verb::shutdown_now, 2},
});

// Each task may end a worker, and the checker has room for only so many threads.
constexpr std::size_t most_tasks = 10;

class Writer {
 public:
  Writer(Variant variant, std::mt19937& random) : variant_(variant), random_(random) {}

  Scenario write() {
    choose_pool();
    for (int left = 5 + below(20); left > 0; --left) {
      const Step step = any_step();
      script_.setup.push_back(step);
      if (step.verb == Verb::shutdown || step.verb == Verb::shutdown_now) left = std::min(left, 7);
    }
    std::erase_if(script_.tasks, [](const Script& task) { return task.steps.empty(); });
    return std::move(script_);
  }

 private:
  // The standard distributions give different numbers in different libraries.
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  bool percent(int chance) { return below(100) < chance; }
  auto one_of(const auto& choices) { return std::data(choices)[random_() % std::size(choices)]; }

  void choose_pool() {
    scenario::PoolShape& pool = script_.pool;
    pool.core = one_of(std::array{0, 1, 1, 2, 2, 3});
    pool.max = std::max(pool.core + below(3), 1);
    if (percent(65)) pool.queue = variant_.threads_first() ? 1 + below(2) : below(3);
    if (!pool.queue && !variant_.threads_first() && percent(40)) pool.order = QueueOrder::priority;
    pool.core_timeout = percent(20);
    pool.rejection = one_of(std::array{Rejection::abort, Rejection::caller_runs, Rejection::discard,
                                       Rejection::discard_oldest});
  }

  Step any_step() {
    for (;;) {
      const auto [verb, weight] = one_of(verb_weights);
      if (Step step{verb}; below(verb_weights[0].second) < weight && complete(step)) return step;
    }
  }

  /// Gives the step its operand, and says whether it has a use here.
  bool complete(Step& step) {
    switch (step.verb) {
      case Verb::execute:
      case Verb::submit:
        return add_task(step);
      case Verb::get:
      case Verb::cancel:
        return name_one(step, futures_);
      case Verb::remove:
        return name_one(step, given_);
      case Verb::open:
        return add_gate(step);
      case Verb::set_core:
      case Verb::set_max:
        step.number = below(5);
        return true;
      case Verb::set_keep_alive:
        step.number = one_of(std::array{0, 30, 120});
        return true;
      case Verb::core_timeout:
        step.number = below(2);
        return true;
      default:
        return step.verb != Verb::renew_threads || variant_.threads_first();
    }
  }

  bool name_one(Step& step, const std::vector<std::string>& names) {
    // The latest are the likeliest to be in the queue still.
    if (!names.empty()) step.name = percent(40) ? names.back() : one_of(names);
    return !names.empty();
  }

  /// Most tasks hold. This has one of them wait for `step` instead.
  bool add_gate(Step& step) {
    for (Script& task : script_.tasks) {
      const auto hold = std::ranges::find(task.steps, Verb::hold, &Step::verb);
      if (hold == task.steps.end() || percent(30)) continue;
      step.name = task.name + "-gate";
      *hold = {Verb::wait, step.name};
      return true;
    }
    return false;
  }

  bool add_task(Step& giver) {
    if (given_.size() == most_tasks) return false;
    giver.name = std::string(1, static_cast<char>('a' + given_.size()));
    given_.push_back(giver.name);
    if (giver.verb == Verb::submit) futures_.push_back(giver.name);

    std::vector<Step> steps;
    if (script_.pool.order == QueueOrder::priority) steps.push_back({Verb::priority, "", below(3)});
    if (percent(6)) steps.push_back({Verb::throw_before});
    if (percent(6)) steps.push_back({Verb::throw_after});
    if (percent(75)) steps.push_back({Verb::hold});
    if (percent(15)) steps.push_back(any_step());
    std::erase(steps, Step{Verb::expire});
    if (percent(20)) steps.push_back({percent(50) ? Verb::throw_error : Verb::throw_rejected});
    script_.tasks.push_back({giver.name, steps});
    return true;
  }

  Variant variant_;
  std::mt19937& random_;
  Scenario script_;
  std::vector<std::string> given_;
  std::vector<std::string> futures_;
};

}  // namespace

Scenario script_for(Variant variant, std::uint32_t seed, std::uint32_t number) {
  std::seed_seq seeds{seed, number};
  for (std::mt19937 random(seeds);;) {
    Scenario script = Writer(variant, random).write();
    if (!upstream_lacks(variant, script)) return script;
  }
}

}  // namespace poolproof::jvm
