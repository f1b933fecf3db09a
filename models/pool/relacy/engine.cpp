#include "pool/relacy/engine.hpp"

#include <memory>

#include "pool/harness/narrator.hpp"
#include "pool/harness/performance.hpp"
#include "pool/relacy/stage.hpp"
#include "stock/search.hpp"

namespace poolproof::relacy {
namespace {

using Insider = harness::Insider<Stage>;

/// As harness::pool_program, but for the functions of stock/search.hpp.
checker::Program stock_program(const scenario::Scenario& scenario, Variant variant,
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

}  // namespace

void PoolRuntime::note(const detail::Note& note, stock::Where where) {
  Insider::current()->on_note(note, where);
}

std::string Engine::caveat() const {
  if (!is_relacy()) return "";
  return ", by " + name() + (plant == Plant::none ? "" : ", with " + plant_name() + " planted");
}

checker::Program Engine::program(const scenario::Scenario& scenario, Variant variant,
                                 harness::Outcomes outcomes) const {
  if (is_relacy()) return stock_program(scenario, variant, outcomes, plant);
  checker::Program program = harness::pool_program(scenario, variant, outcomes);
  program.memory_model = model;
  return program;
}

checker::SearchResult Engine::explore(const checker::Program& program,
                                      const checker::SearchOptions& options) const {
  return is_relacy() ? stock::explore(program, options) : checker::explore(program, options);
}

checker::SearchResult Engine::sample(const checker::Program& program,
                                     const checker::SampleOptions& options) const {
  return is_relacy() ? stock::sample(program, options) : checker::sample(program, options);
}

checker::Trace Engine::replay(const checker::Program& program, const checker::Trace& trace) const {
  return is_relacy() ? stock::replay(program, trace.choices, trace.property)
                     : checker::replay(program, trace.choices, trace.property);
}

}  // namespace poolproof::relacy
