// Where a program's words go: its files, its terminal and its line of progress.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "report/result.hpp"
#include "support/files.hpp"
#include "support/jobs.hpp"
#include "support/progress.hpp"

namespace poolproof::report {

/// The files that a report goes to. An empty name means none, and "-" the standard output.
struct Outputs {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;  ///< A folder, for a site.
};

/// Refuses reports that would overwrite a scenario, one of the `inputs`, each other, or one of the
/// files that the run may have `saved`. Throws BadInput, as do the next two.
void require_harmless(const Outputs& outputs, const Paths& inputs, const Paths& saved = {});

/// The same, and then empties the reports, so that a bad path is refused before the work and an
/// earlier report is never taken for this run's. Call it once all of `saved` is known.
void prepare(const Outputs& outputs, const Paths& inputs = {}, const Paths& saved = {});

/// Writes the files, prints `preface` and the summary, and returns the exit status. The summary
/// moves to the error stream if one of the files is the standard output.
Status publish(const Report& report, const Outputs& outputs, std::string_view preface = "");

/// The same with `text` in place of the summary.
Status publish_as(const Report& report, const Outputs& outputs, std::string_view text);

/// Flushes it, and says whether all that was ever printed there has been written.
bool standard_output_is_whole();

/// The width of a trace in a file, and on a standard output that is not a terminal.
inline constexpr std::size_t page_width = 110;
std::size_t terminal_width();

/// Jobs that each give a report of one result. Jobs has the meaning of the numbers.
struct Gathering {
  std::size_t count = 0;
  int at_once = 1;
  double grace_seconds = Jobs().grace_seconds;
  std::string_view unit;  ///< Of their work, for the line of progress.
  std::function<Report(std::size_t index, WorkCounter& work)> run;
  std::function<Result(std::size_t index, const std::string& how)> failed;
};

/// Runs them in child processes, and puts their results, in order, and errors into `report`.
void gather(const Gathering& work, const Budget& budget, Report& report);

}  // namespace poolproof::report
