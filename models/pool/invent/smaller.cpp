// The scenarios that are one cut smaller than a given one.
#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "pool/invent/invent.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

using scenario::Scenario;
using scenario::Script;
using scenario::Step;
using scenario::Verb;

std::vector<std::vector<Step>*> step_lists(Scenario& scenario) {
  std::vector<std::vector<Step>*> lists{&scenario.setup};
  for (Script& thread : scenario.threads) lists.push_back(&thread.steps);
  for (Script& task : scenario.tasks) lists.push_back(&task.steps);
  return lists;
}

/// Takes out whatever a cut has left with nothing to refer to.
void drop_loose_ends(Scenario& scenario) {
  for (std::size_t dropped = 1; dropped > 0;) {
    std::set<std::string> given;
    std::set<std::string> opened;
    for (const Step* step : scenario::steps_of(scenario)) {
      if (scenario::gives_task(step->verb)) given.insert(step->name);
      if (step->verb == Verb::open) opened.insert(step->name);
    }
    const auto is_loose = [&](const Step& step) {
      if (step.verb == Verb::wait) return !opened.contains(step.name);
      return step.verb != Verb::open && !step.name.empty() && !given.contains(step.name);
    };
    dropped = std::erase_if(scenario.tasks, [&](const Script& task) {
      return task.steps.empty() || !given.contains(task.name);
    });
    for (auto* steps : step_lists(scenario)) dropped += std::erase_if(*steps, is_loose);
  }
  std::erase_if(scenario.threads, [](const Script& thread) { return thread.steps.empty(); });
}

std::optional<Step> plainer(Step step) {
  switch (step.verb) {
    case Verb::submit:
    case Verb::execute_timed:
      return Step{Verb::execute, step.name};
    case Verb::shutdown_now:
    case Verb::destroy:
      return Step{Verb::shutdown};
    case Verb::throw_rejected:
      return Step{Verb::throw_error};
    case Verb::wait:
      return Step{Verb::hold};
    default:
      if (step.number <= 0) return std::nullopt;
      step.number /= 2;
      return step;
  }
}

class Cuts {
 public:
  explicit Cuts(const Scenario& whole) : whole_(whole), may_block_(may_block_itself(whole)) {}

  std::vector<Scenario> all() {
    cut_threads();
    for_each_step([](auto& steps, auto step) { steps.erase(step); });
    for_each_step([](auto& /*steps*/, auto step) { *step = plainer(*step).value_or(*step); });
    calm_threads();
    cut_pool();
    return std::move(results_);
  }

 private:
  template <class Change>
  void offer(Change change) {
    Scenario next = whole_;
    change(next);
    drop_loose_ends(next);
    if (next == whole_ || std::ranges::count(results_, next) > 0) return;
    if (scenario::validate(next) || (!may_block_ && may_block_itself(next))) return;
    results_.push_back(std::move(next));
  }

  void cut_threads() {
    for (std::size_t i = 0; i < whole_.threads.size(); ++i) {
      offer([&](Scenario& next) { next.threads[i].steps.clear(); });
    }
  }

  template <class Change>
  void for_each_step(Change change) {
    const auto lists = step_lists(whole_);
    for (std::size_t list = 0; list < lists.size(); ++list) {
      for (std::ptrdiff_t at = 0; at < std::ssize(*lists[list]); ++at) {
        offer([&](Scenario& next) {
          std::vector<Step>& steps = *step_lists(next)[list];
          change(steps, steps.begin() + at);
        });
      }
    }
  }

  /// A step that need not race moves to the setup, and a thread that need not follows another.
  void calm_threads() {
    for (std::size_t from = 0; from < whole_.threads.size(); ++from) {
      if (whole_.threads[from].steps.empty()) continue;
      offer([&](Scenario& next) {
        std::vector<Step>& steps = next.threads[from].steps;
        next.setup.push_back(steps.front());
        steps.erase(steps.begin());
      });
      for (std::size_t to = 0; to < whole_.threads.size(); ++to) {
        if (to == from) continue;
        offer([&](Scenario& next) {
          std::ranges::copy(next.threads[from].steps, std::back_inserter(next.threads[to].steps));
          next.threads[from].steps.clear();
        });
      }
    }
  }

  void cut_pool() {
    offer([](Scenario& next) { next.pool.queue.reset(); });
    offer([](Scenario& next) { next.pool.order = QueueOrder::fifo; });
    offer([](Scenario& next) { next.pool.rejection = Rejection::abort; });
    offer([](Scenario& next) { next.pool.core_timeout = false; });
    // Halving brings a large size down in a few cuts.
    for (const auto lower : {+[](int n) { return n / 2; }, +[](int n) { return n - 1; }}) {
      offer([&](Scenario& next) {
        next.pool.max = lower(next.pool.max);
        next.pool.core = std::min(next.pool.core, next.pool.max);
      });
      offer([&](Scenario& next) { next.pool.core = lower(next.pool.core); });
      if (whole_.pool.queue <= 1) continue;
      offer([&](Scenario& next) { next.pool.queue = lower(next.pool.queue.value_or(0)); });
    }
  }

  Scenario whole_;
  bool may_block_;
  std::vector<Scenario> results_;
};

}  // namespace

std::vector<Scenario> smaller_than(const Scenario& scenario) { return Cuts(scenario).all(); }

}  // namespace poolproof::fuzz
