// A call of the monitor needs no observe() if it commutes with every other thread's and nothing but
// a judgement at rest depends on it. Every other call has one.
#include "pool/harness/stage.hpp"

namespace poolproof::harness {
namespace {

namespace model = checker::model;
using scenario::Setting;
using scenario::Verb;

/// Their addresses mark the two kinds of remark.
constexpr struct {
  char note;
  char cue;
} marks{};

bool writes(const checker::Operation& operation) {
  return operation.action != checker::Action::load && operation.succeeded;
}

void watch_ctl(const checker::Operation& operation) {
  if (!writes(operation)) return;
  model::observe();
  Stage::current()->monitor().on_ctl_written(operation.thread,
                                             static_cast<detail::Ctl>(operation.before),
                                             static_cast<detail::Ctl>(operation.after));
}

template <Setting setting>
void watch_setting(const checker::Operation& operation) {
  scenario::Monitor& monitor = Stage::current()->monitor();
  if (writes(operation)) {
    model::observe();
    monitor.on_setting_written(operation.thread, setting, static_cast<int>(operation.after));
  } else {
    monitor.on_setting_read(operation.thread, setting, static_cast<int>(operation.before));
  }
}

/// Whether a property depends on when the step begins and returns.
bool is_timed(Verb verb) {
  return verb == Verb::set_core || verb == Verb::set_max || verb == Verb::renew_threads ||
         verb == Verb::shutdown_now || verb == Verb::cancel;
}

bool monitor_hears(detail::Did what) {
  using detail::Did;
  return what != Did::begin && what != Did::decline && what != Did::force &&
         what != Did::find_size && what != Did::reject;
}

}  // namespace

void PoolRuntime::note(const detail::Note& note, std::source_location where) {
  Stage::current()->on_note(note, where);
}

void cue(Cue::Kind kind, std::size_t subject, std::uint8_t detail) {
  model::remark(&marks.cue, static_cast<std::uint64_t>(kind) << 8U | detail, subject, {});
}

std::optional<Cue> cue_in(const checker::Operation& operation) {
  if (operation.object != &marks.cue) return std::nullopt;
  return Cue{static_cast<Cue::Kind>(operation.before >> 8U), operation.after,
             static_cast<std::uint8_t>(operation.before)};
}

std::optional<detail::Note> note_in(const checker::Operation& operation) {
  if (operation.object != &marks.note) return std::nullopt;
  return detail::Note{static_cast<detail::Did>(operation.before >> 32U),
                      static_cast<std::uint32_t>(operation.before),
                      static_cast<std::int64_t>(operation.after)};
}

Stage::Stage(const scenario::Plan& plan, Variant variant)
    : monitor_(plan, variant, model::violate), tokens_(plan.tasks.size()) {
  model::context() = this;
}

void Stage::attach(const Inspector::Pool& pool) {
  pool_ = &pool;
  monitor_.on_attached(Inspector::ctl(pool).peek());
  model::watch(&Inspector::ctl(pool), watch_ctl);
  if (!monitor_.follows_settings()) return;
  model::watch(&Inspector::core(pool), watch_setting<Setting::core>);
  model::watch(&Inspector::max(pool), watch_setting<Setting::max>);
  model::watch(&Inspector::core_timeout(pool), watch_setting<Setting::core_timeout>);
}

void Stage::on_note(const detail::Note& note, std::source_location where) {
  model::remark(&marks.note, static_cast<std::uint64_t>(note.what) << 32U | note.tag,
                static_cast<std::uint64_t>(note.value), where);
  if (!monitor_hears(note.what)) return;
  model::observe();
  monitor_.on_note(model::current_thread(), note);
}

void Stage::on_step_begin(const scenario::PlannedStep& step) {
  // A step of its own lets the call begin as late as it can, which leaves it the fewest excuses.
  if (is_timed(step.verb) || (scenario::gives_task(step.verb) && monitor_.times_submissions())) {
    model::pause();
  } else if (monitor_.minds_begin(step)) {
    model::observe();
  }
  cue(Cue::Kind::step_begin, step.index);
  monitor_.on_step_begin(model::current_thread(), step);
}

void Stage::on_step_end(const scenario::PlannedStep& step, scenario::StepResult result) {
  cue(Cue::Kind::step_end, step.index, static_cast<std::uint8_t>(result));
  // After shutdown a refusal is excused whenever it returns.
  const bool settled =
      result == scenario::StepResult::done ||
      (result == scenario::StepResult::refused && monitor_.state() != RunState::running);
  if (is_timed(step.verb) || monitor_.minds_end(step) ||
      (scenario::gives_task(step.verb) && !settled)) {
    model::observe();
  }
  monitor_.on_step_end(model::current_thread(), step, result);
  if (step.verb == Verb::shutdown_now || step.verb == Verb::cancel) judge_stop_requests();
}

void Stage::on_task_begin(std::size_t task, scenario::Runner runner, const StopToken& token) {
  cue(Cue::Kind::task_begin, task, static_cast<std::uint8_t>(runner));
  model::observe();
  monitor_.on_task_begin(task, runner);
  if (runner == scenario::Runner::worker) tokens_[task] = &token;
  judge_stop_requests();
}

void Stage::on_task_end(std::size_t task) {
  cue(Cue::Kind::task_end, task);
  model::observe();
  judge_stop_requests();
  tokens_[task] = nullptr;
  monitor_.on_task_end(task);
}

void Stage::on_task_skipped(std::size_t task) {
  cue(Cue::Kind::task_skipped, task);
  on_handed_back(task);
}

void Stage::on_handed_back(std::size_t task) {
  if (monitor_.minds_settling()) model::observe();
  monitor_.on_task_settled(task);
}

void Stage::on_terminated() {
  cue(Cue::Kind::terminated);
  model::observe();
  monitor_.on_terminated();
}

void Stage::on_freed() {
  pool_ = nullptr;
  cue(Cue::Kind::freed);
  monitor_.on_freed();
}

void Stage::judge_stop_requests() const {
  scenario::Mask asked = 0;
  for (std::size_t task = 0; task < tokens_.size(); ++task) {
    if (tokens_[task] != nullptr && tokens_[task]->peek()) asked |= scenario::bit(task);
  }
  monitor_.judge_stop_requests(asked);
}

}  // namespace poolproof::harness
