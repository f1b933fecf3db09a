// The steps that call our own pool, over any runtime.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include <poolproof/basic_thread_pool.hpp>

#include "pool/play/door.hpp"
#include "pool/play/player.hpp"

namespace poolproof::scenario {

struct TaskError : std::exception {};
struct SpawnError : std::exception {};
struct TaskRejects : RejectedExecution {
  TaskRejects() : RejectedExecution("thrown by the task") {}
};

/// It must outlive the cue that the pool's state is freed.
template <Runtime R, class Stage>
class PoolPlayer final : public Player<Stage> {
 public:
  using Pool = BasicThreadPool<R>;
  using Future = BasicFuture<R, void>;
  using StopToken = typename R::StopToken;
  using Player<Stage>::plan;
  using Player<Stage>::stage;
  using Player<Stage>::witness;

  /// `second` is how long a scenario's second lasts. The keep-alive starts at 60 of them; the
  /// renewal delay and a timed submission take one.
  PoolPlayer(const Plan& its_plan, Stage& its_stage, Witness& its_witness,
             std::chrono::nanoseconds second = std::chrono::seconds(1))
      : Player<Stage>(its_plan, its_stage, its_witness), second_(second) {}

  void make_pool(Variant variant) { pool_ = std::make_unique<Pool>(options(variant)); }

  void shut_down() override {
    door_.pass([&] { pool_->shutdown(); });
  }
  void destroy_pool() override {
    if (door_.close()) pool_.reset();
  }
  bool has_pool() override { return door_.is_open(); }
  std::optional<Stats> stats() override {
    return pool_ ? std::optional(pool_->stats()) : std::nullopt;
  }

  /// Null from the moment that its destructor is called.
  [[nodiscard]] Pool* pool() const { return pool_.get(); }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  /// Not valid until the task's `submit` has returned.
  [[nodiscard]] const Future& future_of(std::size_t task) const { return tasks_[task].future; }

  /// Null unless the task is running on a worker.
  [[nodiscard]] const StopToken* token_of(std::size_t task) const { return tasks_[task].token; }

 private:
  struct TaskState {
    Future future;
    const StopToken* token = nullptr;
    TaskId id = TaskId::none;
    bool passed_before_hook = false;
    bool after_hook_threw = false;
  };

  BasicOptions<R> options(Variant variant) {
    const PoolShape& shape = plan.pool;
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
    if (plan.uses(Verb::fail_spawn, Verb::fail_spawn_null)) {
      options.thread_factory = [this] { return plan_thread(); };
    }
    options.before_task = [this](const auto& task) { before(task_of(task.tag())); };
    options.after_task = [this](const auto& task, const auto&) { after(task_of(task.tag())); };
    options.on_terminated = [this] { witness.hear({Cue::Kind::terminated}); };
    // The errors are those that the scenario asks for. The capture goes when the pool's state does.
    const std::shared_ptr<void> alive(&witness, [](auto* told) { told->hear({Cue::Kind::freed}); });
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
    return stage.atomically([&] {
      if (stock == 0) return false;
      --stock;
      return true;
    });
  }

  void before(std::size_t task) {
    if (plan.tasks[task].throws_before) {
      witness.hear({.kind = Cue::Kind::task_skipped, .task = task});
      throw TaskError();
    }
    tasks_[task].passed_before_hook = true;
  }

  void after(std::size_t task) {
    tasks_[task].passed_before_hook = false;
    if (plan.tasks[task].throws_after && !std::exchange(tasks_[task].after_hook_threw, true)) {
      throw TaskError();
    }
  }

  void run(std::size_t task, const StopToken& token) {
    const Runner runner = tasks_[task].passed_before_hook ? Runner::worker : Runner::caller;
    ++(runner == Runner::worker ? ledger_.tasks[task].worker_runs
                                : ledger_.tasks[task].caller_runs);
    door_.on_task_begin(task);
    if (runner == Runner::worker) tasks_[task].token = &token;
    const Verb ending = this->run_task(task, runner, token);
    tasks_[task].token = nullptr;
    if (ending == Verb::throw_error) throw TaskError();
    if (ending == Verb::throw_rejected) throw TaskRejects();
  }

