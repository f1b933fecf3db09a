#include "pool/relacy/engine.hpp"

#include <array>

#include "stock/search.hpp"
#include "support/text.hpp"

namespace poolproof::relacy {
namespace {

constexpr std::array<std::string_view, 2> names{"native", "relacy"};
constexpr std::array<std::string_view, 2> model_names{"rc11", "sc"};
constexpr std::array<std::string_view, 2> plant_names{"none", "cas-as-store"};

}  // namespace

Engine::Kind Engine::kind_named(std::string_view word) {
  return static_cast<Kind>(pick("engine", word, names));
}

checker::MemoryModel Engine::model_named(std::string_view word) {
  return static_cast<checker::MemoryModel>(pick("memory model", word, model_names));
}

std::string_view Engine::model_name() const {
  return model_names.at(static_cast<std::size_t>(is_relacy() ? checker::MemoryModel::sc : model));
}

Plant Engine::plant_named(std::string_view word) {
  return static_cast<Plant>(pick("fault", word, plant_names));
}

std::string Engine::name() const { return std::string(names.at(static_cast<std::size_t>(kind))); }

std::string Engine::plant_name() const {
  return std::string(plant_names.at(static_cast<std::size_t>(plant)));
}

std::string Engine::caveat() const {
  if (!is_relacy()) return "";
  return ", by " + name() + (plant == Plant::none ? "" : ", with " + plant_name() + " planted");
}

checker::Program Engine::program(const scenario::Scenario& scenario, Variant variant,
                                 harness::Outcomes outcomes) const {
  if (is_relacy()) return pool_program(scenario, variant, outcomes, plant);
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
