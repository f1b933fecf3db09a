// pool-prove's subcommands, apart from the reading of their arguments.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <poolproof/variant.hpp>

#include "conformance/conformance.hpp"
#include "report/output.hpp"

namespace poolproof::proofs {

/// What every subcommand takes.
struct Request {
  std::vector<std::string> variants;  ///< None means all.
  std::vector<std::string> without;
  std::optional<double> time_limit;
  report::Outputs outputs;
};

/// A named variant, less the repairs that the request switches off.
struct Subject {
  NamedVariant base;
  Variant variant;
  std::vector<std::string> without;

  [[nodiscard]] std::string label() const;
};

/// Throws BadInput for an unknown name, or a repair that none of the variants has.
std::vector<Subject> subjects_of(const Request& request);

struct ProveOptions {
  std::string solver = "z3";
  std::string emit;  ///< A folder, or nothing.
  bool paths = false;
};

struct ConformOptions {
  std::vector<std::string> scenarios;
  Effort effort;
  double least_share = 0;  ///< Of the steps, in percent.
  bool unexercised = false;
};

report::Status run_prove(const Request& request, const ProveOptions& options);
report::Status run_conform(const Request& request, const ConformOptions& options);
report::Status run_show(const Request& request);

}  // namespace poolproof::proofs