  StepResult attempt(const PlannedStep& step, const StopToken& token) override {
    ledger_.steps[step.index] = catching(step, token);
    return ledger_.steps[step.index];
  }

  StepResult catching(const PlannedStep& step, const StopToken& token) {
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
    } catch (const std::system_error&) {
      if (!is_wait(step.verb)) throw;
      return StepResult::refused;  // A worker awaited its own pool.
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
      case Verb::purge:
        return with_pool([&] { pool_->purge(); });
      case Verb::shutdown:
        return with_pool([&] { pool_->shutdown(); });
      case Verb::shutdown_now:
        return with_pool([&] { hand_back(pool_->shutdown_now()); });
      case Verb::set_core:
        return with_pool([&] { pool_->set_core_size(step.number); });
      case Verb::set_max:
        return with_pool([&] { pool_->set_max_size(step.number); });
      case Verb::set_keep_alive:
        return with_pool([&] { pool_->set_keep_alive(step.number * second_); });
      case Verb::core_timeout:
        return with_pool([&] { pool_->allow_core_timeout(step.number != 0); });
      case Verb::prestart:
        return with_pool([&] { pool_->prestart_all_core_threads(); });
      case Verb::renew_threads:
        return with_pool([&] { pool_->renew_threads(); });
      case Verb::destroy:
        destroy_pool();
        return StepResult::done;
      case Verb::fail_spawn:
      case Verb::fail_spawn_null:
        stage.step([&] { ++(step.verb == Verb::fail_spawn ? failures_ : declines_); });
        return StepResult::done;
      default:
        return Player<Stage>::attempt(step, token);
    }
  }

  void hand_back(const std::vector<BasicTask<R>>& unrun) {
    for (const auto& task : unrun) {
      ledger_.tasks[task_of(task.tag())].handed_back = true;
      witness.hear({.kind = Cue::Kind::handed_back, .task = task_of(task.tag())});
    }
  }

  void give(const PlannedStep& step) {
    const std::size_t task = step.target;
    const auto body = [this, task](const StopToken& token) { run(task, token); };
    const TaskOptions options{plan.tasks[task].priority, tag_of(task)};
    TaskId id = TaskId::none;
    if (step.verb == Verb::submit) {
      tasks_[task].future = pool_->submit(body, options);
      id = tasks_[task].future.id();
    } else {
      const Timeout wait = step.verb == Verb::execute_timed ? second_ : Timeout();
      id = pool_->execute_for(wait, BasicTask<R>(body, options));
    }
    if (!plan.tasks[task].is_looked_up) return;
    stage.atomically([&] {
      tasks_[task].id = id;
      accepted_ |= bit(task);
    });
  }

  StepResult look_up(const PlannedStep& step) {
    const bool accepted = stage.step([&] { return (accepted_ & bit(step.target)) != 0; });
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
  StepResult ask(auto call) {
    StepResult result = StepResult::skipped;
    with_pool([&] { result = result_of(call()); });
    return result;
  }

  StepResult with_pool(auto call, Mask submission = 0) {
    return door_.pass(call, submission) ? StepResult::done : StepResult::skipped;
  }

  const std::chrono::nanoseconds second_;
  Ledger ledger_{plan};
  std::vector<TaskState> tasks_{plan.tasks.size()};
  Door<Stage> door_{plan, stage};

  // Shared between threads, through the stage. Each is kept only if the scenario has a use for it.
  Mask accepted_ = 0;
  int failures_ = 0;
  int declines_ = 0;

  std::unique_ptr<Pool> pool_;
};

}  // namespace poolproof::scenario
