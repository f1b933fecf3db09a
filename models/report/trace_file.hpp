// A counterexample as a file that stands alone, and as people read it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/trace.hpp>

#include "counterexample/counterexample.hpp"
#include "pool/findings/table.hpp"
#include "report/result.hpp"

namespace poolproof::report {

inline constexpr std::size_t largest_trace_bytes = std::size_t{64} << 20U;

/// How `pool-check run` started a program.
struct Invocation {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;

  bool operator==(const Invocation&) const = default;
};

struct TraceFile {
  std::string name;      ///< The scenario's.
  std::string scenario;  ///< Its text.
  std::string variant;
  std::vector<std::string> without;  ///< Repairs switched off.
  checker::Trace trace;
  std::map<std::string, std::string> sources;  ///< Lines of code, by place_of().
  Build build = this_build();
  std::optional<Invocation> program;  ///< If set, `scenario` only lists its sources and flags.
  std::string engine = "native";      ///< Whose choices these are.
  std::string planted = "none";       ///< The fault that the engine gave the pool.

  bool operator==(const TraceFile&) const = default;
};

std::string to_json(const TraceFile& file);

/// One web page that needs nothing else. `outcome` says whether the trace can still be run, and
/// `up` is the address of a page to go back to.
std::string to_html(const TraceFile& file, std::string_view outcome, std::string_view up = "");

/// Throws BadInput.
TraceFile parse_trace(std::string_view text);

/// Adds the source lines, makes each step's file relative to the project's folder, writes
/// FOLDER/NAME.VARIANT.PROPERTY.trace.json and returns that path. Throws BadInput if it
/// cannot be written.
std::filesystem::path save_trace(TraceFile file, const std::filesystem::path& folder);

/// Where save_trace() writes.
std::filesystem::path trace_path(const std::filesystem::path& folder, std::string_view name,
                                 std::string_view variant, const std::vector<std::string>& without,
                                 std::string_view property);

/// Every property that a trace can be of: the scenarios', and the checker's own.
std::vector<std::string_view> trace_properties();

/// The known defect that it shows, or null. A program of the user's and a planted fault show none.
const findings::Finding* finding_of(const TraceFile& file);

/// Lines that name that defect and its workaround, or say that there is none. For a program of the
/// user's, nothing.
std::string attribution(const TraceFile& file, std::size_t width);

/// The counterexample, between a heading that names the scenario and the variant, and those lines.
std::string counterexample(const TraceFile& file, Steps steps, std::size_t width);

}  // namespace poolproof::report
