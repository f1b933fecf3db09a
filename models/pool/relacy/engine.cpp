#include "pool/relacy/engine.hpp"

#include "stock/search.hpp"

namespace poolproof::relacy {

std::string Engine::name() const { return std::string(names.at(static_cast<std::size_t>(kind))); }

std::string Engine::plant_name() const {
  return std::string(plant_names.at(static_cast<std::size_t>(plant)));
}

checker::Program Engine::program(const scenario::Scenario& scenario, Variant variant,
                                 harness::Outcomes outcomes) const {
  return is_relacy() ? pool_program(scenario, variant, outcomes, plant)
                     : harness::pool_program(scenario, variant, outcomes);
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
