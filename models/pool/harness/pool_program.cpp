#include "pool/harness/pool_program.hpp"

#include <memory>

#include "pool/harness/insider.hpp"
#include "pool/harness/narrator.hpp"
#include "pool/play/director.hpp"

namespace poolproof::harness {
namespace {

namespace model = checker::model;
namespace fact = scenario::fact;

void execute(const scenario::Plan& plan, Variant variant, Outcomes outcomes) {
  // Nothing is destroyed: the execution ends with threads that may be blocked in these.
  auto& insider = *new Insider(plan, variant);
  auto& player = *new Player(plan, *new CheckedStage, insider);
  auto& director = *new scenario::Director(player);
  PoolRuntime::name_this_thread("main");
  player.make_pool(variant);
  insider.attach(player);
  director.play();

  const scenario::Mask blocked = player.stage.live_clients();
  insider.monitor().judge_blocked(insider.view(), blocked);
  if (outcomes == Outcomes::endings) {
    model::record_outcome(describe_outcome(plan, player.ledger(), insider.monitor().state()));
  }
  if (blocked == 0 && insider.judge.with(fact::on_worker) == 0) director.destroy();
  if (outcomes != Outcomes::dropped_futures) return;
  for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
    if (insider.judge.knows(task, fact::started | fact::cancelled)) continue;
    const auto& future = player.future_of(task);
    if (future.valid() && Inspector::is_ready(future)) model::record_outcome(plan.tasks[task].name);
  }
}

}  // namespace

checker::Program pool_program(const scenario::Scenario& scenario, Variant variant,
                              Outcomes outcomes) {
  const auto plan = std::make_shared<const scenario::Plan>(scenario);
  const auto main = [plan, variant, outcomes] {
    execute(*plan, variant, outcomes);
    model::finish();
  };
  return {main, [plan, variant] { return make_narrator(plan, variant); }};
}

}  // namespace poolproof::harness
