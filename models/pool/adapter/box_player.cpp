// The steps that call a black box. Where they fall is part of every schedule that a user has saved.
//
// Invariant: this is never instrumented and takes no lock, so it races with nothing. It orders the
// pool's threads only where any owner would have to: a submission before its future's use and
// before a later wait for idleness, a shutdown before the join, and every call before the
// destructor.
#include "pool/adapter/box_player.hpp"

#include <stdexcept>
#include <vector>

#include "pool/adapter/fitting.hpp"
#include "pool/adapter/outsider.hpp"
#include "pool/harness/checked_stage.hpp"
#include "pool/play/director.hpp"
#include "pool/play/door.hpp"

namespace poolproof::check::detail {
namespace {

namespace model = checker::model;
using checker::detail::learn;
using checker::detail::publish;
using scenario::Cue;
using scenario::PlannedStep;
using scenario::StepResult;
using scenario::Verb;

struct TaskFailure : std::runtime_error {
  TaskFailure() : std::runtime_error("thrown by a task") {}
};

class BoxStage : public harness::CheckedStage {
 public:
  /// The outsider has made a step of each beginning, and of a task's end.
  static auto step(auto function) { return function(); }

  void start_client(const std::string& name, auto body) {
    threads_.push_back(named_thread(name, body));
  }
  void join_clients() {
    for (checker::Thread& thread : threads_) thread.join();
  }

 private:
  std::vector<checker::Thread> threads_;
};

class BoxPlayer : public scenario::Player<BoxStage> {
 public:
  BoxPlayer(const scenario::Plan& its_plan, BoxStage& its_stage, Outsider& outsider,
            const BlackBox& box)
      : Player(its_plan, its_stage, outsider), outsider_(outsider), box_(box) {}

  void make_pool() {
    const int threads = first_size(plan);
    owner_ = plan.pool.queue ? box_.make_bounded(threads, *plan.pool.queue) : box_.make(threads);
    pool_ = owner_.get();
  }

  void shut_down() override {
    model::observe();
    if (door_.is_open()) shut_down_once();
  }

  void destroy_pool() override {
    if (door_.close()) destroy();
    outsider_.judge_drops();
  }

 private:
  struct Future {
    std::shared_ptr<void> handle;
    bool is_ready_for_use = false;
    bool get_began = false;
    StepResult got = StepResult::none;
  };

  StepResult attempt(const PlannedStep& step, const StopToken& token) override {
    if (step.verb == Verb::destroy) {
      if (door_.close()) destroy();
      return StepResult::done;
    }
    if (!calls_pool(step.verb)) return Player::attempt(step, token);
    StepResult result = StepResult::skipped;
    door_.pass([&] {
      result = call(step);
      if (plan.uses(Verb::destroy)) publish(&door_);
    });
    return result;
  }

  /// `prestart` and `purge` concern only our own pool, and do nothing here.
  static bool calls_pool(Verb verb) {
    return scenario::gives_task(verb) || scenario::is_wait(verb) || resizes(verb) ||
           verb == Verb::cancel || verb == Verb::remove || verb == Verb::shutdown ||
           verb == Verb::shutdown_now;
  }

  StepResult call(const PlannedStep& step) {
    if (scenario::gives_task(step.verb)) return give(step);
    if (!step.name.empty()) return look_up(step);
    if (step.verb == Verb::shutdown || step.verb == Verb::shutdown_now) call_shutdown(step.verb);
    if (step.verb == Verb::await_termination) await_termination();
    if (step.verb == Verb::await_idle) await_idle();
    if (resizes(step.verb)) box_.resize(pool_, size_after(step));
    return StepResult::done;
  }

  StepResult give(const PlannedStep& step) {
    const auto task = [this, number = step.target] { run(number); };
    try {
      const bool accepted =
          keeps_future(plan, step, box_) ? submit(step.target, task) : box_.execute(pool_, task);
      if (accepted && plan.uses(Verb::await_idle)) publish(&futures_);
      return accepted ? StepResult::done : StepResult::refused;
    } catch (const TaskFailure&) {
      return StepResult::threw;  // The caller ran it.
    }
  }

  bool submit(std::size_t task, auto body) {
    Future& future = futures_[task];
    future.handle = box_.submit(pool_, body);
    if (future.handle == nullptr) return false;
    BoxStage::atomically([&] { future.is_ready_for_use = true; });
    publish(&future);
    return true;
  }

