#include "cli/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pool/scenario/validate.hpp"

namespace poolproof::cli {

Tuned tune(const std::string& name, const std::vector<std::string>& without) {
  const NamedVariant& named = scenario::variant_named(name);
  Tuned tuned{std::string(named.name), {}, named.variant, named.hardened};
  std::set<Repair> repairs;
  for (const std::string& word : without) repairs.insert(scenario::repair_named(word));
  for (const Repair repair : repairs) {
    const std::string_view word = repair_names.at(static_cast<std::size_t>(repair));
    if (!named.variant.has(repair)) {
      throw BadInput(
          fmt::format("the variant `{}` has no repair `{}` to switch off", named.name, word));
    }
    tuned.variant = tuned.variant.without(repair);
    tuned.without.emplace_back(word);
  }
  return tuned;
}

std::vector<Tuned> tune_all(const std::vector<std::string>& names,
                            const std::vector<std::string>& without) {
  std::set<std::string_view> asked;
  for (const std::string& name : names) asked.insert(scenario::variant_named(name).name);
  std::vector<Tuned> variants;
  for (const NamedVariant& named : named_variants) {
    const bool has_repairs = std::ranges::all_of(without, [&](const std::string& word) {
      return named.variant.has(scenario::repair_named(word));
    });
    if (asked.empty() ? has_repairs : asked.contains(named.name)) {
      variants.push_back(tune(std::string(named.name), without));
    }
  }
  return variants;
}

Plan make_plan(const Request& request, const Budget& budget) {
  const std::vector<Tuned> variants = tune_all(request.variants, request.without);
  scenario::Selection selection = scenario::load_all(request.files, budget);
  Plan plan{.errors = std::move(selection.errors)};
  for (const scenario::ScenarioFile& file : selection.files) {
    const std::vector<NamedVariant> listed = scenario::variants_of(file.scenario);
    const bool insisted = !file.in_folder && !request.variants.empty();
    for (const Tuned& tuned : variants) {
      if (!insisted && std::ranges::count(listed, tuned.name, &NamedVariant::name) == 0) continue;
      if (const auto lack = scenario::lacks(tuned.variant, file.scenario)) {
        plan.errors.push_back(
            fmt::format("{}: the variant `{}` {}", file.path.string(), tuned.name, *lack));
      } else {
        plan.cases.push_back({file, tuned});
      }
    }
  }
  if (plan.cases.empty() && plan.errors.empty()) {
    plan.errors.emplace_back("none of these scenarios lists a variant that was asked for");
  }
  return plan;
}

}  // namespace poolproof::cli
