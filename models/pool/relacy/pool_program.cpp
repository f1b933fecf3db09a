#include "pool/relacy/pool_program.hpp"

#include <memory>

#include "pool/harness/narrator.hpp"
#include "pool/harness/performance.hpp"
#include "pool/relacy/stage.hpp"

namespace poolproof::relacy {

using Insider = harness::Insider<Stage>;

void PoolRuntime::note(const detail::Note& note, stock::Where where) {
  Insider::current()->on_note(note, where);
}

checker::Program pool_program(const scenario::Scenario& scenario, Variant variant,
                              harness::Outcomes outcomes, Plant plant) {
  const auto plan = std::make_shared<const scenario::Plan>(scenario);
  const auto main = [plan, variant, outcomes, plant] {
    harness::Performance<Stage> performance(*plan, variant);
    if (plant == Plant::cas_as_store) {
      stock::stop_comparing(Insider::Inspector::ctl(*Insider::pool()));
    }
    if (!performance.play(outcomes)) stock::finish();
  };
  const harness::Sight sight{Insider::locate, Insider::view_pool};
  return {main, [plan, variant, sight] { return harness::make_narrator(plan, variant, sight); }};
}

}  // namespace poolproof::relacy
