// What the threads share here is read and written only in observed steps, which no reduction moves
// past each other. It orders none of the pool's memory, so it can hide no race.
#include "pool/adapter/outsider.hpp"

#include <fmt/core.h>

#include <bit>
#include <stdexcept>
#include <utility>
#include <vector>

#include <poolproof/checker/runtime.hpp>

#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::check::detail {
namespace {

namespace model = checker::model;
namespace property = scenario::property;
using scenario::bit;
using scenario::Mask;
using scenario::PlannedStep;
using scenario::Verb;

constexpr std::string_view idle_wait = "await-idle";

/// A pool that polls never runs out of time-outs.
constexpr int most_expiries = 16;

class Outsider {
 public:
  Outsider(const scenario::Plan& plan, const BlackBox& box) : plan_(plan), box_(box) {}

  void set_up() {
    model::enter(checker::Phase::setup);
    pool_ = box_.make(plan_.pool.max);
    come_to_rest();
    for (const PlannedStep& step : plan_.setup.steps) {
      perform(step);
      come_to_rest();
    }
  }

  void race() {
    for (const scenario::Routine& routine : plan_.threads) {
      clients_.emplace_back([this, &routine] {
        checker::Runtime::name_this_thread(routine.name);
        model::await([this] { return racing_; });
        for (const PlannedStep& step : routine.steps) perform(step);
      });
    }
    model::await_rest();
    model::enter(checker::Phase::explored);
    model::observe();
    racing_ = true;
    settle();
    if (!plan_.uses(Verb::hold)) return;
    note("releases the holds");
    model::observe();
    holds_released_ = true;
    settle();
  }

  /// A second shutdown could wake a worker that the first had missed, and so hide that.
  void close() {
    model::observe();
    if (!shutdown_began_) perform({{Verb::shutdown}});
    for (checker::Thread& client : clients_) client.join();
    perform({{Verb::await_termination}});
    pool_.reset();
  }

 private:
  void perform(const PlannedStep& step) {
    model::pause();
    note("begins `" + to_string(step) + '`');
    switch (step.verb) {
      case Verb::execute:
        return execute(step.target);
      case Verb::shutdown:
        return shut_down();
      case Verb::await_termination:
        return await_termination();
      case Verb::await_idle:
        return await_idle();
      case Verb::open:
        open_gates_ |= bit(step.target);
        return;
      case Verb::wait:
        return model::await([&] { return (open_gates_ & bit(step.target)) != 0; });
      case Verb::hold:
        return model::await([this] { return holds_released_; });
      case Verb::expire:
        for (int i = 0; i < most_expiries && model::offer_time_out(); ++i) come_to_rest();
        return;
      default:
        return;  // `throw` is for run_task. `prestart` and `assert` concern only our own pool.
    }
  }

  void execute(std::size_t task) {
    const bool accepted = box_.execute(pool_.get(), [this, task] { run_task(task); });
    model::observe();
    note(fmt::format("has {} {}", plan_.names_of(bit(task)), accepted ? "accepted" : "refused"));
    (accepted ? accepted_ : refused_) |= bit(task);
    judge(refused_ & started_, property::at_most_once, "{} was refused, and yet it started.");
    judge(shutdown_began_ ? 0 : refused_, property::no_false_rejection,
          "{} was refused before any shutdown.");
    judge(joined_ ? accepted_ & ~ended_ : 0, property::no_lost_task,
          "{} was accepted, but the pool has been joined and will never run it.");
  }

  void run_task(std::size_t task) {
    model::observe();
    note("starts " + plan_.names_of(bit(task)));
    judge(started_ & bit(task), property::at_most_once, "{} starts twice.");
    judge(refused_ & bit(task), property::at_most_once, "{} was refused, and yet it starts.");
    started_ |= bit(task);
    bool throws = false;
    for (const PlannedStep& step : plan_.tasks[task].steps) {
      perform(step);
      throws = step.verb == Verb::throw_error || step.verb == Verb::throw_rejected;
      if (throws) break;
    }
    model::pause();
    note("ends " + plan_.names_of(bit(task)));
    ended_ |= bit(task);
    if (throws) throw std::runtime_error("thrown by a task");
  }

  void shut_down() {
    shutdown_began_ = true;
    box_.shutdown(pool_.get());
    model::observe();
    shutdown_returned_ = true;
  }

  /// The first caller joins the pool, and the others wait for that.
  void await_termination() {
    model::await([this] { return shutdown_returned_; });
    if (std::exchange(join_began_, true)) return model::await([this] { return joined_; });
    box_.join(pool_.get());
    model::observe();
    note("has joined the pool");
    joined_ = true;
    judge(accepted_ & ~started_, property::no_lost_task,
          "join has returned, but {} was accepted and has not run.");
    judge(started_ & ~ended_, property::termination, "join has returned while {} is running.");
  }

  void await_idle() {
    const Mask earlier = accepted_;
    box_.await_idle(pool_.get());
    model::observe();
    note("returns from `await-idle`");
    judge(earlier & ~ended_, idle_wait, "{} was accepted before the wait, and has not ended.");
  }

  void come_to_rest() {
    model::await_rest();
    const Mask waiting = accepted_ & ~started_;
    const int running = std::popcount(started_ & ~ended_);
    judge(running == 0 ? waiting : 0, property::no_lost_task,
          "The pool is at rest and runs nothing, but {} was accepted and has not run.");
    judge(running < plan_.pool.max && !shutdown_began_ ? waiting : 0, property::no_stranding,
          "The pool is at rest with a thread to spare, while {} waits.");
  }

  void settle() {
    do {
      come_to_rest();
    } while (model::offer_time_out());
  }

  void judge(Mask culprits, std::string_view broken, const char* message) const {
    if (culprits == 0) return;
    checker::detail::fail(broken, fmt::format(fmt::runtime(message), plan_.names_of(culprits)));
  }

  const scenario::Plan& plan_;
  const BlackBox& box_;
  std::shared_ptr<void> pool_;
  std::vector<checker::Thread> clients_;

  Mask accepted_ = 0;
  Mask refused_ = 0;
  Mask started_ = 0;
  Mask ended_ = 0;
  Mask open_gates_ = 0;
  bool racing_ = false;
  bool holds_released_ = false;
  bool shutdown_began_ = false;
  bool shutdown_returned_ = false;
  bool join_began_ = false;
  bool joined_ = false;
};

}  // namespace

void play_from_outside(const scenario::Plan& plan, const BlackBox& pool) {
  // It is not destroyed if the pool throws, so that the exception is what gets reported.
  auto* const outsider = std::make_unique<Outsider>(plan, pool).release();
  outsider->set_up();
  outsider->race();
  outsider->close();
}

}  // namespace poolproof::check::detail
