// Where a program's words go: its files, its terminal and its line of progress.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "report/result.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace poolproof::report {

/// The files that a report goes to. An empty name means none, and "-" the standard output.
struct Outputs {
  std::string json;
  std::string junit;
  std::string markdown;
};

/// Refuses reports that would overwrite a scenario, one of the `inputs`, each other, or one of the
/// files that the run may have `saved`. Throws BadInput, as do the next two.
void require_harmless(const Outputs& outputs, const Paths& inputs, const Paths& saved = {});

/// The same, and then empties the reports, so that a bad path is refused at once and an earlier
/// report is never taken for this run's.
void prepare(const Outputs& outputs, const Paths& inputs = {}, const Paths& saved = {});

/// Writes the files, prints `preface` and the summary, and returns the exit status. The summary
/// moves to the error stream if one of the files is the standard output.
Status publish(const Report& report, const Outputs& outputs, std::string_view preface = "");

/// Flushes it, and says whether all that was ever printed there has been written.
bool standard_output_is_whole();

/// The width of a trace in a file, and on a standard output that is not a terminal.
inline constexpr std::size_t page_width = 110;
std::size_t terminal_width();

/// One line on the error stream, rewritten in place. Only a terminal shows it.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  /// Adds the time so far. Calls that come faster than people read are ignored.
  void show(std::string_view text);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool showing_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace poolproof::report
