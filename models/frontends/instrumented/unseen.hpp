// Code that is linked in with the instrumented code, but whose accesses nothing reports.
#pragma once

#include <string>
#include <vector>

namespace poolproof::instrumented {

/// One sentence for each kind of such code that instrumented code refers to, with its cure. While
/// there is one, no search may pass. A function is left out if one of `trusted` is a part of its
/// name, or of its source file's.
std::string unseen_code(const std::vector<std::string>& trusted);

}  // namespace poolproof::instrumented
