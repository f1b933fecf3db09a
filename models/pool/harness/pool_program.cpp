#include "pool/harness/pool_program.hpp"

#include <memory>

#include "pool/harness/checked_stage.hpp"
#include "pool/harness/narrator.hpp"
#include "pool/harness/performance.hpp"
#include "pool/harness/pool_runtime.hpp"

namespace poolproof::harness {
namespace model = checker::model;

/// The engine, as an Insider's stage.
struct NativeStage : CheckedStage {
  using Runtime = PoolRuntime;

  static constexpr auto context = model::context;
  static constexpr auto current_thread = model::current_thread;
  static constexpr auto finish = model::finish;
  static constexpr auto observe = model::observe;
  static constexpr auto record_outcome = model::record_outcome;
  static constexpr auto remark = model::remark;
  static constexpr auto violate = model::violate;
  static constexpr auto watch = model::watch;
  static void pause() { model::pause(); }
};

using NativeInsider = Insider<NativeStage>;

void PoolRuntime::note(const detail::Note& note, std::source_location where) {
  NativeInsider::current()->on_note(note, where);
}

Field field_of(const void* object) { return NativeInsider::locate(object).first; }
const void* worker_of(const void* object) { return NativeInsider::locate(object).second; }
std::optional<PoolView> view_pool() { return NativeInsider::view_pool(); }

checker::Program pool_program(const scenario::Scenario& scenario, Variant variant,
                              Outcomes outcomes) {
  const auto plan = std::make_shared<const scenario::Plan>(scenario);
  const auto main = [plan, variant, outcomes] {
    // It is never destroyed: the engine takes back all of an execution's memory.
    (new Performance<NativeStage>(*plan, variant))->play(outcomes);
    model::finish();
  };
  const Sight sight{NativeInsider::locate, NativeInsider::view_pool};
  return {main, [plan, variant, sight] { return make_narrator(plan, variant, sight); }};
}

}  // namespace poolproof::harness
