// The table of known defects, and what a counterexample says of it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pool/findings/table.hpp"
#include "tests/support.hpp"

namespace poolproof::findings {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string on_one_line(std::string_view text) {
  return fmt::to_string(fmt::join(words_of(text), " "));
}

TEST(Findings, TheTableIsThatOfTheManual) {
  const std::string page = read_file(POOLPROOF_SOURCE "/docs/findings.md", 1U << 20U);
  std::size_t row = 0;
  for (const Finding& finding : all()) {
    row = page.find(
        fmt::format("\n| [`{0}`](#{0}) | {1} | {2} |", finding.id, finding.pool, finding.effect),
        row);
    ASSERT_NE(row, std::string::npos) << finding.id << " differs, or is out of order";
    const std::size_t start = page.find(fmt::format("\n## {}\n", finding.id));
    ASSERT_NE(start, std::string::npos) << finding.id;
    const std::string section =
        on_one_line(page.substr(start, page.find("\n## ", start + 1) - start));
    EXPECT_THAT(section, HasSubstr(fmt::format("**Configuration:** {}", finding.condition)));
    EXPECT_THAT(section, HasSubstr(fmt::format("**Workaround:** {}", finding.workaround)));
  }
  std::size_t workarounds = 0;
  for (const std::string& word : words_of(page)) workarounds += word == "**Workaround:**" ? 1 : 0;
  EXPECT_EQ(workarounds, all().size());
}

TEST(Findings, ACounterexampleNamesItsFindingAndItsWorkaround) {
  const tests::Scratch scratch;
  for (const char* command : {"pool-check bug-65454 --variant tomcat --bound 1 --out .",
                              "pool-check replay bug-65454.tomcat.no-stranding.trace.json"}) {
    const std::string text = on_one_line(scratch.run(command).out);
    EXPECT_THAT(text, HasSubstr("Finding: stranded-after-fix. ")) << command;
    EXPECT_THAT(text, HasSubstr(std::string(find("stranded-after-fix")->workaround)));
  }
}

TEST(Findings, ACounterexampleOfAnotherKindSaysSo) {
  const tests::Scratch scratch;
  scratch.write("bug-65454.toml", "setup = ['assert queued 1']\n[pool]\ncore = 1\nmax = 2\n");
  const std::string text = scratch.run("pool-check bug-65454.toml --variant tomcat").out;
  EXPECT_THAT(text, HasSubstr("It matches no known finding."));
  EXPECT_THAT(text, Not(HasSubstr("Workaround")));
}

}  // namespace
}  // namespace poolproof::findings
