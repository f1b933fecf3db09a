// The memory orders that a program needs, in words.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include <poolproof/check/search.hpp>

#include "support/table.hpp"
#include "support/text.hpp"

namespace poolproof::check::detail {

/// "needed; relaxed violates data-race"
inline std::string finding_of(const OrderNeed& need) {
  std::vector<std::string> clauses;
  if (!need.enough.empty())
    clauses.push_back(fmt::format("{} is enough", fmt::join(need.enough, " or ")));
  if (need.enough.empty() && need.undecided.empty()) clauses.emplace_back("needed");
  for (const auto& [order, property] : need.failing)
    clauses.push_back(order + " violates " + property);
  for (const std::string& order : need.undecided) clauses.push_back(order + " is inconclusive");
  return fmt::format("{}", fmt::join(clauses, "; "));
}

inline std::vector<std::string> rows_of(const std::vector<OrderNeed>& needs) {
  std::vector<Row> rows;
  for (const OrderNeed& need : needs) {
    rows.push_back(
        {short_place(need.file, need.line), need.operation, need.order, finding_of(need)});
  }
  return split(text_table(rows), "\n");
}

inline std::string table_of(const std::vector<OrderNeed>& needs) {
  if (needs.empty()) return "No atomic operation of the program's has an order to weaken.\n";
  return fmt::format(
      "Each operation was weakened alone, so two that may each be weaker may not both be:\n  {}\n",
      fmt::join(rows_of(needs), "\n  "));
}

}  // namespace poolproof::check::detail
