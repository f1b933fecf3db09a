// From the command line to the list of scenarios and variants to run.
#pragma once

#include <string>
#include <vector>

#include <poolproof/variant.hpp>

#include "pool/scenario/files.hpp"

namespace poolproof::cli {

/// A named variant, with some of its repairs switched off.
struct Tuned {
  std::string name;
  std::vector<std::string> without;
  Variant variant;
  bool hardened;
};

/// Throws BadInput for an unknown name, or a repair that the variant does not have.
Tuned tune(const std::string& name, const std::vector<std::string>& without);

/// The variants named or, with no name, all that have the repairs. Throws BadInput.
std::vector<Tuned> tune_all(const std::vector<std::string>& names,
                            const std::vector<std::string>& without);

struct Request {
  std::vector<std::string> files;  ///< FILE, FOLDER or NAME.
  std::vector<std::string> variants;
  std::vector<std::string> without;
};

struct Case {
  scenario::ScenarioFile file;
  Tuned variant;
};

struct Plan {
  std::vector<Case> cases;
  std::vector<std::string> errors;
};

/// A variant asked for by name runs on each file asked for by name, whatever the file's own list.
/// Among a folder's files it runs on those that list it. Throws BadInput.
Plan make_plan(const Request& request, const Budget& budget);

}  // namespace poolproof::cli
