// Variants by name, and which of them can play a scenario.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"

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

std::set<std::string> expected_of(const NamedVariant& variant, const Expectations& expectations) {
  const auto found = expectations.find(std::string(variant.name));
  return found != expectations.end() ? found->second : std::set<std::string>();
}

const NamedVariant& variant_named(std::string_view name) {
  std::array<std::string_view, named_variants.size()> names;
  std::ranges::transform(named_variants, names.begin(), &NamedVariant::name);
  return named_variants.at(pick("variant", name, names));
}

Repair repair_named(std::string_view name) {
  return static_cast<Repair>(pick("repair", name, repair_names));
}

std::vector<Tuned> tune(const std::vector<std::string>& names,
                        const std::vector<std::string>& without) {
  std::set<std::string_view> asked;
  for (const std::string& name : names) asked.insert(variant_named(name).name);
  std::set<Repair> repairs;
  for (const std::string& word : without) repairs.insert(repair_named(word));
  std::vector<Tuned> variants;
  for (const NamedVariant& named : named_variants) {
    const bool has_all =
        std::ranges::all_of(repairs, [&](Repair r) { return named.variant.has(r); });
    if (asked.empty() ? !has_all : !asked.contains(named.name)) continue;
    Tuned& tuned = variants.emplace_back(Tuned{named});
    for (const Repair repair : repairs) {
      const std::string_view word = word_for(repair, repair_names);
      if (!named.variant.has(repair)) {
        throw BadInput(
            fmt::format("the variant `{}` has no repair `{}` to switch off", named.name, word));
      }
      tuned.variant = tuned.variant.without(repair);
      tuned.without.emplace_back(word);
    }
  }
  return variants;
}

}  // namespace poolproof::scenario
