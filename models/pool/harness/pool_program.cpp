// The director: it takes a scenario through setup, the explored threads and closing, and has the
// monitor judge every rest on the way.
#include "pool/harness/pool_program.hpp"

#include <fmt/core.h>
#include <bit>
#include <memory>
#include <vector>

#include "pool/harness/narrator.hpp"
#include "pool/harness/stage.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::harness {
namespace {

namespace model = checker::model;
using checker::Phase;
using scenario::Mask;
using scenario::PlannedStep;
using scenario::Verb;

class Director {
 public:
  Director(const scenario::Plan& plan, Variant variant)
      : plan_(plan), stage_(plan, variant), player_(plan, stage_) {
    model::enter(Phase::setup);
    PoolRuntime::name_this_thread("main");
    player_.make_pool(variant);
    stage_.attach(Inspector::state_of(*player_.pool()));
    come_to_rest();
  }

  /// The steps run on a thread of their own, so that one that blocks can be told from a deadlock.
  void set_up() {
    if (plan_.setup.steps.empty()) return;
    start_client(plan_.setup, [this] {
      for (const PlannedStep& step : plan_.setup.steps) {
        model::await([&] { return setup_allowed_ > setup_done_; });
        player_.perform(step);
        ++setup_done_;
      }
    });
    for (const PlannedStep& step : plan_.setup.steps) {
      stage_.atomically([&] { ++setup_allowed_; });
      come_to_rest();
      if (setup_done_ < setup_allowed_) refuse(step, "cannot return");
      if (step.verb == Verb::expire) expire();
      if (step.verb != Verb::assert_stat) continue;
      if (player_.pool() == nullptr) refuse(step, "comes after the pool is destroyed");
      stage_.monitor().judge_assertion(step, player_.pool()->stats());
    }
  }

  void explore() {
    for (const scenario::Routine& routine : plan_.threads) {
      start_client(routine, [this, &routine] {
        model::await([this] { return racing_; });
        for (const PlannedStep& step : routine.steps) {
          player_.perform(step);
          if (step.verb == Verb::destroy) judge_destructor();
        }
      });
    }
    model::await_rest();
    model::enter(Phase::explored);
    stage_.atomically([&] { racing_ = true; });
    settle();
    if (!plan_.uses(Verb::hold)) return;
    cue(Cue::Kind::holds_released);
    player_.release_holds();
    settle();
  }

  void close(Outcomes outcomes) {
    model::enter(Phase::closing);
    cue(Cue::Kind::closing_shutdown);
    as_step(Verb::shutdown, [&] { player_.shut_down(); });
    come_to_rest();
    expire();  // A timed submission may still be waiting, and is not blocked for good.

    const Mask blocked = clients_ & unfinished_threads();
    stage_.monitor().judge_blocked(view(), blocked);
    if (outcomes == Outcomes::endings) {
      model::record_outcome(describe_outcome(plan_, player_.ledger(), stage_.monitor().state()));
    }
    if (blocked == 0 && stage_.monitor().running_on_workers() == 0) destroy();
    if (outcomes == Outcomes::dropped_futures) record_dropped_futures();
  }

 private:
  void destroy() {
    if (player_.pool() != nullptr) {
      cue(Cue::Kind::closing_destroy);
      as_step(Verb::destroy, [&] { player_.destroy_pool(); });
      judge_destructor();
    }
    come_to_rest();
  }

  void record_dropped_futures() {
    const Mask dropped = stage_.monitor().neither_run_nor_cancelled();
    for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
      const auto& future = player_.future_of(task);
      if ((dropped & scenario::bit(task)) != 0 && future.valid() && Inspector::is_ready(future)) {
        model::record_outcome(plan_.tasks[task].name);
      }
    }
  }

  template <class Body>
  void start_client(const scenario::Routine& routine, Body body) {
    checker::Thread thread([&routine, body] {
      PoolRuntime::name_this_thread(routine.name);
      body();
    });
    clients_ |= scenario::bit(static_cast<std::size_t>(thread.get_id().number));
    thread.detach();
  }

  /// The monitor asks what call a thread is in, and closing's are no steps of the scenario.
  template <class Call>
  void as_step(Verb verb, Call call) {
    const PlannedStep step{{.verb = verb}};
    stage_.monitor().on_step_begin(0, step);
    call();
    stage_.monitor().on_step_end(0, step, scenario::StepResult::done);
  }

  [[noreturn]] static void refuse(const PlannedStep& step, const char* cause) {
    model::refuse(fmt::format("{}: the setup step `{}` {}", step.line, to_string(step), cause));
  }

  void judge_destructor() const {
    if ((unfinished_threads() & ~clients_) == 0) return;
    model::violate(scenario::property::worker_count,
                   "The destructor has returned, but a worker is still alive.");
  }

  void come_to_rest() {
    model::await_rest();
    cue(Cue::Kind::rest);
    stage_.judge_stop_requests();
    stage_.monitor().judge_rest(view());
    stage_.monitor().on_rest();
  }

  /// At each rest, the search branches between each pending time-out and going on.
  void settle() {
    do {
      come_to_rest();
    } while (model::offer_time_out());
  }

  /// Lets time-outs fire until none is pending. Each ends a worker or a wait, or brings the next
  /// renewal due, so a sound pool needs a few for each thread.
  void expire() {
    for (int fired = 0; model::offer_time_out(); ++fired) {
      come_to_rest();
      if (fired == scenario::Monitor::most_threads * 4) {
        model::violate(scenario::property::deadlock, "Threads go on timing out, and never settle.");
        model::finish();
      }
    }
  }

  /// All but the director.
  static Mask unfinished_threads() {
    Mask threads = 0;
    for (int thread = 1; thread < model::thread_count(); ++thread) {
      if (model::state_of(thread) == model::ThreadState::finished) continue;
      threads |= scenario::bit(static_cast<std::size_t>(thread));
    }
    return threads;
  }

  scenario::RestView view() {
    scenario::RestView view{.live_workers = std::popcount(unfinished_threads() & ~clients_)};
    if (const Inspector::Pool* pool = stage_.pool()) {
      view.submitted = Inspector::submitted(*pool).peek();
      view.settings = {{Inspector::core(*pool).peek(), Inspector::max(*pool).peek()},
                       Inspector::core_timeout(*pool).peek()};
      for (const auto& task : Inspector::queued(*pool)) {
        view.queued |= scenario::bit(scenario::task_of(task.tag()));
      }
    }
    for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
      const auto& future = player_.future_of(task);
      if (future.valid() && !Inspector::is_ready(future))
        view.unready_futures |= scenario::bit(task);
    }
    return view;
  }

  const scenario::Plan& plan_;
  Stage stage_;
  scenario::Player<PoolRuntime, Stage> player_;
  Mask clients_ = 0;  ///< By thread number.
  std::size_t setup_allowed_ = 0;
  std::size_t setup_done_ = 0;
  bool racing_ = false;
};

}  // namespace

checker::Program pool_program(const scenario::Scenario& scenario, Variant variant,
                              Outcomes outcomes) {
  const auto plan = std::make_shared<const scenario::Plan>(scenario);
  const auto main = [plan, variant, outcomes] {
    // It is never destroyed: the execution ends with threads that may be blocked in it.
    const auto director = std::make_unique<Director>(*plan, variant);
    director->set_up();
    director->explore();
    director->close(outcomes);
    model::finish();
  };
  return {main, [plan, variant] { return make_narrator(plan, variant); }};
}

}  // namespace poolproof::harness
