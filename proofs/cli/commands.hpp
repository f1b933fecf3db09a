// pool-prove's subcommands. Each adds its options to `command` and returns what it then does.
#pragma once

#include <string>
#include <vector>

#include "pool/scenario/validate.hpp"
#include "report/command_line.hpp"

namespace poolproof::proofs {

report::Action define_conform(CLI::App& command);
report::Action define_prove(CLI::App& command);
report::Action define_show(CLI::App& command);

/// What every subcommand takes.
struct Request : report::CommonOptions {
  std::vector<std::string> variants;  ///< None means all.
  std::vector<std::string> without;
};

void add_subject_options(CLI::App& command, Request& request);

/// A named variant, less those of its repairs that the request switches off.
struct Subject : scenario::Tuned {
  Variant base = variant;  ///< With all its repairs.

  [[nodiscard]] std::string label() const { return report::variant_label(name, without); }
};

/// Throws BadInput for an unknown name, or a repair that none of the variants has.
std::vector<Subject> subjects_of(const Request& request);

}  // namespace poolproof::proofs
