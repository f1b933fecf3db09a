// A call of the monitor needs no observe() if it commutes with every other thread's and nothing but
// a judgement at rest depends on it. Every other call has one.
#include "pool/harness/insider.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "pool/scenario/property.hpp"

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

const Inspector::Pool* observed_pool() {
  return Insider::current() == nullptr ? nullptr : Insider::current()->pool();
}

/// What the monitor leaves on the stack would lie in the pool's next frames, and tell equal states
/// apart.
[[gnu::noinline]] void wipe_stack() {
  std::array<char, 512> bytes;
  explicit_bzero(bytes.data(), bytes.size());
}

bool writes(const checker::Operation& operation) {
  return operation.action != checker::Action::load && operation.succeeded;
}

void watch_ctl(const checker::Operation& operation) {
  if (!writes(operation)) return;
  model::observe();
  Insider::current()->monitor().on_ctl_written(operation.thread,
                                               static_cast<detail::Ctl>(operation.before),
                                               static_cast<detail::Ctl>(operation.after));
}

template <Setting setting>
void watch_setting(const checker::Operation& operation) {
  scenario::Monitor& monitor = Insider::current()->monitor();
  if (writes(operation)) {
    model::observe();
    monitor.on_setting_written(operation.thread, setting, static_cast<int>(operation.after));
  } else {
    monitor.on_setting_read(operation.thread, setting, static_cast<int>(operation.before));
  }
}

/// Whether a property depends on when the step begins and returns.
bool is_timed(Verb verb) {
  return scenario::is_sizing(verb) || verb == Verb::shutdown_now || verb == Verb::cancel;
}

bool monitor_hears(detail::Did what) {
  using detail::Did;
  return what != Did::begin && what != Did::decline && what != Did::force &&
         what != Did::find_size && what != Did::reject;
}

}  // namespace

void PoolRuntime::note(const detail::Note& note, std::source_location where) {
  Insider::current()->on_note(note, where);
}

Field field_of(const void* object) {
  const Inspector::Pool* pool = observed_pool();
  return pool == nullptr ? Field::other : Inspector::find(*pool, object).first;
}

const void* worker_of(const void* object) {
  const Inspector::Pool* pool = observed_pool();
  return pool == nullptr ? nullptr : Inspector::find(*pool, object).second;
}

std::optional<PoolView> view_pool() {
  const Inspector::Pool* pool = observed_pool();
  if (pool == nullptr) return std::nullopt;
  PoolView view{Inspector::ctl(*pool).peek(), {}, Inspector::submitted(*pool).peek()};
  for (const auto& task : Inspector::queued(*pool)) {
    view.queued.push_back(scenario::task_of(task.tag()));
  }
  return view;
}

std::optional<Cue> cue_in(const checker::Operation& operation) {
  if (operation.object != &marks.cue) return std::nullopt;
  return *std::bit_cast<const Cue*>(operation.before);
}

std::optional<detail::Note> note_in(const checker::Operation& operation) {
  if (operation.object != &marks.note) return std::nullopt;
  return detail::Note{static_cast<detail::Did>(operation.before >> 32U),
                      static_cast<std::uint32_t>(operation.before),
                      static_cast<std::int64_t>(operation.after)};
}

Insider::Insider(const scenario::Plan& plan, Variant variant)
    : Witness(plan, scenario::Subject::our_pool, model::violate),
      plan_(plan),
      monitor_(plan, variant, judge) {
  model::context() = this;
}

void Insider::attach(const Player& player) {
  const Inspector::Pool& pool = Inspector::state_of(*player.pool());
  player_ = &player;
  pool_ = &pool;
  monitor_.on_attached(Inspector::ctl(pool).peek());
  model::watch(&Inspector::ctl(pool), watch_ctl);
  if (!monitor_.follows_settings()) return;
  model::watch(&Inspector::core(pool), watch_setting<Setting::core>);
  model::watch(&Inspector::max(pool), watch_setting<Setting::max>);
  model::watch(&Inspector::core_timeout(pool), watch_setting<Setting::core_timeout>);
}

