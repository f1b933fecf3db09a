// usage: shipped_pool VARIANT [SCENARIO...]
//
// Explores those of the scenarios, or of the catalogue, that list the variant. The environment sets
// the bound and the limits.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include <poolproof/check/search.hpp>

#include "pool/scenario/files.hpp"
#include "pool/shipped/shipped.hpp"

namespace poolproof::shipped {
namespace {

bool holds(const scenario::Case& it) {
  const scenario::Plan plan(it.file.scenario);
  const check::Options options{.trusted = {"libfmt"}};  // The judge uses it, and the pool does not.
  const std::string arguments = fmt::format("{} {}", it.variant.name, it.file.name);
  const check::Result result = check::run([&] { play(plan, it.variant.variant); },
                                          check::Mode::explore, options, {it.file.name, arguments});
  const std::size_t shown = result.passed() ? result.report.find('\n') + 1 : std::string::npos;
  fmt::print("{}: {}", arguments, result.report.substr(0, shown));
  std::fflush(stdout);
  return result.passed();
}

bool all_hold(const std::string& variant, const std::vector<std::string>& names) {
  scenario::Selection selection = scenario::load_all(names);
  const std::vector<scenario::Case> cases =
      cases_of(selection, scenario::tune({variant}), scenario::Unlisted::skipped);
  if (!selection.errors.empty()) throw BadInput(selection.errors.front());
  const auto passed = std::ranges::count_if(cases, holds);
  fmt::print("{}: {} of {} scenarios pass.\n", variant, passed, cases.size());
  return passed == std::ssize(cases);
}

}  // namespace
}  // namespace poolproof::shipped

int main(int count, char** words) try {
  if (count < 2) throw poolproof::BadInput("name a variant, and then any scenarios");
  return poolproof::shipped::all_hold(words[1], {words + 2, words + count}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "shipped_pool: %s\n", error.what());
  return 2;
}
