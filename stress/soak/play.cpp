// Real threads as an environment for scenarios.
#include <bit>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "pool/play/director.hpp"
#include "pool/play/pool_player.hpp"
#include "pool/scenario/property.hpp"
#include "soak/watch.hpp"

namespace poolproof::soak {
namespace {

using scenario::Cue;
using scenario::Phase;

/// pool/play/player.hpp says what each function must do.
class RealStage {
 public:
  using StopToken = std::stop_token;

  explicit RealStage(Dice& dice) : dice_(dice) {}

  auto atomically(auto function) {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();  // They look once the lock is released.
    return function();
  }

  auto step(auto function) {
    jitter();
    return atomically(function);
  }

  void await(auto ready, const StopToken& token) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, token, ready);
  }

  void enter(Phase phase) {
    phase_ = phase;
    if (phase == Phase::setup) {
      set_jitter(0, 0);
      freeze_time();
    } else if (phase == Phase::race) {
      set_jitter(dice_.next(), dice_.one_of({2, 4, 16}));
      thaw_time();
    }
  }

  void start_client(const std::string& /*name*/, auto body) {
    ++live_clients;
    clients_.emplace_back([this, body] {
      body();
      --live_clients;
    });
  }
  void join_clients() { clients_.clear(); }

  static void await_rest(auto look) { when_calm(look); }

  /// In the race they fire by themselves. Otherwise all that are pending fire now.
  bool offer_time_out() {
    if (phase_ == Phase::race) return false;
    // Time runs in closing, so there it is not known whether any is pending.
    const bool pending = phase_ == Phase::setup ? thaw_time() : !std::exchange(drained_, true);
    if (pending) await_time_outs();
    if (phase_ == Phase::setup) freeze_time();
    return pending;
  }

  [[noreturn]] static void refuse(const std::string& message) { throw BadInput(message); }

  std::atomic<int> live_clients{0};

 private:
  Dice& dice_;
  Phase phase_ = Phase::setup;
  bool drained_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::jthread> clients_;
};

using Player = scenario::PoolPlayer<JitterRuntime, RealStage>;

/// The witness. It reads the pool through its public functions.
class Onlooker : public scenario::Witness {
 public:
  Onlooker(const scenario::Plan& plan, Log& log)
      : Witness(plan, scenario::Subject::our_pool, log.reporter()), log_(log) {
    JitterRuntime::judge = &judge;
  }

  void attach(Player& player) {
    player_ = &player;
    Inspector::watch(*player.pool(), log_);
  }

  void hear(const Cue& cue) override {
    using enum Cue::Kind;
    if (cue.kind == step_begin) count(*cue.step, +1);
    if (cue.kind == step_end) count(*cue.step, -1);
    if (cue.kind == terminated) jitter();  // A wait that does not outlast the hook returns now.
    Witness::hear(cue);
    if (cue.kind == rest && rest_) judge.judge_rest(*rest_);
    if (cue.kind != freed) return;
    log_.watch(nullptr);
    player_->stage.atomically([this] { is_freed = true; });
  }

  /// Nothing is read of a pool that a step may be destroying.
  void look() override {
    rest_.reset();
    if (player_->plan.uses(scenario::Verb::destroy) || player_->pool() == nullptr) return;
    rest_ = rest_of(*player_->pool());
    if (submissions_ > 0) rest_->submitted.reset();
  }

  /// At closing's last rest. Says whether a thread is blocked.
  bool judge_blocked() {
    if (player_->stage.live_clients == 0 && steps_ == 0) return false;
    if (!(rest_ ? judge.excuses(*rest_) : judge.lacked_thread())) {
      log_.violate(scenario::property::deadlock,
                   "A step is still blocked after shutdown. " + log_.pool_state());
    }
    return true;
  }

  bool is_freed = false;

 private:
  void count(const scenario::PlannedStep& step, int change) {
    steps_.fetch_add(change, std::memory_order_relaxed);
    if (!scenario::gives_task(step.verb)) return;
    submissions_.fetch_add(change, std::memory_order_relaxed);
    JitterRuntime::submitting = change > 0 ? std::optional(step.target) : std::nullopt;
  }

  Log& log_;
  Player* player_ = nullptr;
  std::optional<scenario::Rest> rest_;
  std::atomic<int> steps_{0};  ///< In progress, as are the next.
  std::atomic<int> submissions_{0};
};

struct Round {
  Round(const scenario::Plan& plan, std::uint64_t seed, Log& log)
      : dice(seed),
        onlooker(plan, log),
        player(plan, stage, onlooker, std::chrono::microseconds(1 + dice.below(5))) {}

  Dice dice;
  RealStage stage{dice};
  Onlooker onlooker;
  Player player;
  scenario::Director<RealStage> director{player};
};

}  // namespace

Threads play_round(const scenario::Plan& plan, Variant variant, std::uint64_t seed, Log& log) {
  // It is left standing for as long as a thread is blocked in it.
  auto* const round = new Round(plan, seed, log);
  Onlooker& onlooker = round->onlooker;
  round->player.make_pool(variant);
  onlooker.attach(round->player);
  round->director.play();
  if (onlooker.judge_blocked()) return Threads::left_blocked;
  round->director.destroy();
  round->stage.await([&] { return onlooker.is_freed; }, {});
  onlooker.judge.judge_fates();
  log.tasks +=
      std::popcount(onlooker.judge.with(scenario::fact::accepted | scenario::fact::refused));
  delete round;
  return Threads::ended;
}

}  // namespace poolproof::soak
