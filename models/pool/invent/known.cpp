#include "pool/invent/known.hpp"

#include "pool/scenario/files.hpp"
#include "pool/scenario/property.hpp"

namespace poolproof::fuzz {

KnownFindings::KnownFindings() {
  if (!std::filesystem::is_directory(scenario::catalog_folder())) return;
  for (const scenario::ScenarioFile& file : scenario::load_all({}).files) {
    for (const auto& [variant, properties] : file.scenario.expect) {
      for (const std::string& property : properties) {
        // One file's false `assert` says nothing of another's.
        if (property != scenario::property::assertion) catalogue_.emplace(variant, property);
      }
    }
  }
}

bool KnownFindings::includes(const NamedVariant& variant, const std::string& property) const {
  return !variant.hardened && catalogue_.contains({std::string(variant.name), property});
}

bool expects(const scenario::Scenario& scenario, const NamedVariant& variant,
             const std::string& property) {
  const auto own = scenario.expect.find(std::string(variant.name));
  return own != scenario.expect.end() && own->second.contains(property);
}

}  // namespace poolproof::fuzz