void Insider::on_note(const detail::Note& note, std::source_location where) {
  model::remark(&marks.note, static_cast<std::uint64_t>(note.what) << 32U | note.tag,
                static_cast<std::uint64_t>(note.value), where);
  if (!monitor_hears(note.what)) return;
  model::observe();
  monitor_.on_note(model::current_thread(), note);
}

/// A step of its own lets the call begin as late as it can, which leaves it the fewest excuses.
bool Insider::begins_alone(const scenario::PlannedStep& step) const {
  const bool may_be_refused =
      plan_.pool.queue || plan_.uses(Verb::fail_spawn, Verb::fail_spawn_null);
  return is_timed(step.verb) || (scenario::gives_task(step.verb) && may_be_refused);
}

/// Whether a verdict depends on the order of that cue and other threads' steps.
bool Insider::is_ordered(const Cue& cue) const {
  using enum Cue::Kind;
  using scenario::StepResult;
  const bool lets_go = cue.kind == task_skipped || cue.kind == handed_back;
  if (lets_go) return plan_.uses(Verb::await_idle, Verb::get);
  if (cue.kind != step_begin && cue.kind != step_end) {
    return cue.kind == task_begin || cue.kind == task_end || cue.kind == terminated;
  }
  const Verb verb = cue.step->verb;
  if (is_timed(verb) || verb == Verb::await_idle || verb == Verb::core_timeout) return true;
  if (cue.kind == step_begin) {
    return (scenario::may_add_worker(verb) && monitor_.follows_settings()) ||
           (scenario::gives_task(verb) && plan_.pool.rejection == Rejection::discard_oldest);
  }
  // After shutdown a refusal is excused whenever it returns.
  const bool settled = cue.result == StepResult::done ||
                       (cue.result == StepResult::refused && monitor_.state() != RunState::running);
  return scenario::is_wait(verb) ||
         (scenario::gives_task(verb) && (!settled || plan_.uses(Verb::await_idle)));
}

void Insider::hear(const Cue& cue) {
  using enum Cue::Kind;
  if (cue.kind == step_begin && begins_alone(*cue.step)) model::pause();
  if (is_ordered(cue)) model::observe();
  if (cue.kind == freed) pool_ = nullptr;
  model::remark(&marks.cue, std::bit_cast<std::uint64_t>(&cue), 0, {});

  if (cue.kind == task_end || cue.kind == rest) judge_stop_requests();
  if (cue.kind == rest) monitor_.judge_rest(view());
  monitor_.hear(model::current_thread(), cue);
  const bool has_asked = cue.kind == step_end &&
                         (cue.step->verb == Verb::shutdown_now || cue.step->verb == Verb::cancel);
  if (cue.kind == task_begin || has_asked) judge_stop_requests();

  if (cue.kind == destroyed && player_->stage.live_workers() != 0) {
    model::violate(scenario::property::worker_count,
                   "The destructor has returned, but a worker is still alive.");
  } else if (cue.kind == restless) {
    model::violate(scenario::property::deadlock, "Threads go on timing out, and never settle.");
    model::finish();
  }
  wipe_stack();
}

scenario::RestView Insider::view() const {
  scenario::RestView view{.live_workers = std::popcount(player_->stage.live_workers())};
  if (pool_ != nullptr) {
    view.submitted = Inspector::submitted(*pool_).peek();
    view.settings = {{Inspector::core(*pool_).peek(), Inspector::max(*pool_).peek()},
                     Inspector::core_timeout(*pool_).peek()};
    for (const auto& task : Inspector::queued(*pool_)) {
      view.queued |= scenario::bit(scenario::task_of(task.tag()));
    }
  }
  for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
    const auto& future = player_->future_of(task);
    if (future.valid() && !Inspector::is_ready(future)) view.unready_futures |= scenario::bit(task);
  }
  return view;
}

void Insider::judge_stop_requests() const {
  scenario::Mask asked = 0;
  for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
    const checker::StopToken* token = player_->token_of(task);
    if (token != nullptr && token->peek()) asked |= scenario::bit(task);
  }
  monitor_.judge_stop_requests(asked);
}

}  // namespace poolproof::harness
