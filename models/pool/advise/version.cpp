#include "pool/advise/version.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "pool/advise/values.hpp"
#include "support/text.hpp"

namespace poolproof::advise {
namespace {

/// For each Feature, the first release of each branch that has it. So has every later branch.
constexpr std::array first_releases{"8.5.70, 9.0.52, 10.0.10, 10.1.0-M4",
                                    "8.5.90, 9.0.76, 10.1.10, 11.0.0-M7",
                                    "9.0.88, 10.1.20, 11.0.0-M19", "9.0.90, 10.1.25, 11.0.0-M21"};

}  // namespace

TomcatVersion::TomcatVersion(std::string_view text) {
  std::string parts = lower_case(text);
  std::ranges::replace(parts, '.', ',');
  std::ranges::replace(parts, '-', ',');
  const std::vector<std::string> words = list_of(parts);
  if (words.size() < 3) throw BadInput(quote(text) + " is not a version such as 9.0.52");
  const bool is_milestone = words.size() > 3 && words[3].starts_with('m');
  branch_ = {java_int(words[0]), java_int(words[1])};
  release_ = {java_int(words[2]), is_milestone ? java_int(words[3].substr(1)) : last};
}

bool TomcatVersion::has(Feature feature) const {
  const auto releases = list_of(first_releases.at(static_cast<std::size_t>(feature)));
  for (const std::string& text : releases) {
    const TomcatVersion first(text);
    if (branch_ == first.branch_) return release_ >= first.release_;
  }
  return branch_ > TomcatVersion(releases.back()).branch_;
}

}  // namespace poolproof::advise
