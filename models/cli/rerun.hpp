// Whether this build still does what a stored trace shows.
#pragma once

#include <string>

#include "report/trace_file.hpp"

namespace poolproof::cli {

struct Rerun {
  bool repeats = false;
  std::string outcome;  ///< In sentences.
};

/// Follows the trace's choices, in a child process. Those of another build may no longer fit the
/// code, so it then searches for a schedule with the trace's eventful steps.
Rerun rerun(const report::TraceFile& file);

}  // namespace poolproof::cli
