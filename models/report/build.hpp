// Which build of the project this is.
#pragma once

#include <map>
#include <string>

namespace poolproof::report {

struct Build {
  std::string version;
  std::string commit;   ///< With "-dirty" after local changes, or "unknown" outside a checkout.
  std::string sources;  ///< A digest of the pool's and the checker's code.
  std::map<std::string, std::string> tools;  ///< Versions, by name.

  bool operator==(const Build&) const = default;
};

Build this_build();

/// Where it was compiled. A compiler cache may have made its files' paths relative to the second.
const char* source_folder();
const char* build_folder();

}  // namespace poolproof::report
