// One screen on several reports: the central claims with their evidence, and the known defects.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/result.hpp"
#include "support/table.hpp"

namespace poolproof::report {

struct ClaimTable {
  /// The variants, and then for each claim a row of its words and one for each kind of evidence.
  std::vector<Row> rows;
  std::vector<std::string_view> properties;  ///< What each row is about.
  std::string legend;
};

ClaimTable claim_table(std::span<const Report> reports);

/// It says only what these reports show, and takes nothing from the catalogue's expectations.
std::string overview(std::span<const Report> reports, std::size_t width);

}  // namespace poolproof::report
