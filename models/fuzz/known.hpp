// Which violations are no news.
#pragma once

#include <set>
#include <string>
#include <utility>

#include <poolproof/variant.hpp>

#include "scenario/scenario.hpp"

namespace poolproof::fuzz {

class KnownFindings {
 public:
  /// From the catalogue. Where there is none, nothing is known.
  KnownFindings();

  /// Whether the scenario itself expects it or, of a faithful variant, the catalogue does.
  [[nodiscard]] bool includes(const scenario::Scenario& scenario, const NamedVariant& variant,
                              const std::string& property) const;

 private:
  std::set<std::pair<std::string, std::string>> catalogue_;  ///< Variant and property.
};

}  // namespace poolproof::fuzz
