// The one screen claims no more than its reports show.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "report/overview.hpp"
#include "tests/support.hpp"

namespace poolproof::report {
namespace {

using testing::HasSubstr;
using testing::Not;

Result search_of(const char* variant, bool complete) {
  Result result{.variant = variant,
                .bound = 2,
                .complete = complete,
                .extra = {{"clients", std::uint64_t{2}}}};
  add_search_fields(result, "native", "rc11", 0);
  return result;
}

std::string screen_of(const Report& report) {
  return fmt::to_string(fmt::join(words_of(overview({&report, 1}, 100)), " "));
}

TEST(Overview, OneUnfinishedSearchLeavesAClaimOpen) {
  const std::string screen = screen_of(
      {.results = {search_of("jdk", true), search_of("tomcat", true), search_of("tomcat", false)}});
  EXPECT_THAT(screen, HasSubstr("No task is lost our search holds in 1 - open in 1/2 - -"));
  EXPECT_THAT(screen, HasSubstr("showed 0 of the"));
  EXPECT_THAT(screen, Not(HasSubstr("proof")));
  EXPECT_THAT(screen, Not(HasSubstr("Relacy")));
}

TEST(Overview, AnAlteredPoolOrASampleIsNoEvidence) {
  Result altered = search_of("jdk-hardened", true);
  altered.without = {"admit"};
  Result sample = search_of("jdk", false);
  sample.extra.erase("clients");
  EXPECT_THAT(screen_of({.results = {altered, sample}}), Not(HasSubstr("our search")));
}

TEST(Overview, ATheoremKeepsItsAssumption) {
  const Report report{
      .subject = "property",
      .results = {{.subject = "worker-count", .variant = "jdk", .verdict = Verdict::inconclusive},
                  {.subject = "worker-count",
                   .variant = "tomcat",
                   .verdict = Verdict::proved,
                   .note = "if never resized"}}};
  EXPECT_THAT(screen_of(report), HasSubstr("exact proof, any size open - proved (1) - -"));
  EXPECT_THAT(screen_of(report), HasSubstr("(1) if never resized."));
}

TEST(Overview, ListsTheDefectsThatARunShowedAndKeepsItsStatus) {
  const tests::Scratch scratch;
  const tests::Ran ran = scratch.run(
      "pool-check shutdown-backout --bound 1 --json a.json >log; pool-check summary a.json");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("FAILS in 1/1"));
  EXPECT_THAT(ran.out, HasSubstr("shutdown-backout  JDK  An accepted task"));
  EXPECT_THAT(ran.out, Not(HasSubstr("setter-race")));
  EXPECT_EQ(scratch
                .run("pool-check shutdown-backout --without admit --bound 1 --json "
                     "b.json\npool-check summary a.json b.json")
                .status,
            1);
}

}  // namespace
}  // namespace poolproof::report
