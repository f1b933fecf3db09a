// The witness of our pool under a model checker. It joins the player and the pool's seam to the
// monitor, and tells the checker which steps the properties can tell apart by their order.
//
// A call of the monitor needs no observe() if it commutes with every other thread's and nothing but
// a judgement at rest depends on it. Every other call has one.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <source_location>

#include "pool/harness/inspector.hpp"
#include "pool/harness/ordering.hpp"
#include "pool/play/pool_player.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::harness {

/// Beyond what a player needs, the Stage has the pool's `Runtime`, live_workers(), for_all_notes(),
/// and these as the checker has them: anchor, context, finish, known_thread, observe, own_notes,
/// pause, remark, violate and watch.
template <class Stage>
class Insider final : public scenario::Witness {
 public:
  using Inspector = detail::Inspector<typename Stage::Runtime>;
  using Pool = typename Inspector::Pool;
  using Player = scenario::PoolPlayer<typename Stage::Runtime, Stage>;

  /// Becomes the current() one.
  Insider(const scenario::Plan& plan, Variant variant);

  static Insider* current() { return static_cast<Insider*>(Stage::context()); }

  /// Starts to watch the pool that the player has just made.
  void attach(const Player& player);

  void on_note(const detail::Note& note, std::source_location where);
  void hear(const Cue& cue) override;

  [[nodiscard]] const scenario::Plan& plan() const { return plan_; }
  [[nodiscard]] scenario::Monitor& monitor() { return monitor_; }
  [[nodiscard]] scenario::RestView view() const;

  /// The current one's pool: null until attach(), and once the pool's state is freed.
  static const Pool* pool() { return current() == nullptr ? nullptr : current()->pool_; }

  // The two halves of a Sight.
  static std::pair<Field, const void*> locate(const void* object) {
    if (pool() == nullptr) return {};
    return Inspector::find(*pool(), object);
  }
  static std::optional<PoolView> view_pool();

 private:
  using Setting = scenario::Setting;

  static scenario::Actor actor() { return {Stage::known_thread(), Stage::own_notes()}; }

  static bool writes(const checker::Operation& operation) {
    return operation.action != checker::Action::load && operation.succeeded;
  }

  static void watch_ctl(const checker::Operation& operation) {
    if (!writes(operation)) return;
    Stage::observe();
    current()->monitor_.on_ctl_written(actor(), static_cast<detail::Ctl>(operation.before),
                                       static_cast<detail::Ctl>(operation.after));
  }

  template <Setting setting>
  static void watch_setting(const checker::Operation& operation) {
    scenario::Monitor& monitor = current()->monitor_;
    if (writes(operation)) {
      Stage::observe();
      monitor.on_setting_written(actor(), setting, static_cast<int>(operation.after));
    } else {
      monitor.on_setting_read(actor(), setting, static_cast<int>(operation.before));
    }
  }

  /// What the monitor leaves on the stack would lie in the pool's next frames, and tell equal
  /// states apart.
  [[gnu::noinline]] static void wipe_stack() {
    std::array<char, 512> bytes;
    explicit_bzero(bytes.data(), bytes.size());
  }

  void judge_stop_requests() const;

  const scenario::Plan& plan_;
  scenario::Monitor monitor_;
  const Player* player_ = nullptr;
  const Pool* pool_ = nullptr;
};

template <class Stage>
Insider<Stage>::Insider(const scenario::Plan& plan, Variant variant)
    : Witness(plan, scenario::Subject::our_pool, Stage::violate),
      plan_(plan),
      monitor_(plan, variant, judge) {
  Stage::context() = this;
  Stage::for_all_notes([](scenario::ThreadNotes& notes) { notes = {}; });
}

template <class Stage>
void Insider<Stage>::attach(const Player& player) {
  const Pool& pool = Inspector::state_of(*player.pool());
  player_ = &player;
  pool_ = &pool;
  Stage::anchor(pool_);
  Stage::anchor(this);
  monitor_.on_attached(Inspector::ctl(pool).peek());
  Stage::watch(&Inspector::ctl(pool), watch_ctl);
  if (!monitor_.follows_settings()) return;
  Stage::watch(&Inspector::core(pool), watch_setting<Setting::core>);
  Stage::watch(&Inspector::max(pool), watch_setting<Setting::max>);
  Stage::watch(&Inspector::core_timeout(pool), watch_setting<Setting::core_timeout>);
}

template <class Stage>
void Insider<Stage>::on_note(const detail::Note& note, std::source_location where) {
  Stage::remark(&remark_of.note, static_cast<std::uint64_t>(note.what) << 32U | note.tag,
                static_cast<std::uint64_t>(note.value), where);
  if (!monitor_hears(note.what)) return;
  Stage::observe();
  monitor_.on_note(actor(), note);
}

template <class Stage>
void Insider<Stage>::hear(const Cue& cue) {
  using enum Cue::Kind;
  using scenario::Verb;
  if (cue.kind == step_begin && begins_alone(*cue.step, plan_)) Stage::pause();
  if (is_ordered(cue, plan_, monitor_)) Stage::observe();
  if (cue.kind == freed) pool_ = nullptr;
  Stage::remark(&remark_of.cue, std::bit_cast<std::uint64_t>(&cue), 0, {});

  if (cue.kind == task_end || cue.kind == rest) judge_stop_requests();
  if (cue.kind == rest) monitor_.judge_rest(view());
  // At rest no thread is between reading a setting and acting on it.
  if (cue.kind == rest) Stage::for_all_notes(scenario::Actor::forget_reads_in);
  monitor_.hear(actor(), cue);
  const bool has_asked = cue.kind == step_end &&
                         (cue.step->verb == Verb::shutdown_now || cue.step->verb == Verb::cancel);
  if (cue.kind == task_begin || has_asked) judge_stop_requests();

  if (cue.kind == destroyed && player_->stage.live_workers() != 0) {
    Stage::violate(scenario::property::worker_count,
                   "The destructor has returned, but a worker is still alive.");
  } else if (cue.kind == restless) {
    Stage::violate(scenario::property::deadlock, "Threads go on timing out, and never settle.");
    Stage::finish();
  }
  wipe_stack();
}

template <class Stage>
scenario::RestView Insider<Stage>::view() const {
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

template <class Stage>
void Insider<Stage>::judge_stop_requests() const {
  scenario::Mask asked = 0;
  for (std::size_t task = 0; task < plan_.tasks.size(); ++task) {
    const auto* token = player_->token_of(task);
    if (token != nullptr && token->peek()) asked |= scenario::bit(task);
  }
  monitor_.judge_stop_requests(asked);
}

template <class Stage>
std::optional<PoolView> Insider<Stage>::view_pool() {
  if (pool() == nullptr) return std::nullopt;
  PoolView view{Inspector::ctl(*pool()).peek(),
                {},
                Inspector::submitted(*pool()).peek(),
                Inspector::core(*pool()).peek(),
                Inspector::max(*pool()).peek()};
  for (const auto& task : Inspector::queued(*pool())) {
    view.queued.push_back(scenario::task_of(task.tag()));
  }
  return view;
}

}  // namespace poolproof::harness
