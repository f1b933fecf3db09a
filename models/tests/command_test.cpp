// pool-check as a user runs it.
#include <gmock/gmock.h>

#include <algorithm>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using report::Verdict;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Command : public testing::Test {
 protected:
  Command() {
    scratch.write("calm.toml",
                  "bound = 1\n[pool]\ncore = 1\nmax = 1\n[threads]\nc = ['execute a']\n");
    // Its search is far too large to finish.
    scratch.write(
        "vast.toml",
        "bound = 'none'\n[pool]\ncore = 2\nmax = 6\nqueue = 1\n[threads]\n"
        "p = ['execute a', 'execute b', 'execute c']\nq = ['execute d', 'execute e', 'execute f']\n"
        "r = ['execute g', 'execute h', 'execute i']\ns = ['execute j', 'set-max 5', "
        "'shutdown']\n");
  }

  /// Runs it, expects the exit status, and returns all that it printed.
  std::string check(int status, const std::string& arguments) {
    const Ran ran = scratch.run("pool-check " + arguments);
    EXPECT_EQ(ran.status, status) << arguments << '\n' << ran.out << ran.err;
    return ran.out + ran.err;
  }

  report::Report json(const std::string& name = "r.json") {
    return report::parse_report(scratch.read(name));
  }

  /// The path of a trace of the stranding in Tomcat.
  std::string stranding_trace() {
    check(0, "bug-65454 --variant tomcat --bound 2 --json r.json");
    return json().results.at(0).traces.at(0);
  }

  const Scratch scratch;
};

TEST_F(Command, ExplainsItself) {
  EXPECT_THAT(check(0, "--help"), HasSubstr("Examples:"));
  EXPECT_THAT(check(0, "check --help"), HasSubstr("--no-cache"));
  EXPECT_THAT(check(0, "--version"), HasSubstr("pool-check 0."));
  EXPECT_THAT(check(0, "list"), testing::AllOf(HasSubstr("bug-65454"), HasSubstr("recheck")));
}

TEST_F(Command, AFaithfulVariantSaysWhereJavasFutureWouldHang) {
  const std::string says = "s future of `a` would hang";
  EXPECT_THAT(check(0, "policy-after-shutdown --variant jdk --json r.json --junit r.xml"),
              HasSubstr(says));
  EXPECT_THAT(scratch.read("r.xml"), HasSubstr(says));
  EXPECT_EQ(json().results.at(0).verdict, Verdict::holds);
  EXPECT_EQ(json().results.at(0).extra.at("futures_hanging_in_java"),
            report::Field(std::vector<std::string>{"a"}));
  EXPECT_THAT(check(0, "policy-after-shutdown --variant tomcat"), HasSubstr(says));
  EXPECT_THAT(check(0, "policy-after-shutdown --variant jdk-hardened"), Not(HasSubstr("Java")));
  EXPECT_THAT(check(0, "cancel-vs-start --variant jdk"), Not(HasSubstr("Java")));
}

TEST_F(Command, AnExpectedViolationIsAFindingWhoseCounterexampleFitsAScreen) {
  const std::string out = check(0, "bug-65454 --variant tomcat --bound 2 --json r.json --out t");
  EXPECT_THAT(out, HasSubstr("no-stranding is violated: "));
  EXPECT_THAT(out, HasSubstr("Confirmed findings:"));
  EXPECT_LT(std::ranges::count(out, '\n'), 50);
  const report::Result result = json().results.at(0);
  EXPECT_EQ(result.verdict, Verdict::violated);
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.violated, ElementsAre("no-stranding"));
  EXPECT_THAT(result.traces, ElementsAre("t/bug-65454.tomcat.no-stranding.trace.json"));
}

TEST_F(Command, StepsThatBreakTwoPropertiesAreShownOnce) {
  const std::string out = check(0, "shutdown-backout --variant jdk --bound 2 --json r.json");
  EXPECT_THAT(out, HasSubstr("After the same steps:\n  termination is violated"));
  EXPECT_EQ(json().results.at(0).traces.size(), 2U);
}

