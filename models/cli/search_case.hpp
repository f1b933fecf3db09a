// One exhaustive search, from a scenario and a variant to a judged result with its traces.
#pragma once

#include <filesystem>

#include <poolproof/checker/search.hpp>

#include "pool/relacy/engine.hpp"
#include "pool/scenario/files.hpp"
#include "report/trace_file.hpp"

namespace poolproof::cli {

using scenario::Case;

struct TraceOutput {
  std::filesystem::path folder;
  report::Steps steps = report::Steps::eventful;
};

/// Searches in this process. The report has one result, whose details are the counterexamples: the
/// unexpected ones, if there are any. A setup that cannot return gives an error as well.
report::Report search_case(const Case& item, relacy::Engine engine,
                           const checker::SearchOptions& options, const TraceOutput& output);

/// The result of a search that never gave one.
report::Result failed_case(const Case& item, relacy::Engine engine, std::optional<int> bound,
                           const std::string& note);

}  // namespace poolproof::cli
