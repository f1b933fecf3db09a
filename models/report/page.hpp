// A trace as one web page that needs nothing else.
#pragma once

#include <string>
#include <string_view>

#include "report/trace_file.hpp"

namespace poolproof::report {

/// `outcome` is a sentence on whether the trace can still be run.
std::string to_html(const TraceFile& file, std::string_view outcome);

}  // namespace poolproof::report
