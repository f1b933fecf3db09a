// What a run of many scenarios has found, and how that is saved and reported.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/shrink.hpp"
#include "pool/scenario/validate.hpp"
#include "report/result.hpp"

namespace poolproof::fuzz {

/// A violation of one property.
struct Finding {
  Witness witness;
  bool known = false;
  std::uint64_t trial = 0;  ///< Which one first found it, from 1.
  double cpu_seconds = 0;   ///< Spent on all trials up to that one.
  bool shrunk = false;      ///< To the end, and not only until the time ran out.
  bool settled = false;     ///< Saved, and not to be shrunk again.
  std::string scenario_path;
  std::string trace_path;

  [[nodiscard]] const std::string& property() const { return witness.trace.property; }
};

/// All the trials of one subject on one variant.
struct Tally {
  std::string subject;
  scenario::Tuned variant;
  relacy::Engine engine;
  std::uint64_t trials = 0;
  std::uint64_t covered = 0;  ///< Trials whose search was complete.
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
  double seconds = 0;
  std::vector<Finding> findings;
  std::string trouble;  ///< The first crash or unforeseen limit, and where its scenario is saved.

  [[nodiscard]] bool has_found(std::string_view property) const;

  /// Whether it is the first of its property, or a simpler start for shrinking a known finding.
  [[nodiscard]] bool wants(const Witness& witness) const;
};

/// As a trace file, by which a child process hands it back.
std::string packed(const Witness& witness);
Witness unpacked(const std::string& text);

/// FOLDER/SUBJECT-VARIANT-LABEL.toml
std::filesystem::path scenario_path(const Tally& tally, std::string_view label,
                                    const std::filesystem::path& folder);

/// Writes the finding's scenario and its trace. Throws BadInput.
void save(Finding& finding, const Tally& tally, const std::filesystem::path& folder);

/// Adds one result for each finding. `clean` is what the tally would give with no finding and no
/// trouble; it is added too if there is no finding, or if it is inconclusive.
void add_results(const Tally& tally, report::Result clean, report::Report& report);

/// The scenarios and counterexamples of the first few results that were not expected.
std::string surprises(const report::Report& report);

}  // namespace poolproof::fuzz
