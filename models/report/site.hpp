// Reports as a static site, which works offline: from the claims down to each counterexample.
#pragma once

#include <filesystem>
#include <span>

#include "report/result.hpp"

namespace poolproof::report {

/// Where the site starts.
std::filesystem::path site_index(const std::filesystem::path& folder);

/// Writes that page, and one in FOLDER/counterexamples for each trace of the reports that can be
/// read. It removes no file. Throws BadInput if one cannot be written.
void write_site(std::span<const Report> reports, const std::filesystem::path& folder);

}  // namespace poolproof::report
