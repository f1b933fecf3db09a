// Performs a scenario's steps on a pool, over any runtime. Whoever directs it starts the threads,
// and decides when to release the holds and when to close.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <poolproof/basic_thread_pool.hpp>

#include "pool/play/ledger.hpp"
#include "pool/play/plan.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::scenario {

struct TaskError : std::exception {};
struct SpawnError : std::exception {};
struct TaskRejects : RejectedExecution {
  TaskRejects() : RejectedExecution("thrown by the task") {}
};

/// A Stage keeps the player's own shared data in order, and hears what happens:
///
///   step(f)              Calls f, atomically with every other f, where threads may switch.
///   atomically(f)        The same, where they need not.
///   await(ready, token)  Blocks until ready(), atomically too, or until the token asks to stop.
///
///   on_step_begin(step)   on_step_end(step, result)
///   on_task_begin(task, runner, token)   on_task_end(task)   on_task_skipped(task)
///   on_handed_back(task)   on_terminated()   on_freed()
///
/// The plan and the stage outlive the player, and the player outlives on_freed().
template <Runtime R, class Stage>
class Player {
 public:
  using Pool = BasicThreadPool<R>;
  using Future = BasicFuture<R, void>;
  using StopToken = typename R::StopToken;

  /// `second` is how long a scenario's second lasts. The keep-alive starts at 60 of them; the
  /// renewal delay and a timed submission take one.
  Player(const Plan& plan, Stage& stage, std::chrono::nanoseconds second = std::chrono::seconds(1))
      : plan_(plan), stage_(stage), second_(second), ledger_(plan), tasks_(plan.tasks.size()) {}

  void make_pool(Variant variant) { pool_ = std::make_unique<Pool>(options(variant)); }

  /// `expire` and `assert` are the director's to perform, and do nothing here.
  void perform(const PlannedStep& step, const StopToken& token = {}) {
    stage_.on_step_begin(step);
    const StepResult result = attempt(step, token);
    ledger_.steps[step.index] = result;
    stage_.on_step_end(step, result);
  }

  void release_holds() {
    stage_.atomically([&] { holds_released_ = true; });
  }

  /// Closing's shutdown, unless a `destroy` step has begun.
  void shut_down() {
    with_pool([&] { pool_->shutdown(); });
  }

  /// Closing's destructor, once every client has returned.
  void destroy_pool() { destroy(); }

  /// Null from the moment that its destructor is called.
  [[nodiscard]] Pool* pool() const { return pool_.get(); }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  /// Not valid until the task's `submit` has returned.
  [[nodiscard]] const Future& future_of(std::size_t task) const { return tasks_[task].future; }

 private:
  struct TaskState {
    Future future;
    TaskId id = TaskId::none;
    bool passed_before_hook = false;
    bool after_hook_threw = false;
  };

  BasicOptions<R> options(Variant variant) {
    const PoolShape& shape = plan_.pool;
    BasicOptions<R> options{.core = shape.core,
                            .max = shape.max,
                            .keep_alive = 60 * second_,
                            .queue_capacity = shape.queue,
                            .core_timeout = shape.core_timeout,
                            .rejection = shape.rejection,
                            .variant = variant,
                            .queue_order = shape.order,
                            .thread_name = "worker",
                            .renewal_delay = second_};
    if (plan_.uses(Verb::fail_spawn) || plan_.uses(Verb::fail_spawn_null)) {
      options.thread_factory = [this] { return plan_thread(); };
    }
    options.before_task = [this](const auto& task) { before(task_of(task.tag())); };
    options.after_task = [this](const auto& task, const auto&) { after(task_of(task.tag())); };
    options.on_terminated = [this] { stage_.on_terminated(); };
    // The errors are those that the scenario asks for. The capture goes when the pool's state does.
    const std::shared_ptr<Stage> alive(&stage_, [](Stage* stage) { stage->on_freed(); });
    options.on_error = [alive](const std::exception_ptr&) {};
    return options;
  }

