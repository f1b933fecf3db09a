#include <stop_token>
#include <type_traits>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/thread_pool.hpp>

#include "pool/harness/checked_stage.hpp"
#include "pool/play/director.hpp"
#include "pool/play/pool_player.hpp"
#include "pool/play/rest_of.hpp"
#include "pool/shipped/onlooker.hpp"
#include "pool/shipped/shipped.hpp"

namespace poolproof::shipped {
namespace {

namespace model = checker::model;
using scenario::Phase;
using scenario::rest_of;

/// The player is instrumented with the pool, so what its threads hand each other must be ordered:
/// a gate, a future that another step names, the leave to destroy. Nothing else is.
class Stage : public harness::CheckedStage {
 public:
  using StopToken = std::stop_token;

  auto atomically(auto function) {
    model::observe();
    const Turn turn(this);
    return function();
  }

  template <class Function>
  auto step(Function function) {
    model::pause();
    if constexpr (!std::is_empty_v<Function>) return atomically(function);
  }

  void await(auto ready, const StopToken& token) {
    bool stopped = false;
    const std::stop_callback on_stop(token, [&stopped] {
      model::observe();
      stopped = true;
    });
    model::await([&] { return ready() || stopped; });
    checker::detail::learn(this);
  }

  void enter(Phase phase) {
    phase_ = phase;
    CheckedStage::enter(phase);
  }

  /// A look takes steps. No time-out may fire between them, or it would not be of a rest.
  void await_rest(auto look) {
    model::await_rest();
    if (phase_ == Phase::race) CheckedStage::enter(Phase::closing);
    look();
    if (phase_ == Phase::race) CheckedStage::enter(Phase::race);
  }

 private:
  struct Turn {
    explicit Turn(const void* its_channel) : channel(its_channel) {
      checker::detail::learn(channel);
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { checker::detail::publish(channel); }

    const void* channel;
  };

  Phase phase_ = Phase::setup;
};

using Player = scenario::PoolPlayer<RealRuntime, Stage>;

struct Round {
  explicit Round(const scenario::Plan& plan)
      : onlooker(plan, [this] { return look(); }), player(plan, stage, onlooker) {}

  [[nodiscard]] std::optional<scenario::Rest> look() const {
    return player.pool() != nullptr ? std::optional(rest_of(*player.pool())) : std::nullopt;
  }

  Stage stage;
  Onlooker onlooker;
  Player player;
  scenario::Director<Stage> director{player};
};

}  // namespace

void play(const scenario::Plan& plan, Variant variant) {
  // It is never destroyed: an execution may end with threads blocked in it.
  Round& round = *new Round(plan);
  round.player.make_pool(variant);
  round.director.play();
  round.onlooker.judge_blocked();
  round.director.destroy();
  round.onlooker.judge_end();
}

}  // namespace poolproof::shipped
