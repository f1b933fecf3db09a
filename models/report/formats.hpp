// A report in each of its forms. docs/commands.md describes them.
#pragma once

#include <string>
#include <string_view>

#include "report/result.hpp"

namespace poolproof::report {

inline constexpr std::size_t largest_report_bytes = std::size_t{1} << 30U;

/// "All as expected", "UNDECIDED".
std::string_view conclusion_of(Status status);

/// A table of subject against variant, then a line for each finding, surprise and limit.
std::string to_text(const Report& report);

/// The same for a CI job's page, with the details of each unexpected result.
std::string to_markdown(const Report& report);

/// An unexpected result is a failure, with its details. An undecided one and bad input are errors.
std::string to_junit(const Report& report);

std::string to_json(const Report& report);

/// Reads what to_json() wrote. Throws BadInput.
Report parse_report(std::string_view text);

/// One line on a result: "violated: no-stranding (bound 2); the note".
std::string describe(const Result& result);

}  // namespace poolproof::report
