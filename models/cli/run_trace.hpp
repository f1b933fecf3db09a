// A program's counterexample on disk: the trace, its page, and the program that repeats it.
#pragma once

#include <filesystem>
#include <string>

#include "report/trace_file.hpp"
#include "support/files.hpp"

namespace poolproof::cli {

/// All that save_program_trace() might write.
Paths possible_program_traces(const std::filesystem::path& folder, std::string_view name);

/// Returns the trace's path. Throws BadInput.
std::filesystem::path save_program_trace(report::TraceFile file,
                                         const std::filesystem::path& program,
                                         const std::filesystem::path& folder);

/// Where the files are, and the commands that replay them.
std::string directions_to(const report::TraceFile& file, const std::filesystem::path& trace);

/// Has the program that lies beside the trace follow its choices. Throws std::runtime_error, with
/// the obstacle, if that leads to no violation.
checker::Trace replay_program(const report::TraceFile& file, const std::filesystem::path& trace);

}  // namespace poolproof::cli
