// A scenario on real threads, through the same three phases as under the checker.
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "pool/play/player.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"
#include "soak/accounts.hpp"
#include "soak/rounds.hpp"
#include "soak/waits.hpp"
#include "soak/watch.hpp"

namespace poolproof::soak {
namespace {

using scenario::PlannedStep;
using scenario::StepResult;
using scenario::Verb;

/// The player's stage.
class RealStage {
 public:
  RealStage(Accounts& accounts, Log& log) : accounts_(accounts), log_(log), waits_(log) {}

  void step(auto function) {
    jitter();
    atomically(function);
  }

  void atomically(auto function) {
    const std::lock_guard lock(mutex_);
    function();
    changed_.notify_all();
  }

  void await(auto ready, const std::stop_token& token = {}) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, token, ready);
  }

  void on_step_begin(const PlannedStep& step) {
    count(step, +1);
    if (scenario::gives_task(step.verb)) Accounts::on_submitting(step.target);
    waits_.on_step_begin(step);
  }

  void on_step_end(const PlannedStep& step, StepResult result) {
    count(step, -1);
    Accounts::on_submitting(std::nullopt);
    waits_.on_step_end(step, result);
    const auto enter = [&](Entry entry) { accounts_.enter(step.target, entry); };
    if (step.verb == Verb::cancel && result == StepResult::done) enter(Entry::cancelled);
    if (!scenario::gives_task(step.verb) || result == StepResult::skipped) return;
    enter(Entry::given);
    if (result == StepResult::refused || result == StepResult::no_thread) enter(Entry::refused);
  }

  void on_task_begin(std::size_t task, scenario::Runner runner, const std::stop_token& /*token*/) {
    accounts_.enter(task, Entry::ran);
    waits_.on_task_begin(task, runner);
  }
  void on_task_end(std::size_t task) { waits_.on_task_end(task); }
  void on_task_skipped(std::size_t task) { accounts_.enter(task, Entry::skipped); }
  void on_handed_back(std::size_t task) { accounts_.enter(task, Entry::handed_back); }
  void on_terminated() {
    accounts_.on_terminated();
    jitter();  // A wait that does not outlast the hook returns now.
    waits_.on_terminated();
  }

  void on_freed() {
    log_.watch(nullptr);
    atomically([&] { freed = true; });
  }

  std::atomic<int> in_steps{0};
  std::atomic<int> submitting{0};
  bool freed = false;

 private:
  void count(const PlannedStep& step, int change) {
    in_steps.fetch_add(change, std::memory_order_relaxed);
    if (scenario::gives_task(step.verb)) submitting.fetch_add(change, std::memory_order_relaxed);
  }

  Accounts& accounts_;
  Log& log_;
  Waits waits_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
};

class Play {
 public:
  Play(const scenario::Plan& plan, std::uint64_t seed, Log& log)
      : plan_(plan),
        log_(log),
        dice_(seed),
        accounts_(plan.tasks.size(), plan.pool.rejection, log),
        stage_(accounts_, log),
        player_(plan, stage_, std::chrono::microseconds(1 + dice_.below(5))) {}

  void set_up(Variant variant) {
    set_jitter(0, 0);
    freeze_time();
    player_.make_pool(variant);
    Inspector::watch(*player_.pool(), log_);
    when_calm([] {});
    for (const PlannedStep& step : plan_.setup.steps) {
      start([this, &step] { player_.perform(step); });
      if (step.verb == Verb::expire) expire();
      judge_rest();
      if (busy_ > 0) {
        throw BadInput(
            fmt::format("{}: the setup step `{}` cannot return", step.line, to_string(step)));
      }
      if (step.verb == Verb::assert_stat && player_.pool() != nullptr) {
        judge_assertion(step, player_.pool()->stats());
      }
    }
  }

  void race() {
    for (const scenario::Routine& routine : plan_.threads) {
      start([this, &routine] {
        stage_.await([this] { return racing_; });
        for (const PlannedStep& step : routine.steps) player_.perform(step);
      });
    }
    set_jitter(dice_.next(), dice_.one_of({2, 4, 16}));
    thaw_time();
    stage_.atomically([this] { racing_ = true; });
    judge_rest();
    player_.release_holds();
    judge_rest();
  }

  Threads close() {
    player_.shut_down();
    await_time_outs();
    const std::optional<Reading> rest = judge_rest();
    if (busy_ > 0 || stage_.in_steps > 0) {
      if (!(rest ? accounts_.excuses(*rest) : accounts_.lacked_thread())) {
        log_.violate(scenario::property::deadlock,
                     "A step is still blocked after shutdown. " + log_.pool_state());
      }
      return Threads::left_blocked;
    }
    clients_.clear();
    player_.destroy_pool();
    stage_.await([this] { return stage_.freed; });
    log_.tasks += accounts_.balance();
    return Threads::ended;
  }

 private:
  void start(auto body) {
    ++busy_;
    clients_.emplace_back([this, body] {
      body();
      --busy_;
    });
  }

  static void expire() {
    thaw_time();
    await_time_outs();
    freeze_time();
  }

  /// Nothing is read of a pool that a step may be destroying.
  std::optional<Reading> judge_rest() {
    std::optional<Reading> rest;
    bool in_call = false;
    when_calm([&] {
      in_call = stage_.submitting > 0;
      if (!plan_.uses(Verb::destroy)) rest = reading_of(*player_.pool());
    });
    if (rest) accounts_.judge_rest(*rest, in_call);
    return rest;
  }

  void judge_assertion(const PlannedStep& step, const Stats& stats) {
    const std::int64_t found = scenario::value_of(step.stat, stats);
    if (found == step.number) return;
    log_.violate(scenario::property::assertion,
                 fmt::format("`{}` is false: it is {}.", to_string(step), found));
  }

  const scenario::Plan& plan_;
  Log& log_;
  Dice dice_;
  Accounts accounts_;
  RealStage stage_;
  scenario::Player<JitterRuntime, RealStage> player_;
  std::vector<std::jthread> clients_;
  std::atomic<int> busy_{0};  ///< Clients that have not returned.
  bool racing_ = false;
};

}  // namespace

Threads play_round(const scenario::Plan& plan, Variant variant, std::uint64_t seed, Log& log) {
  // It is left standing for as long as a thread is blocked in it.
  auto* const play = new Play(plan, seed, log);
  play->set_up(variant);
  play->race();
  if (play->close() == Threads::left_blocked) return Threads::left_blocked;
  delete play;
  return Threads::ended;
}

}  // namespace poolproof::soak
