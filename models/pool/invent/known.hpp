// Which violations are no news.
#pragma once

#include <set>
#include <string>
#include <utility>

#include <poolproof/variant.hpp>

#include "pool/scenario/scenario.hpp"

namespace poolproof::fuzz {

/// Whether the file's [expect] lists it. Nothing else excuses a violation in someone's file.
bool expects(const scenario::Scenario& scenario, const NamedVariant& variant,
             const std::string& property);

/// For scenarios that are invented, and so have no [expect].
class KnownFindings {
 public:
  /// From the catalogue. Where there is none, nothing is known.
  KnownFindings();

  /// Whether the variant is faithful, and some file in the catalogue expects this of it.
  [[nodiscard]] bool includes(const NamedVariant& variant, const std::string& property) const;

 private:
  std::set<std::pair<std::string, std::string>> catalogue_;  ///< Variant and property.
};

}  // namespace poolproof::fuzz
