// The known defects of the JDK's and Tomcat's pools. A test keeps docs/findings.md in step with it.
#pragma once

#include <span>
#include <string_view>

namespace poolproof::findings {

/// Its words are those of docs/findings.md, where backquotes mark code.
struct Finding {
  std::string_view id;
  std::string_view pool;  ///< "JDK", "Tomcat", "both" or "Tomcat, fixed".
  std::string_view effect;
  std::string_view condition;
  std::string_view workaround;
};

/// What costs a user most comes first.
std::span<const Finding> all();

/// Null for an id that is not in the table, as a report of another build may have.
const Finding* find(std::string_view id);

}  // namespace poolproof::findings
