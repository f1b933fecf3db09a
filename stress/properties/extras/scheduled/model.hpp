// What a script must show, worked out with no thread and no clock.
#pragma once

#include <utility>
#include <vector>

#include "script.hpp"

namespace poolproof::properties::scheduled {

class Model {
 public:
  Sight play(const Step& step) {
    Sight sight{.answer = act(step)};
    while (Job* const job = next_due()) {
      sight.ran.push_back(static_cast<int>(job - jobs_.data()));
      run(*job);
    }
    for (const Job& job : jobs_) sight.futures += job.future;
    sight.now = now_;
    sight.size = std::ranges::count(sight.futures, 'p') + (held_ ? 1 : 0);
    sight.terminated = shut_down_ && sight.size == 0;
    return sight;
  }

 private:
  struct Job {
    Step step;
    std::pair<int, int> due;  ///< The hour, and which reading of the clock it was reckoned from.
    char future = 'p';
  };

  bool act(const Step& step) {
    switch (step.verb) {
      case Verb::cancel:
        return !jobs_.empty() && drop(jobs_[static_cast<std::size_t>(step.number) % jobs_.size()]);
      case Verb::advance:
        now_ += step.number;
        return true;
      case Verb::hold:
        return !held_ && (held_ = !shut_down_);
      case Verb::release:
        return std::exchange(held_, false);
      case Verb::shutdown_now:
        held_ = false;
        [[fallthrough]];
      case Verb::shutdown:
        shut_down_ = true;
        for (Job& job : jobs_) {
          if (step.verb == Verb::shutdown_now || job.step.verb != Verb::once) drop(job);
        }
        return true;
      default:
        if (!shut_down_) jobs_.push_back({step, {now_ + step.number, ++readings_}});
        return !shut_down_;
    }
  }

  static bool drop(Job& job) {
    if (job.future != 'p') return false;
    job.future = 'd';
    return true;
  }

  Job* next_due() {
    Job* next = nullptr;
    for (Job& job : jobs_) {
      if (held_ || job.future != 'p' || job.due.first > now_) continue;
      if (next == nullptr || job.due < next->due) next = &job;
    }
    return next;
  }

  void run(Job& job) {
    now_ += job.step.length;
    if (job.step.verb == Verb::once) job.future = 'v';
    if (job.step.verb != Verb::once && --job.step.runs == 0) job.future = 'e';
    if (job.step.verb == Verb::rate) job.due.first += job.step.period;
    if (job.step.verb == Verb::delay) job.due = {now_ + job.step.period, ++readings_};
  }

  std::vector<Job> jobs_;
  int now_ = 0;
  int readings_ = 0;
  bool held_ = false;
  bool shut_down_ = false;
};

}  // namespace poolproof::properties::scheduled
