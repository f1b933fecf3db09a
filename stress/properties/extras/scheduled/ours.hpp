// Plays a script on poolproof::Scheduler as it ships, on real threads.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include <poolproof/compose.hpp>
#include <poolproof/scheduler.hpp>

#include "script.hpp"
#include "soak/rest.hpp"

template <>
struct poolproof::detail::Inspector<poolproof::RealRuntime> {
  /// As if that time had passed.
  static void advance(Scheduler& scheduler, std::chrono::hours time) {
    auto& table = *scheduler.table_;
    const std::lock_guard lock(table.mutex_);
    for (auto* book : {&table.state_->waiting, &table.state_->out}) {
      auto old = std::exchange(*book, {});
      while (!old.empty()) {
        auto node = old.extract(old.begin());
        node.key() -= time;
        const auto slot = book->insert(std::move(node));
        slot->second->place->slot = slot;
      }
    }
    table.head_changed_.notify_one();
  }
};

namespace poolproof::properties::scheduled {

class Ours {
 public:
  Sight play(const Step& step) {
    Sight sight{.answer = act(step)};
    soak::at_rest([] { return true; });
    for (const SharedFuture<void>& future : futures_) sight.futures += state_of(future);
    sight.size = scheduler_.size();
    sight.terminated = scheduler_.await_termination(Timeout());
    sight.now = now_;
    sight.ran = std::exchange(ran_, {});
    return sight;
  }

 private:
  using Work = std::function<void(const std::stop_token&)>;

  bool act(const Step& step) try {
    switch (step.verb) {
      case Verb::cancel:
        return !futures_.empty() &&
               futures_[static_cast<std::size_t>(step.number) % futures_.size()].cancel();
      case Verb::advance:
        advance(step.number);
        return true;
      case Verb::hold:
        return hold();
      case Verb::release:
        return gate_.get_future().cancel() && std::exchange(held_, false);
      case Verb::shutdown:
        scheduler_.shutdown();
        return true;
      case Verb::shutdown_now:
        scheduler_.shutdown_now();
        held_ = false;
        return true;
      default:
        futures_.push_back(schedule(step).share());
        return true;
    }
  } catch (const RejectedExecution&) {
    return false;
  }

  bool hold() {
    if (held_) return false;
    gate_ = {};
    const Work wait = [open = gate_.get_future()](const std::stop_token& stop) { open.wait(stop); };
    scheduler_.schedule_after(Timeout(), wait);
    return held_ = true;
  }

  void advance(int hours) {
    now_ += hours;
    detail::Inspector<RealRuntime>::advance(scheduler_, std::chrono::hours(hours));
  }

  Future<void> schedule(Step step) {
    const std::chrono::hours delay(step.number);
    const std::chrono::hours period(step.period);
    const Work work = [this, step, task = static_cast<int>(futures_.size())](const auto&) mutable {
      ran_.push_back(task);
      advance(step.length);
      if (step.verb != Verb::once && --step.runs == 0) throw std::range_error("the last run");
    };
    if (step.verb == Verb::once) return scheduler_.schedule_after(delay, work);
    if (step.verb == Verb::rate) return scheduler_.schedule_at_fixed_rate(delay, period, work);
    return scheduler_.schedule_with_fixed_delay(delay, period, work);
  }

  static char state_of(const SharedFuture<void>& future) {
    if (!future.is_ready()) return 'p';
    try {
      future.get();
      return 'v';
    } catch (const TaskDropped&) {
      return 'd';
    } catch (const std::range_error&) {
      return 'e';
    }
  }

  std::vector<SharedFuture<void>> futures_;
  std::vector<int> ran_;
  int now_ = 0;
  bool held_ = false;
  Promise<void> gate_;
  ThreadPool pool_;
  Scheduler scheduler_{pool_};
};

}  // namespace poolproof::properties::scheduled
