#include "fuzz/shrink.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "fuzz/probe.hpp"
#include "pool/invent/invent.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/property.hpp"
#include "pool/scenario/validate.hpp"

namespace poolproof::fuzz {
namespace {

using scenario::Scenario;

constexpr std::uint64_t executions_per_cut = 5'000;
constexpr std::uint64_t samples_per_cut = 300;
constexpr std::uint64_t executions_to_settle = 200'000;

class Shrinker {
 public:
  Shrinker(Witness witness, const NamedVariant& variant, const Budget& budget,
           relacy::Engine engine)
      : best_(as_found(std::move(witness), variant)),
        variant_(variant),
        budget_(budget),
        engine_(engine) {}

  Witness run() {
    // Any cut would make an `assert` false, and for another reason.
    while (best_.trace.property != scenario::property::assertion && cut()) {
    }
    const auto search =
        look(best_.scenario, {short_search(best_.trace.preemptions, executions_to_settle)});
    if (const checker::Trace* trace = same_violation(search)) best_.trace = *trace;
    best_ = as_found(std::move(best_), variant_);
    for (auto& [name, expected] : best_.scenario.expect) {
      for (const checker::Trace& trace : search.violations) {
        if (trace.preemptions <= best_.trace.preemptions) expected.insert(trace.property);
      }
    }
    return std::move(best_);
  }

 private:
  bool cut() {
    for (Scenario& candidate : smaller_than(best_.scenario)) {
      if (budget_.spent()) return false;
      if (!tried_.insert(scenario::to_toml(candidate)).second) continue;
      const checker::SearchResult search = look(candidate, effort());
      if (const checker::Trace* trace = same_violation(search)) {
        best_ = {std::move(candidate), *trace};
        return true;
      }
    }
    return false;
  }

  /// What needs more preemptions than a short search reaches is sampled for.
  [[nodiscard]] Effort effort() const {
    const int preemptions = best_.trace.preemptions;
    const std::uint64_t samples = preemptions > 1 ? samples_per_cut : 0;
    return {short_search(std::max(preemptions, 1), executions_per_cut), samples, samples};
  }

  [[nodiscard]] checker::SearchResult look(const Scenario& scenario, const Effort& effort) const {
    try {
      return probe(scenario, variant_.variant, effort, budget_, engine_);
    } catch (const checker::BadProgram&) {
      return {};  // The cut has left a setup that cannot return.
    }
  }

  [[nodiscard]] const checker::Trace* same_violation(const checker::SearchResult& search) const {
    const auto found =
        std::ranges::find(search.violations, best_.trace.property, &checker::Trace::property);
    return found == search.violations.end() ? nullptr : &*found;
  }

  Witness best_;
  const NamedVariant& variant_;
  const Budget& budget_;
  const relacy::Engine engine_;
  std::set<std::string> tried_;
};

}  // namespace

std::pair<int, std::size_t> weight_of(const Witness& witness) {
  return {witness.trace.preemptions, scenario::steps_of(witness.scenario).size()};
}

Witness as_found(Witness witness, const NamedVariant& variant) {
  Scenario& scenario = witness.scenario;
  const std::string name(variant.name);
  scenario.description = witness.trace.message;
  scenario.variants = {name};
  scenario.bound = std::min(witness.trace.preemptions, scenario::limit::bound);
  scenario.expect.clear();
  // Nothing is expected of a hardened variant, nor of one with a repair switched off.
  if (!variant.hardened && variant.variant == scenario::variant_named(name).variant) {
    scenario.expect[name] = {witness.trace.property};
  }
  return witness;
}

Witness shrink(Witness witness, const NamedVariant& variant, const Budget& budget,
               relacy::Engine engine) {
  return Shrinker(std::move(witness), variant, budget, engine).run();
}

}  // namespace poolproof::fuzz