TEST_F(Command, ARepairSwitchedOffFailsWithATraceThatReplays) {
  check(1,
        "bug-65454 --variant tomcat-hardened --without recheck --stop-at-first --json r.json "
        "--junit r.xml");
  EXPECT_THAT(scratch.read("r.xml"), testing::ContainsRegex("<failure.*times out.*</failure>"));
  EXPECT_THAT(check(0, "replay " + json().results.at(0).traces.at(0)),
              HasSubstr("on tomcat-hardened without recheck"));
}

TEST_F(Command, AnExpectedViolationThatIsMissingFailsAtTheFilesBound) {
  scratch.write("hopeful.toml", scratch.read("calm.toml") + "[expect]\njdk = ['deadlock']");
  EXPECT_THAT(check(1, "hopeful.toml --variant jdk"),
              HasSubstr("expected but not found: deadlock"));
  EXPECT_THAT(check(0, "hopeful.toml --variant jdk --bound 0"), HasSubstr("not reached"));
}

TEST_F(Command, AskingForAVariantFiltersAFolderButOverridesANamedFile) {
  scratch.write("d/calm.toml", scratch.read("calm.toml"));
  scratch.write("d/only.toml", "variants = ['jdk']\n" + scratch.read("calm.toml"));
  EXPECT_THAT(check(0, "d --variant tomcat"), Not(HasSubstr("only")));
  EXPECT_THAT(check(0, "d --variant jdk"), HasSubstr("only"));
  EXPECT_THAT(check(0, "--variant tomcat d/only.toml"), HasSubstr("1 holds"));
  EXPECT_THAT(check(2, "hand-off --variant tomcat"), HasSubstr("has no direct hand-off"));
}

TEST_F(Command, RefusesBadArguments) {
  EXPECT_THAT(check(2, "--variant tomact"), HasSubstr("did you mean `tomcat`?"));
  EXPECT_THAT(check(2, "--variant jdk --without recheck"), HasSubstr("no repair `recheck`"));
  EXPECT_THAT(check(2, "calm.toml --json calm.toml/r.json"), HasSubstr("cannot write"));
  for (const std::string arguments :
       {"--bound many", "--bound -1", "--jobs 0", "--time-limit 0", "--time-limit nan",
        "--memory-limit lots", "--shard 3/2", "--no-such-flag"}) {
    EXPECT_THAT(check(2, "calm.toml " + arguments),
                HasSubstr(arguments.substr(2, arguments.find(' ') - 2)));
  }
  EXPECT_THAT(check(2, "replay calm.toml"), HasSubstr("calm.toml: cannot be read as a trace"));
}

TEST_F(Command, NeverWritesAReportOverAScenario) {
  const std::string before = scratch.read("calm.toml");
  check(2, "--json calm.toml");
  EXPECT_EQ(scratch.read("calm.toml"), before);
}

TEST_F(Command, TheSummaryCountsWhatEachVariantWasRunOn) {
  const std::string pool = "[pool]\ncore = 1\nmax = 1\n";
  scratch.write("alone.toml", "bound = 'none'\nvariants = ['jdk']\nsetup = ['purge']\n" + pool);
  scratch.write("race.toml", "bound = 0\n" + pool + "[threads]\np = ['purge']\nq = ['purge']\n");
  EXPECT_THAT(check(0, "calm.toml shutdown-backout --variant jdk"),
              testing::ContainsRegex("\njdk +2 +1 +0 +0 +1 +0\n"));
  EXPECT_THAT(check(0, "calm.toml alone.toml race.toml"),
              testing::AllOf(testing::ContainsRegex("\njdk +3 +3 +1 +1 +1 +1\n"),
                             testing::ContainsRegex("\ntomcat +2 +2 +0 +1 +1 +0\n")));
}

TEST_F(Command, ABadFileDoesNotHideTheOthersResults) {
  scratch.write("stuck.toml", "\nsetup = ['await-termination']\n" + scratch.read("calm.toml"));
  scratch.write("empty.toml", "");
  check(2, "empty.toml stuck.toml calm.toml --variant jdk --json r.json");
  EXPECT_THAT(json().errors, ElementsAre(HasSubstr("empty.toml:1: "), HasSubstr("stuck.toml:2: ")));
  EXPECT_EQ(json().results.back().verdict, Verdict::holds);
}