  void run(std::size_t task) {
    // Nothing says whose thread this is, and less is asked of a caller's.
    run_task(task, scenario::Runner::caller, {});
    if (plan.tasks[task].throws) throw TaskFailure();
  }

  StepResult look_up(const PlannedStep& step) {
    Future& future = futures_[step.target];
    if (!future.is_ready_for_use) return StepResult::skipped;
    learn(&future);
    if (step.verb == Verb::get) return get_once(future);
    return box_.cancel(pool_, future.handle.get()) ? StepResult::done : StepResult::no_effect;
  }

  /// The first caller asks the future, and the others wait for its answer.
  StepResult get_once(Future& future) const {
    if (future.get_began) {
      model::await([&] { return future.got != StepResult::none; });
      return future.got;
    }
    future.get_began = true;
    const StepResult result = get(future);
    return BoxStage::atomically([&] { return future.got = result; });
  }

  [[nodiscard]] StepResult get(const Future& future) const {
    try {
      box_.get(future.handle.get());
      return StepResult::done;
    } catch (const TaskFailure&) {
      return StepResult::threw;
    } catch (...) {
      return StepResult::dropped;
    }
  }

  /// Under weak memory, a pool need not know of a submission that is only earlier in time.
  void await_idle() {
    learn(&futures_);
    box_.await_idle(pool_);
  }

  void call_shutdown(Verb verb) {
    shutdown_began_ = true;
    if (verb == Verb::shutdown) {
      box_.shutdown(pool_);
    } else {
      outsider_.on_dropped(box_.shutdown_now(pool_));
    }
    BoxStage::atomically([this] { shutdown_returned_ = true; });
    publish(&shutdown_returned_);
  }

  /// The first caller joins the pool, and the others wait for that.
  void await_termination() {
    model::await([this] { return shutdown_returned_; });
    if (join_began_) return model::await([this] { return witness.judge.terminations() > 0; });
    join_began_ = true;
    learn(&shutdown_returned_);
    box_.join(pool_);
    witness.hear({Cue::Kind::terminated});
  }

  /// A step of the owner's own, for which the door does not matter.
  void close_with(const PlannedStep& step) {
    witness.hear({Cue::Kind::step_begin, &step});
    const StepResult result = call(step);
    witness.hear({Cue::Kind::step_end, &step, result});
  }

  /// A second shutdown could wake a worker that the first had missed, and so hide that.
  void shut_down_once() {
    if (box_.shutdown != nullptr && !shutdown_began_) close_with({{Verb::shutdown}});
  }

  void destroy() {
    learn(&door_);
    shut_down_once();
    if (box_.join != nullptr) close_with({{Verb::await_termination}});
    for (std::size_t task = 0; task < futures_.size(); ++task) let_go_of_future(task);
    owner_.reset();
    if (box_.join == nullptr) witness.hear({Cue::Kind::terminated});
  }

  /// The future of a task that has ended must have its result, whether or not a step asks.
  void let_go_of_future(std::size_t task) {
    Future& future = futures_[task];
    if (!future.is_ready_for_use) return;
    model::observe();
    if (!future.get_began && witness.judge.knows(task, scenario::fact::ended)) {
      close_with({{Verb::get, plan.tasks[task].name}, task});
    }
    learn(&future);
    future.is_ready_for_use = false;
    future.handle.reset();
  }

  Outsider& outsider_;
  const BlackBox& box_;
  std::shared_ptr<void> owner_;
  void* pool_ = nullptr;
  scenario::Door<BoxStage> door_{plan, stage};

  // Shared between threads, in observed steps.
  std::vector<Future> futures_{plan.tasks.size()};
  bool shutdown_began_ = false;
  bool shutdown_returned_ = false;
  bool join_began_ = false;
};

}  // namespace

void play_from_outside(const scenario::Plan& plan, const BlackBox& pool) {
  // Nothing is destroyed if the pool throws, so that the exception is what gets reported.
  auto& player = *new BoxPlayer(plan, *new BoxStage, *new Outsider(plan, pool.offers), pool);
  auto& director = *new scenario::Director(player);
  player.make_pool();
  director.play();
  director.destroy();
}

}  // namespace poolproof::check::detail
