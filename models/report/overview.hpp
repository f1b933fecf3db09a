// One screen on several reports: the central claims with their evidence, and the known defects.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "report/result.hpp"

namespace poolproof::report {

/// It says only what these reports show, and takes nothing from the catalogue's expectations.
std::string overview(std::span<const Report> reports, std::size_t width);

}  // namespace poolproof::report