TEST_F(Command, EachLimitGivesInconclusiveAndAReport) {
  scratch.write("crowd.toml", "setup = ['prestart']\n[pool]\ncore = 100\nmax = 100\n");
  for (const std::string arguments :
       {"vast.toml --time-limit 0.2", "vast.toml --memory-limit 1M", "crowd.toml"}) {
    check(3, arguments + " --variant jdk-hardened --json r.json");
    EXPECT_EQ(json().results.at(0).verdict, Verdict::inconclusive) << arguments;
  }
}

TEST_F(Command, ASearchThatIsKilledGivesInconclusive) {
  const Ran ran = scratch.run(
      "ulimit -t 1; pool-check vast.toml calm.toml --variant jdk-hardened --jobs 1 --json r.json");
  EXPECT_EQ(ran.status, 3) << ran.out << ran.err;
  EXPECT_THAT(json().results.at(0).note, HasSubstr("killed by signal"));
  EXPECT_EQ(json().results.at(1).verdict, Verdict::holds);
}

TEST_F(Command, CtrlCGivesInconclusiveAndAReport) {
  // Opening the pipe waits until pool-check is reading its scenario from it.
  const Ran ran = scratch.run(R"(mkfifo pipe.toml
    pool-check pipe.toml --json r.json &
    { kill -INT $!; cat vast.toml; } >pipe.toml
    wait $!)");
  EXPECT_EQ(ran.status, 3) << ran.out << ran.err;
  EXPECT_THAT(json().results.at(0).note, HasSubstr("an interrupt"));
}

TEST_F(Command, JsonOnTheStandardOutputIsAllThatGoesThere) {
  const Ran ran = scratch.run("pool-check calm.toml --variant jdk --no-cache --bound 0 --json -");
  EXPECT_EQ(report::parse_report(ran.out).results.at(0).bound, 0);
  EXPECT_THAT(ran.err, HasSubstr("All as expected"));
}

TEST_F(Command, ReplayShowsTheStoredStepsOfATraceThatNoLongerRuns) {
  const report::TraceFile stored = report::parse_trace(scratch.read(stranding_trace()));
  const auto replay = [&](int status, const auto& change) {
    report::TraceFile file = stored;
    change(file);
    scratch.write("t.json", to_json(file));
    const std::string out = check(status, "replay t.json");
    EXPECT_THAT(out, HasSubstr("no-stranding is violated"));
    EXPECT_THAT(out, HasSubstr(status == 0 ? "Replayed" : "can no longer be run"));
  };
  replay(0, [](auto& file) { ++file.trace.events.back().line; });
  replay(2, [](auto& file) { file.trace.events.back().text = "does something else"; });
  replay(2, [](auto& file) { file.variant = "tomcat-hardened"; });
  replay(2, [](auto& file) { file.trace.choices.assign(3, 99); });
  replay(2, [](auto& file) { file.scenario = "[pool"; });
  check(2, "replay t.json --html t.html");
  EXPECT_THAT(scratch.read("t.html"), HasSubstr("can no longer be run"));
}

TEST_F(Command, ShardsRunByGnuParallelMergeIntoTheWholeRun) {
  const std::string run = "calm.toml bug-65454 --bound 1 --jobs 1";
  check(0, run + " --json whole.json");
  const Ran ran = scratch.run("seq 3 | HOME=$PWD parallel pool-check " + run +
                              " --shard {}/3 --json shard-{}.json");
  ASSERT_EQ(ran.status, 0) << ran.err;
  check(0, "merge shard-*.json --json r.json");
  report::Report whole = json("whole.json");
  report::Report merged = json();
  for (report::Report* report : {&whole, &merged}) {
    for (report::Result& result : report->results) result.seconds = 0;
  }
  EXPECT_EQ(to_json(merged), to_json(whole));

  EXPECT_THAT(check(2, "merge shard-1.json shard-3.json"), HasSubstr("shard 2/3 is missing"));
  check(0, "calm.toml bug-65454 --bound 0 --shard 2/3 --json shard-2.json");
  EXPECT_THAT(check(2, "merge shard-*.json"), HasSubstr("different scenarios or options"));
}

}  // namespace
}  // namespace poolproof::tests
