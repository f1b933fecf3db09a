// Scenarios that put a small pool through each occasion, so that a search can test the rules.
#pragma once

#include <string>
#include <vector>

#include <poolproof/variant.hpp>

#include "pool/advise/pool.hpp"

namespace poolproof::advise {

struct Trial {
  std::string name;  ///< Fit for a file.
  scenario::Scenario scenario;
};

/// A pool small enough to search, to which the rules give the same answers.
Settings scaled_down(Settings settings);

/// They do not depend on the rules: a trial is played whether or not its finding is ruled out.
std::vector<Trial> trials_of(const Settings& small);

const NamedVariant& variant_of(Kind kind);

}  // namespace poolproof::advise
