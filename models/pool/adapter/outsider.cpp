// A black box as an environment. Where its steps fall is part of every schedule that a user has
// saved.
#include "pool/adapter/outsider.hpp"

#include <bit>
#include <stdexcept>
#include <utility>
#include <vector>

#include "pool/harness/checked_stage.hpp"
#include "pool/play/director.hpp"

namespace poolproof::check::detail {
namespace {

namespace model = checker::model;
namespace fact = scenario::fact;
using scenario::Cue;
using scenario::PlannedStep;
using scenario::StepResult;
using scenario::Verb;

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

/// The witness. Its first violation ends the execution.
class Outsider : public scenario::Witness {
 public:
  explicit Outsider(const scenario::Plan& plan)
      : Witness(plan, scenario::Subject::black_box, checker::detail::fail), plan_(plan) {}

  void hear(const Cue& cue) override {
    using enum Cue::Kind;
    if (cue.kind == step_begin || cue.kind == task_end) model::pause();
    if (const std::string text = word(cue); !text.empty()) {
      model::observe();
      note(text);
    }
    Witness::hear(cue);
    if (cue.kind == step_begin && cue.step->verb == Verb::shutdown) shutdown_began = true;
    if (cue.kind == rest) judge_rest();
    if (cue.result == StepResult::refused) {
      judge.judge_rejection(cue.step->target, "is refused", {.shut_down = shutdown_began});
    }
  }

  bool shutdown_began = false;

 private:
  /// The cues that have words are those whose order matters.
  [[nodiscard]] std::string word(const Cue& cue) const {
    using enum Cue::Kind;
    if (cue.kind == step_begin) return "begins `" + to_string(*cue.step) + '`';
    if (cue.kind == task_begin) return "starts " + plan_.names_of(scenario::bit(cue.task));
    if (cue.kind == task_end) return "ends " + plan_.names_of(scenario::bit(cue.task));
    if (cue.kind == terminated) return "has joined the pool";
    if (cue.kind == holds_released) return "releases the holds";
    if (cue.kind != step_end) return "";
    if (cue.step->verb == Verb::await_idle) return "returns from `await-idle`";
    if (cue.step->verb != Verb::execute) return "";
    return "has `" + cue.step->name + (cue.result == StepResult::done ? "` accepted" : "` refused");
  }

  /// A task that has not started counts as queued, and one that is running as a worker.
  void judge_rest() const {
    const scenario::Mask waiting = judge.with(fact::accepted) & ~judge.with(fact::started);
    judge.judge_rest({.state = shutdown_began ? RunState::shutdown : RunState::running,
                      .sizes = {plan_.pool.max, plan_.pool.max},
                      .count = std::popcount(judge.with(fact::running)),
                      .queued = std::popcount(waiting),
                      .queued_tasks = waiting});
  }

  const scenario::Plan& plan_;
};

class BoxPlayer : public scenario::Player<BoxStage> {
 public:
  BoxPlayer(const scenario::Plan& its_plan, BoxStage& its_stage, Outsider& outsider,
            const BlackBox& box)
      : Player(its_plan, its_stage, outsider), outsider_(outsider), box_(box) {}

  void make_pool() { pool_ = box_.make(plan.pool.max); }

  /// A second shutdown could wake a worker that the first had missed, and so hide that.
  void shut_down() override {
    model::observe();
    if (!outsider_.shutdown_began) perform({{Verb::shutdown}});
  }

  void destroy_pool() override {
    perform({{Verb::await_termination}});
    pool_.reset();
  }

 private:
  /// `prestart` concerns only our own pool, and does nothing here.
  StepResult attempt(const PlannedStep& step, const StopToken& token) override {
    if (step.verb == Verb::execute) {
      const bool accepted = box_.execute(pool_.get(), [this, task = step.target] { run(task); });
      return accepted ? StepResult::done : StepResult::refused;
    }
    if (step.verb == Verb::shutdown) {
      box_.shutdown(pool_.get());
      BoxStage::atomically([this] { shutdown_returned_ = true; });
    }
    if (step.verb == Verb::await_termination) await_termination();
    if (step.verb == Verb::await_idle) box_.await_idle(pool_.get());
    return Player::attempt(step, token);
  }

  void run(std::size_t task) {
    // Nothing says whose thread this is, and less is asked of a caller's.
    run_task(task, scenario::Runner::caller, {});
    if (plan.tasks[task].throws) throw std::runtime_error("thrown by a task");
  }

  /// The first caller joins the pool, and the others wait for that.
  void await_termination() {
    model::await([this] { return shutdown_returned_; });
    if (std::exchange(join_began_, true)) {
      return model::await([this] { return witness.judge.terminations() > 0; });
    }
    box_.join(pool_.get());
    witness.hear({Cue::Kind::terminated});
  }

  const Outsider& outsider_;
  const BlackBox& box_;
  std::shared_ptr<void> pool_;
  bool shutdown_returned_ = false;
  bool join_began_ = false;
};

}  // namespace

void play_from_outside(const scenario::Plan& plan, const BlackBox& pool) {
  // Nothing is destroyed if the pool throws, so that the exception is what gets reported.
  auto& player = *new BoxPlayer(plan, *new BoxStage, *new Outsider(plan), pool);
  auto& director = *new scenario::Director(player);
  player.make_pool();
  director.play();
  director.destroy();
}

}  // namespace poolproof::check::detail
