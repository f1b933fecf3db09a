// A report in each of its forms. docs/commands.md describes them.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/result.hpp"
#include "support/table.hpp"

namespace poolproof::report {

inline constexpr std::size_t largest_report_bytes = std::size_t{1} << 30U;

/// "All as expected", "UNDECIDED".
std::string_view conclusion_of(Status status);

// The parts of a summary, in any form.

/// Subject against variant, under a row of headings.
std::vector<Row> grid_of(const Report& report);

struct Section {
  std::string_view title;
  std::vector<Row> rows;
};

/// Notes, confirmed findings, and what is undecided, unexpected or bad input, if there is any.
std::vector<Section> sections_of(const Report& report);

/// "All as expected: 3 holds; 1,200 executions."
std::string totals_of(const Report& report);

// The forms.

/// A table of subject against variant, then a line for each finding, surprise and limit.
std::string to_text(const Report& report);

/// The same for a CI job's page, with the details of each unexpected result.
std::string to_markdown(const Report& report);

/// An unexpected result is a failure, with its details. An undecided one and bad input are errors.
std::string to_junit(const Report& report);

std::string to_json(const Report& report);

/// A static site, which works offline: from the claims down to each counterexample. It writes the
/// index, and a page in FOLDER/counterexamples for each trace of the reports that can be read. It
/// removes no file. Throws BadInput if one cannot be written.
void write_site(std::span<const Report> reports, const std::filesystem::path& folder);
std::filesystem::path site_index(const std::filesystem::path& folder);

/// Reads what to_json() wrote. Throws BadInput.
Report parse_report(std::string_view text);

/// One line on a result: "violated: no-stranding (bound 2); the note".
std::string describe(const Result& result);

}  // namespace poolproof::report
