#include "pool/shipped/onlooker.hpp"

#include <utility>

#include <poolproof/check/search.hpp>
#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/model.hpp>

#include "frontends/testkit/front_end.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::shipped {

namespace model = checker::model;
namespace fact = scenario::fact;
namespace property = scenario::property;
using scenario::Cue;
using scenario::StepResult;
using scenario::Verb;

Onlooker::Onlooker(const scenario::Plan& plan, Look its_look)
    : Witness(plan, scenario::Subject::our_pool, checker::detail::fail),
      plan_(plan),
      look_(std::move(its_look)) {}

Onlooker::~Onlooker() = default;

void Onlooker::hear(const Cue& cue) {
  using enum Cue::Kind;
  model::observe();
  narrate(cue);
  if (cue.kind == step_begin) on_step_begin(*cue.step);
  if (cue.kind == step_end) on_step_end(*cue.step, cue.result);
  Witness::hear(cue);
  if (cue.kind == rest && rest_) judge.judge_rest(*rest_);
  if (cue.kind == freed) is_freed_ = true;
  if (cue.kind == restless) {
    judge.report(property::deadlock, "Threads go on timing out, and never settle.");
  }
}

void Onlooker::look() {
  rest_ = look_();
  if (rest_ && submissions_ > 0) rest_->submitted.reset();
}

void Onlooker::judge_blocked() {
  is_excused_ = rest_ ? judge.excuses(*rest_) : judge.lacked_thread();
  if (steps_ == 0) return;
  if (!is_excused_) judge.report(property::deadlock, "A step is still blocked after shutdown.");
  model::record_outcome(check::detail::body_returned);
  model::finish();
}

void Onlooker::judge_end() const {
  if (!is_freed_) judge.report("leak", "The pool is destroyed, but its state is never freed.");
  // Only the notes say which tasks a policy has dropped, or the destructor for want of a thread.
  if (plan_.pool.rejection == Rejection::abort && !is_excused_) judge.judge_fates();
}

void Onlooker::narrate(const Cue& cue) const {
  using enum Cue::Kind;
  if (cue.kind == step_begin) check::note("begins `" + to_string(*cue.step) + '`');
  if (cue.kind == task_begin) check::note("starts " + plan_.names_of(scenario::bit(cue.task)));
  if (cue.kind == task_end) check::note("ends " + plan_.names_of(scenario::bit(cue.task)));
}

void Onlooker::on_step_begin(const scenario::Step& step) {
  ++steps_;
  if (scenario::gives_task(step.verb)) ++submissions_;
  if (step.verb == Verb::fail_spawn || step.verb == Verb::fail_spawn_null) judge.on_no_thread();
}

void Onlooker::on_step_end(const scenario::PlannedStep& step, StepResult result) {
  --steps_;
  if (scenario::gives_task(step.verb)) --submissions_;
  if (step.verb == Verb::remove && result == StepResult::done) {
    judge.record(step.target, fact::let_go);
  }
}

}  // namespace poolproof::shipped