  std::optional<BasicThreadPlan<R>> plan_thread() {
    if (spend(declines_)) return std::nullopt;
    return BasicThreadPlan<R>{.start = [this](std::function<void()> body) {
      if (spend(failures_)) throw SpawnError();
      return typename R::Thread(std::move(body));
    }};
  }

  bool spend(int& stock) {
    bool spent = false;
    stage_.atomically([&] { stock -= (spent = stock > 0) ? 1 : 0; });
    return spent;
  }

  void before(std::size_t task) {
    if (plan_.tasks[task].throws_before) {
      stage_.on_task_skipped(task);
      throw TaskError();
    }
    tasks_[task].passed_before_hook = true;
  }

  void after(std::size_t task) {
    tasks_[task].passed_before_hook = false;
    if (plan_.tasks[task].throws_after && !std::exchange(tasks_[task].after_hook_threw, true)) {
      throw TaskError();
    }
  }

  void run_task(std::size_t task, const StopToken& token) {
    const Runner runner = tasks_[task].passed_before_hook ? Runner::worker : Runner::caller;
    ++(runner == Runner::worker ? ledger_.tasks[task].worker_runs
                                : ledger_.tasks[task].caller_runs);
    if (plan_.uses(Verb::destroy)) stage_.atomically([&] { started_ |= bit(task); });
    stage_.on_task_begin(task, runner, token);

    const PlannedStep* last = nullptr;
    for (const PlannedStep& step : plan_.tasks[task].steps) {
      perform(*(last = &step), token);
      if (step.verb == Verb::throw_error || step.verb == Verb::throw_rejected) break;
    }
    const Verb ending = last != nullptr ? last->verb : Verb::priority;
    // Other threads may run while a task does, however short it is.
    if (ending != Verb::hold && ending != Verb::wait) stage_.step([] {});
    stage_.on_task_end(task);
    if (ending == Verb::throw_error) throw TaskError();
    if (ending == Verb::throw_rejected) throw TaskRejects();
  }

  StepResult attempt(const PlannedStep& step, const StopToken& token) {
    try {
      return dispatch(step, token);
    } catch (const TaskRejects&) {
      return StepResult::threw;
    } catch (const TaskError&) {
      return StepResult::threw;
    } catch (const std::future_error&) {
      return StepResult::threw;  // An earlier `get` has taken the task's exception.
    } catch (const RejectedExecution&) {
      return StepResult::refused;
    } catch (const std::invalid_argument&) {
      return StepResult::refused;
    } catch (const SpawnError&) {
      return StepResult::no_thread;
    } catch (const TaskDropped&) {
      return StepResult::dropped;
    }
  }

  StepResult dispatch(const PlannedStep& step, const StopToken& token) {
    switch (step.verb) {
      case Verb::execute:
      case Verb::execute_timed:
      case Verb::submit:
        return with_pool([&] { give(step); }, bit(step.target));
      case Verb::get:
      case Verb::cancel:
      case Verb::remove:
        return look_up(step);
      case Verb::await_termination:
        return ask([&] { return pool_->await_termination(); });
      case Verb::await_idle:
        return ask([&] { return pool_->await_idle(); });
      case Verb::destroy:
        destroy();
        break;
      case Verb::fail_spawn:
        stage_.step([&] { ++failures_; });
        break;
      case Verb::fail_spawn_null:
        stage_.step([&] { ++declines_; });
        break;
      case Verb::open:
        stage_.step([&] { open_gates_ |= bit(step.target); });
        break;
      case Verb::wait:
        stage_.await([&] { return (open_gates_ & bit(step.target)) != 0; }, token);
        break;
      case Verb::hold:
        stage_.await([&] { return holds_released_; }, token);
        break;
      case Verb::throw_error:
      case Verb::throw_rejected:
      case Verb::throw_before:
      case Verb::throw_after:
      case Verb::priority:
      case Verb::expire:
      case Verb::assert_stat:
        break;
      default:
        return with_pool([&] { control(step); });
    }
    return StepResult::done;
  }

