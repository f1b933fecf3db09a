// The advice on one pool, for people.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "pool/advise/pool.hpp"

namespace poolproof::advise {

/// What the searches of the scaled pool gave.
struct Evidence {
  std::string folder;                            ///< Of their scenarios. Empty if none was run.
  std::map<std::string, std::string> scenarios;  ///< The file in it that shows each finding.
};

/// "core 1, max 2, unbounded queue"
std::string describe(const Settings& settings);

/// The pool's own traps, and those of its settings.
std::vector<std::string> traps_of(const Pool& pool);

/// One entry of the list that ends the advice.
std::string in_short(const Pool& pool, std::size_t width);

std::string to_text(const Pool& pool, const Evidence& evidence, std::size_t width);

}  // namespace poolproof::advise
