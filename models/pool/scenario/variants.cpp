// Variants by name, and which of them can play a scenario.
#include <algorithm>

#include "pool/scenario/validate.hpp"
#include "support/text.hpp"

namespace poolproof::scenario {

std::optional<std::string_view> lacks(Variant variant, const Scenario& scenario) {
  if (variant.threads_first()) {
    if (scenario.pool.queue == 0) return "has no direct hand-off (`queue = 0`)";
  } else if (std::ranges::count(steps_of(scenario), Verb::renew_threads, &Step::verb) > 0) {
    return "has no thread renewal (`renew-threads`)";
  }
  return std::nullopt;
}

std::vector<NamedVariant> variants_of(const Scenario& scenario) {
  std::vector<NamedVariant> result;
  for (const NamedVariant& named : named_variants) {
    const bool listed =
        scenario.variants.empty() || std::ranges::count(scenario.variants, named.name) > 0;
    if (listed && !lacks(named.variant, scenario)) result.push_back(named);
  }
  return result;
}

const NamedVariant& variant_named(std::string_view name) {
  std::array<std::string_view, named_variants.size()> names;
  std::ranges::transform(named_variants, names.begin(), &NamedVariant::name);
  return named_variants.at(pick("variant", name, names));
}

Repair repair_named(std::string_view name) {
  return static_cast<Repair>(pick("repair", name, repair_names));
}

}  // namespace poolproof::scenario
