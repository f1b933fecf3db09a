// Judging a search, and each form of the report.
#include <gmock/gmock.h>

#include "report/expectation.hpp"
#include "report/formats.hpp"
#include "report/shards.hpp"
#include "support/table.hpp"
#include "tests/support.hpp"

namespace poolproof::report {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

checker::SearchResult finished(std::vector<checker::Trace> violations) {
  return {.complete = true, .violations = std::move(violations)};
}

checker::SearchResult cut_short(std::vector<checker::Trace> violations,
                                std::optional<int> covered) {
  return {.limit = "the time limit", .covered_bound = covered, .violations = std::move(violations)};
}

checker::Trace at(int preemptions, std::string property) {
  return {.property = std::move(property), .preemptions = preemptions};
}

const Expectation nothing{.bound = 2};
const Expectation stranding{.violated = {"no-stranding"}, .bound = 2};

TEST(Expectation, TheExactSetIsExpected) {
  EXPECT_EQ(judge(finished({}), 2, nothing).verdict, Verdict::holds);
  EXPECT_EQ(judge(finished({}), 2, nothing).status, Status::expected);
  const Result found = judge(finished({at(1, "no-stranding")}), 2, stranding);
  EXPECT_EQ(found.verdict, Verdict::violated);
  EXPECT_EQ(found.status, Status::expected);
  EXPECT_EQ(judge(finished({at(1, "no-stranding"), at(2, "deadlock")}), 2, stranding).status,
            Status::unexpected);
}

TEST(Expectation, AMissingViolationIsExcusedOnlyBelowTheFilesBound) {
  EXPECT_EQ(judge(finished({}), 2, stranding).status, Status::unexpected);
  EXPECT_EQ(judge(finished({}), std::nullopt, stranding).status, Status::unexpected);
  EXPECT_EQ(judge(finished({}), 1, stranding).status, Status::expected);
  EXPECT_THAT(judge(finished({}), 1, stranding).note, HasSubstr("no-stranding"));
  EXPECT_EQ(judge(finished({}), 9, {.violated = {"deadlock"}}).status, Status::expected);
}

TEST(Expectation, AnExtraViolationIsExcusedOnlyInAFaithfulVariantAboveTheFilesBound) {
  EXPECT_EQ(judge(finished({at(3, "deadlock")}), 3, nothing).status, Status::expected);
  EXPECT_THAT(judge(finished({at(3, "deadlock")}), 3, nothing).note, HasSubstr("only above"));
  EXPECT_EQ(judge(finished({at(2, "deadlock")}), 3, nothing).status, Status::unexpected);
  EXPECT_EQ(judge(finished({at(3, "deadlock")}), 3, {.bound = 2, .hardened = true}).status,
            Status::unexpected);
}

TEST(Expectation, AnIncompleteSearchNeverPasses) {
  EXPECT_EQ(judge(cut_short({}, 1), 2, nothing).verdict, Verdict::inconclusive);
  EXPECT_EQ(judge(cut_short({}, 2), 3, nothing).status, Status::undecided);
  EXPECT_EQ(judge(cut_short({at(1, "no-stranding")}, 1), 2, stranding).status, Status::undecided);
  EXPECT_EQ(judge(cut_short({}, 1), 2, stranding).status, Status::undecided);
  EXPECT_EQ(judge(cut_short({}, 2), 3, stranding).status, Status::unexpected);
  EXPECT_EQ(judge(cut_short({at(0, "deadlock")}, {}), 2, nothing).status, Status::unexpected);
}

Report mixed_report() {
  return {.program = "pool-check",
          .results = {{.subject = "線程",
                       .variant = "jdk-hardened",
                       .verdict = Verdict::holds,
                       .status = Status::expected,
                       .bound = 2,
                       .complete = true,
                       .coverage = "bound 2"},
                      {.subject = "線程",
                       .variant = "jdk",
                       .verdict = Verdict::violated,
                       .status = Status::expected,
                       .violated = {"termination"},
                       .executions = 1415},
                      {.subject = "<a>|*b*",
                       .variant = "jdk",
                       .verdict = Verdict::violated,
                       .status = Status::unexpected,
                       .violated = {"deadlock"},
                       .details = "the \x1b trace\n\n</pre> & more\n"},
                      {.subject = "slow", .variant = "jdk", .note = "stopped by the time limit"}}};
}

TEST(Report, TheWorstStatusDecides) {
  Report report = mixed_report();
  EXPECT_EQ(status_of(report), Status::unexpected);
  report.results[2].status = Status::expected;
  EXPECT_EQ(status_of(report), Status::undecided);
  report.results[3].status = Status::expected;
  EXPECT_EQ(status_of(report), Status::undecided) << "an inconclusive verdict is never a pass";
  report.results.pop_back();
  EXPECT_EQ(status_of(report), Status::expected);
  report.errors.emplace_back("f.toml:1: bad");
  EXPECT_EQ(status_of(report), Status::bad_input);
}

TEST(Report, TheSummaryIsATableInWhichAnExpectedViolationIsAFinding) {
  EXPECT_EQ(to_text(mixed_report()), R"(scenario  jdk           jdk-hardened  scope
線程      finding       holds         bound 2
<a>|*b*   UNEXPECTED    -
slow      inconclusive  -

Confirmed findings:
  線程  jdk  termination

Undecided, so not passed:
  slow  jdk  stopped by the time limit

Unexpected:
  <a>|*b*  jdk  deadlock

NOT AS EXPECTED: 1 UNEXPECTED, 1 confirmed finding, 1 holds, 1 inconclusive; 1,415 executions.
)");
}

TEST(Report, MarkdownKeepsNamesAndTracesAsText) {
  const std::string markdown = to_markdown(mixed_report());
  EXPECT_THAT(markdown, HasSubstr(R"(| \<a\>\|\*b\* | UNEXPECTED | - |)"));
  EXPECT_THAT(markdown, HasSubstr("&#60;/pre&#62; &#38; more\n</pre>"));
  EXPECT_THAT(markdown, Not(HasSubstr("<a>")));
}

TEST(Report, JunitIsWellFormedAndAFailureCarriesItsTrace) {
  const tests::Scratch scratch;
  scratch.write("r.xml", to_junit(mixed_report()));
  const auto query = [&](const std::string& path) {
    return scratch.run("xmllint --xpath '" + path + "' r.xml").out;
  };
  EXPECT_EQ(query("concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors)"),
            "411\n");
  EXPECT_EQ(query("string(//failure)"), "the \uFFFD trace\n\n</pre> & more\n\n");
  EXPECT_EQ(query("string(//error/../@classname)"), "slow\n");
}

TEST(Report, JsonReadsBackWithAProgramsOwnFields) {
  Report report = mixed_report();
  report.subject = "property";
  report.shard = {2, 3, "abc"};
  report.extra["seed"] = ~std::uint64_t{0};
  report.results[0].extra = {
      {"solver", std::string("z3")}, {"drift", std::int64_t{-1}}, {"none", {}}};
  EXPECT_THAT(to_json(report), HasSubstr(R"("property": "線程")"));
  EXPECT_THAT(to_json(report), HasSubstr(R"("bound": null)"));
  EXPECT_EQ(parse_report(to_json(report)), report);
}

std::vector<ShardReport> dealt(const Report& whole, int count) {
  std::vector<ShardReport> parts;
  for (int index = count; index >= 1; --index) {
    Report part{.program = whole.program, .shard = Shard{index, count, "plan"}};
    for (std::size_t i = 0; i < whole.results.size(); ++i) {
      if (owns(*part.shard, i)) part.results.push_back(whole.results[i]);
    }
    parts.push_back({std::to_string(index) + ".json", part});
  }
  return parts;
}

TEST(Shards, MergeRestoresTheWholeReport) {
  for (const int count : {1, 3, 6}) EXPECT_EQ(merge(dealt(mixed_report(), count)), mixed_report());
}

TEST(Shards, MergeRefusesPartsThatDoNotMakeOneRun) {
  const auto expect_refusal = [](const auto& spoil, const std::string& cause) {
    std::vector<ShardReport> parts = dealt(mixed_report(), 3);
    spoil(parts);
    EXPECT_THAT([&] { merge(parts); }, ThrowsMessage<BadInput>(HasSubstr(cause)));
  };
  expect_refusal([](auto& parts) { parts.pop_back(); }, "shard 1/3 is missing");
  expect_refusal([](auto& parts) { parts.push_back(parts[1]); }, "shard 2/3 is repeated");
  expect_refusal([](auto& parts) { parts[1].report.build.sources = "x"; }, "different builds");
  expect_refusal([](auto& parts) { parts[1].report.shard->plan = "x"; }, "different scenarios");
  expect_refusal([](auto& parts) { parts[1].report.shard->count = 4; }, "in 3 and in 4");
  expect_refusal([](auto& parts) { parts[1].report.shard.reset(); }, "not the report of a shard");
}

TEST(Shards, AreNumberedFromOne) {
  EXPECT_EQ(parse_shard("2/8"), (Shard{2, 8}));
  for (const char* text : {"0/2", "3/2", "1", "1/", "/", "1/0", "1/2/3", "-1/2", "1/99999999999"}) {
    EXPECT_THROW(parse_shard(text), BadInput) << text;
  }
}

}  // namespace
}  // namespace poolproof::report
