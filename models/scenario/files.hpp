// Finding and loading scenario files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "report/budget.hpp"
#include "scenario/scenario.hpp"
#include "scenario/text.hpp"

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

/// ../share/poolproof/catalog from the running program, both installed and in a build folder.
std::filesystem::path catalog_folder();

/// Whether it ends in .toml, in any letter case.
bool has_scenario_extension(const std::filesystem::path& path);

/// A file's bytes. Throws BadInput if it cannot be read or is larger than `most_bytes`, and for a
/// pipe that nobody writes to, or that has not ended when the budget is spent.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes,
                      const report::Budget& budget = report::Budget());

/// Throws BadInput.
ScenarioFile load(const std::filesystem::path& path,
                  const report::Budget& budget = report::Budget());

/// Loads each argument: a file, the *.toml under a folder in the order of their paths, or a name in
/// the catalogue. No argument means the whole catalogue. A file named twice is loaded once.
Selection load_all(const std::vector<std::string>& arguments,
                   const report::Budget& budget = report::Budget());

/// The files that load_all() would read, and the catalogue's, which some commands read besides.
std::vector<std::filesystem::path> input_files(const std::vector<std::string>& arguments);

}  // namespace poolproof::scenario