  void control(const PlannedStep& step) {
    Pool& pool = *pool_;
    switch (step.verb) {
      case Verb::purge:
        return static_cast<void>(pool.purge());
      case Verb::shutdown:
        return pool.shutdown();
      case Verb::shutdown_now:
        return hand_back(pool.shutdown_now());
      case Verb::set_core:
        return pool.set_core_size(step.number);
      case Verb::set_max:
        return pool.set_max_size(step.number);
      case Verb::set_keep_alive:
        return pool.set_keep_alive(step.number * second_);
      case Verb::core_timeout:
        return pool.allow_core_timeout(step.number != 0);
      case Verb::prestart:
        return static_cast<void>(pool.prestart_all_core_threads());
      case Verb::renew_threads:
        return pool.renew_threads();
      default:
        throw std::logic_error("the player has no such step");
    }
  }

  void hand_back(const std::vector<BasicTask<R>>& unrun) {
    for (const auto& task : unrun) {
      ledger_.tasks[task_of(task.tag())].handed_back = true;
      stage_.on_handed_back(task_of(task.tag()));
    }
  }

  void give(const PlannedStep& step) {
    const std::size_t task = step.target;
    const auto body = [this, task](const StopToken& token) { run_task(task, token); };
    const TaskOptions options{plan_.tasks[task].priority, tag_of(task)};
    TaskId id = TaskId::none;
    if (step.verb == Verb::submit) {
      tasks_[task].future = pool_->submit(body, options);
      id = tasks_[task].future.id();
    } else {
      const Timeout wait = step.verb == Verb::execute_timed ? second_ : Timeout();
      id = pool_->execute_for(wait, BasicTask<R>(body, options));
    }
    if (!plan_.tasks[task].is_looked_up) return;
    stage_.atomically([&] {
      tasks_[task].id = id;
      accepted_ |= bit(task);
    });
  }

  StepResult look_up(const PlannedStep& step) {
    bool accepted = false;
    stage_.step([&] { accepted = (accepted_ & bit(step.target)) != 0; });
    if (!accepted) return StepResult::skipped;

    TaskState& task = tasks_[step.target];
    if (step.verb == Verb::remove) return ask([&] { return pool_->remove(task.id); });
    if (step.verb == Verb::cancel) return result_of(task.future.cancel());
    task.future.get();
    return StepResult::done;
  }

  static StepResult result_of(bool answer) {
    return answer ? StepResult::done : StepResult::no_effect;
  }

  /// Makes a call of the pool that answers yes or no.
  template <class Call>
  StepResult ask(Call call) {
    StepResult result = StepResult::skipped;
    with_pool([&] { result = result_of(call()); });
    return result;
  }

  /// Makes a call that `destroy` must wait for, unless `submission` names a task that has started.
  template <class Call>
  StepResult with_pool(Call call, Mask submission = 0) {
    if (!plan_.uses(Verb::destroy)) {
      call();
      return StepResult::done;
    }
    bool closed = false;
    const auto count = [&](int change) {
      submitting_ ^= submission;
      other_calls_ += submission == 0 ? change : 0;
    };
    stage_.step([&] {
      closed = closed_;
      if (!closed) count(+1);
    });
    if (closed) return StepResult::skipped;
    try {
      call();
    } catch (...) {
      stage_.atomically([&] { count(-1); });
      throw;
    }
    stage_.atomically([&] { count(-1); });
    return StepResult::done;
  }

  void destroy() {
    bool first = false;
    stage_.step([&] { first = !std::exchange(closed_, true); });
    if (!first) return;
    stage_.await([&] { return other_calls_ == 0 && (submitting_ & ~started_) == 0; }, StopToken());
    pool_.reset();
  }

  const Plan& plan_;
  Stage& stage_;
  const std::chrono::nanoseconds second_;
  Ledger ledger_;
  std::vector<TaskState> tasks_;

  // Shared between threads, through the stage. Each is kept only if the scenario has a use for it.
  Mask open_gates_ = 0;
  Mask accepted_ = 0;
  Mask submitting_ = 0;
  Mask started_ = 0;
  int other_calls_ = 0;
  int failures_ = 0;
  int declines_ = 0;
  bool holds_released_ = false;
  bool closed_ = false;

  std::unique_ptr<Pool> pool_;
};

}  // namespace poolproof::scenario
