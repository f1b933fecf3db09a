// pool-prove as a user runs it.
#include <gmock/gmock.h>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class PoolProve : public testing::Test {
 protected:
  /// Runs the script, expects the exit status, and returns all that it printed.
  std::string run(int status, const std::string& script) {
    const Ran ran = scratch.run(script);
    EXPECT_EQ(ran.status, status) << script << '\n' << ran.out << ran.err;
    return ran.out + ran.err;
  }

  /// Proves with a stand-in for z3, and expects no verdict.
  std::string with_solver(const std::string& body, const std::string& arguments = "") {
    scratch.write("fake/z3", "#!/bin/sh\n[ \"$1\" = --version ] && exit\n" + body + '\n');
    const std::string out = run(
        3, "chmod +x fake/z3 && PATH=\"$PWD/fake:$PATH\" pool-prove --variant jdk " + arguments);
    EXPECT_THAT(out, testing::AllOf(HasSubstr("9 inconclusive"), Not(HasSubstr("proved"))));
    return out;
  }

  const Scratch scratch;
};

TEST_F(PoolProve, ShowsTheTableAndWritesWhatASolverAloneCanCheck) {
  const std::string out = run(0, "pool-prove --variant jdk --emit smt --json r.json --junit r.xml");
  EXPECT_THAT(out, ContainsRegex("run-state +proved"));
  EXPECT_THAT(out, ContainsRegex("termination +violated"));
  EXPECT_THAT(out, HasSubstr("if no thread creation fails (see throws-yet-runs)"));
  EXPECT_THAT(out, HasSubstr("A failed thread creation may leave tasks queued with no worker"));
  EXPECT_THAT(scratch.read("r.json"), ContainsRegex(R"("property": *"worker-count")"));
  EXPECT_EQ(report::parse_report(scratch.read("r.json")).results.size(), 9U);
  EXPECT_THAT(scratch.read("r.xml"), HasSubstr("no-lost-task"));
  EXPECT_THAT(scratch.read("smt/jdk.termination.txt"), HasSubstr("unlock(back out)"));
  EXPECT_EQ(run(0, "z3 smt/jdk.smt2 | sort -u"), "unsat\n");
  EXPECT_EQ(run(0, "z3 smt/jdk.vacuity.smt2 | sort -u"), "sat\n");
}

TEST_F(PoolProve, StatesWhatLivenessAssumesAndWritesItsRanking) {
  const std::string out = run(0, "pool-prove --variant jdk-hardened --emit smt --json r.json");
  EXPECT_THAT(out, ContainsRegex("eventual-start +proved.*eventual-termination +proved"));
  EXPECT_THAT(out, ContainsRegex("eventual-start +jdk-hardened +if scheduling is fair, tasks end"));
  for (const std::string& text : {out, scratch.read("r.json")}) {
    EXPECT_THAT(text, HasSubstr("Any number of time-outs may fire"));
  }
  EXPECT_EQ(run(0, "z3 smt/jdk-hardened.ranking.smt2 | sort -u"), "unsat\n");
}

TEST_F(PoolProve, ARepairSwitchedOffIsAnUnexpectedViolationWithItsPath) {
  EXPECT_THAT(run(1, "pool-prove --variant jdk-hardened --without admit"),
              HasSubstr("jdk-hardened without admit violates termination: core 1, max 1"));
}

TEST_F(PoolProve, AnythingButAnAnswerToEveryCheckIsInconclusive) {
  EXPECT_THAT(with_solver("sed -n 's/^(check-sat)/unknown/p'"), HasSubstr("z3 answered `unknown`"));
  EXPECT_THAT(with_solver("echo unsat"), HasSubstr("z3 gave 1 answers"));
  EXPECT_THAT(with_solver("sed -n 's/^(check-sat)/unsat/p'; exit 1"), HasSubstr("status 1"));
  EXPECT_THAT(with_solver("kill -KILL $$"), HasSubstr("killed by signal 9"));
  EXPECT_THAT(with_solver("exec sleep 600", "--time-limit 0.2"), HasSubstr("the time limit"));
}

TEST_F(PoolProve, ASolverThatFindsNothingSatisfiableProvesNothing) {
  EXPECT_THAT(with_solver("sed -n 's/^(check-sat)/unsat/p'"),
              HasSubstr("hypothesis is never true"));
}

TEST_F(PoolProve, AMissingSolverNamesItsPackage) {
  EXPECT_THAT(run(2, "PATH=$PROGRAMS pool-prove --solver cvc5"),
              HasSubstr("install the Debian package cvc5"));
}

TEST_F(PoolProve, RefusesBadArguments) {
  EXPECT_THAT(run(2, "pool-prove --solver cvc4"), HasSubstr("did you mean `cvc5`"));
  EXPECT_THAT(run(2, "pool-prove --variant tomcta"), HasSubstr("did you mean `tomcat`"));
  EXPECT_THAT(run(2, "pool-prove --variant jdk --without admit"), HasSubstr("no chosen variant"));
  EXPECT_THAT(run(2, "pool-prove conform --runs 0 --searched 0"), HasSubstr("no execution"));
  EXPECT_THAT(run(2, "pool-prove conform no-such-scenario"), HasSubstr("no-such-scenario"));
}

TEST_F(PoolProve, ConformanceFailsIfTooFewStepsAreExercised) {
  const std::string command = "pool-prove conform bug-65454 --variant tomcat --runs 20";
  EXPECT_THAT(run(0, command), HasSubstr("sampled"));
  EXPECT_THAT(run(1, command + " --least-share 95"), HasSubstr("Not exercised in tomcat"));
}

TEST_F(PoolProve, ConformanceGivesTheShareThatIsCertain) {
  const std::string out =
      run(0, "pool-prove conform bug-65454 --variant tomcat --runs 20 --json r.json");
  const report::Fields fields = report::parse_report(scratch.read("r.json")).results.at(0).extra;
  const std::uint64_t permille = 1000 * std::get<std::uint64_t>(fields.at("certain")) /
                                 std::get<std::uint64_t>(fields.at("steps"));
  EXPECT_THAT(out, HasSubstr("and " + std::to_string(permille / 10) + '.' +
                             std::to_string(permille % 10) + "% for certain."));
}

TEST_F(PoolProve, OverwritesNoInputAndNoOtherOutput) {
  const std::string text = "[pool]\ncore = 1\nmax = 1\n";
  scratch.write("mine", text);
  for (const std::string arguments :
       {"conform mine --json ./mine", "--json r --junit r", "--emit smt --json smt/jdk.smt2"}) {
    EXPECT_THAT(run(2, "pool-prove " + arguments), HasSubstr("would overwrite"));
  }
  EXPECT_EQ(scratch.read("mine"), text);
}

TEST_F(PoolProve, AFailedWriteIsExitStatusTwo) {
  for (const std::string arguments : {"show", "--variant jdk", "conform bug-65454 --runs 2"}) {
    EXPECT_THAT(run(2, "pool-prove " + arguments + " >/dev/full"),
                HasSubstr("cannot write to the standard output"));
  }
}

TEST_F(PoolProve, ShowsTheModel) {
  EXPECT_THAT(run(0, "pool-prove show --variant tomcat-hardened"),
              testing::AllOf(HasSubstr("execute.load: loads ctl"), HasSubstr("no-deficit: "),
                             HasSubstr("surplus: ")));
}

}  // namespace
}  // namespace poolproof::tests
