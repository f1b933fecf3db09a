// Finding and loading scenario files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pool/scenario/validate.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace poolproof::scenario {

struct ScenarioFile {
  std::string name;  ///< The file's stem, or its path where another file has the same stem.
  std::filesystem::path path;
  std::string text;
  Scenario scenario;
  bool in_folder = false;  ///< It was found in a folder, not asked for by name.
};

struct Selection {
  std::vector<ScenarioFile> files;
  std::vector<std::string> errors;  ///< One "FILE:LINE: cause" for each that could not be loaded.
};

std::filesystem::path catalog_folder();

/// Whether it ends in .toml, in any letter case.
bool has_scenario_extension(const std::filesystem::path& path);

/// Throws BadInput.
ScenarioFile load(const std::filesystem::path& path, const Budget& budget = Budget());

/// Loads each argument: a file, the *.toml under a folder in the order of their paths, or a name in
/// the catalogue. No argument means the whole catalogue. A file named twice is loaded once.
Selection load_all(const std::vector<std::string>& arguments, const Budget& budget = Budget());

/// The files that load_all() would read, and the catalogue's, which some commands read besides.
std::vector<std::filesystem::path> input_files(const std::vector<std::string>& arguments);

/// All that the catalogue expects of the faithful variants, or nothing if there is no catalogue.
/// It excuses a violation in an invented scenario. In someone's file, only its own [expect] does.
Expectations known_violations();

struct Case {
  ScenarioFile file;
  Tuned variant;
};

/// What becomes of a variant that a file does not list, if the file was asked for by name.
enum class Unlisted : std::uint8_t { skipped, run };

/// Each file on each of the variants that it lists. Adds to the selection's errors.
std::vector<Case> cases_of(Selection& selection, const std::vector<Tuned>& variants,
                           Unlisted unlisted);

}  // namespace poolproof::scenario
