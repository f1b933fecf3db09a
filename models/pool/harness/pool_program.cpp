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
  static constexpr auto anchor = checker::detail::anchor;
  static constexpr auto known_thread = checker::detail::known_number;
  static constexpr auto own_notes = checker::detail::own_notes;
  static constexpr auto finish = model::finish;
  static constexpr auto observe = model::observe;
  static constexpr auto record_outcome = model::record_outcome;
  static constexpr auto remark = model::remark;
  static constexpr auto violate = model::violate;
  static constexpr auto watch = model::watch;
  static void pause() { model::pause(); }

  static void for_all_notes(auto visit) {
    for (int thread = 0; thread < model::thread_count(); ++thread) {
      visit(checker::detail::notes_of(thread));
    }
  }
};

using NativeInsider = Insider<NativeStage>;

void PoolRuntime::note(const detail::Note& note, std::source_location where) {
  NativeInsider::current()->on_note(note, where);
}

bool PoolRuntime::keeps_statistics() {
  return !checker::detail::drops_statistics() ||
         NativeInsider::current()->plan().uses(scenario::Verb::assert_stat);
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
  // Without names the search cannot tell that a destructor has joined the threads that used the
  // pool.
  return {.main = main,
          .narrator = [plan, variant, sight] { return make_narrator(plan, variant, sight); },
          .nameless = !plan->uses(scenario::Verb::destroy),
          .movable = true};
}

}  // namespace poolproof::harness
