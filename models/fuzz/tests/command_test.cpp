// pool-check fuzz and sweep as a user runs them.
#include <gmock/gmock.h>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using report::Verdict;
using testing::HasSubstr;

class Fuzz : public testing::Test {
 protected:
  report::Report run(int status, const std::string& arguments) {
    const Ran ran = scratch.run("pool-check " + arguments + " --json r.json");
    EXPECT_EQ(ran.status, status) << arguments << '\n' << ran.out << ran.err;
    printed = ran.out;
    return report::parse_report(scratch.read("r.json"));
  }

  static report::Result finding(const report::Report& report, const std::string& property) {
    for (const report::Result& result : report.results) {
      if (result.violated == std::vector{property}) return result;
    }
    throw std::runtime_error("no finding of " + property);
  }

  static std::string saved(const report::Result& result) {
    return std::get<std::string>(result.extra.at("saved"));
  }

  const Scratch scratch;
  std::string printed;
};

TEST_F(Fuzz, HardenedVariantsAreSampledAndTheSeedIsPrinted) {
  const auto report = run(0, "fuzz --seed 5 --runs 24 --variant jdk-hardened,tomcat-hardened");
  ASSERT_EQ(report.results.size(), 2);
  for (const report::Result& result : report.results) EXPECT_EQ(result.verdict, Verdict::sampled);
  EXPECT_THAT(printed, HasSubstr("--seed 5 --runs 24"));
}

TEST_F(Fuzz, ASeedRepeatsExactlyWithAnyNumberOfJobs) {
  const auto results = [&](const std::string& jobs) {
    auto report = run(0, "fuzz --seed 3 --runs 20 --variant tomcat --no-shrink --jobs " + jobs);
    for (report::Result& result : report.results) {
      result.seconds = 0;
      result.extra.erase("found_after_cpu_seconds");
    }
    return report.results;
  };
  const auto first = results("1");
  EXPECT_EQ(first.at(0).verdict, Verdict::violated);
  EXPECT_TRUE(first == results("3"));
}

TEST_F(Fuzz, InventsAScenarioThatLosesATaskOnceARepairIsOff) {
  const auto report = run(
      1, "fuzz --seed 1 --runs 500 --variant jdk-hardened --without admit --until no-lost-task");
  const report::Result lost = finding(report, "no-lost-task");
  EXPECT_LE(std::get<std::uint64_t>(lost.extra.at("tasks")), 3);
  run(1, "check --without admit " + saved(lost));
  run(0, "check " + saved(lost));
}

TEST_F(Fuzz, ShrinksAKnownFindingToAFileThatChecksAndReplays) {
  scratch.write("padded.toml", R"(
    setup = ["prestart", "submit long", "execute late", "execute later", "set-max 3"]
    [pool]
    core = 1
    max = 1
    queue = 5
    rejection = "discard"
    [tasks]
    long = ["hold"]
    [threads]
    idler = ["purge", "core-timeout off"]
    [expect]
    tomcat = ["no-stranding"])");
  const report::Result stranded =
      finding(run(0, "fuzz padded.toml --variant tomcat --seed 1 --runs 50"), "no-stranding");
  const scenario::Scenario small = scenario::load(scratch.path(saved(stranded))).scenario;
  EXPECT_EQ(small.setup.size(), 3);
  EXPECT_TRUE(small.threads.empty());
  EXPECT_EQ(small.pool, (scenario::PoolShape{.core = 0, .max = 1}));
  EXPECT_EQ(small.bound, 0);
  EXPECT_EQ(run(0, "check " + saved(stranded)).results.at(0).verdict, Verdict::violated);
  EXPECT_THAT(scratch.run("pool-check replay " + stranded.traces.at(0)).out,
              HasSubstr("no-stranding"));
}

TEST_F(Fuzz, OnlyItsOwnExpectationExcusesAViolationInAFile) {
  const std::string race = R"(pool = {core = 1, max = 1}
    threads = {first = ["execute a"], second = ["execute b", "shutdown"]})";
  const auto fuzz = [&](int status, const std::string& expect) {
    scratch.write("mine.toml", race + '\n' + expect);
    const auto report =
        run(status, "fuzz mine.toml --variant jdk --seed 1 --no-shrink --runs 4000");
    return finding(report, "no-lost-task").status;
  };
  EXPECT_EQ(fuzz(1, ""), report::Status::unexpected);
  EXPECT_EQ(fuzz(1, "expect = {jdk = ['termination']}"), report::Status::unexpected);
  EXPECT_EQ(fuzz(0, "expect = {jdk = ['termination', 'no-lost-task']}"), report::Status::expected);
}

TEST_F(Fuzz, ABadFileHidesNoOther) {
  scratch.write("stuck.toml", "setup = ['await-termination']\n[pool]\ncore = 1\nmax = 1\n");
  const auto report = run(2, "fuzz stuck.toml bug-65454 --variant tomcat-hardened --runs 30");
  EXPECT_THAT(report.errors, testing::ElementsAre(HasSubstr("stuck.toml:1")));
  EXPECT_EQ(report.results.back().executions, 30);
}

TEST_F(Fuzz, NoScheduleRunIsNoPass) {
  EXPECT_EQ(run(3, "fuzz --time-limit 0.000001").results.at(0).verdict, Verdict::inconclusive);
  run(3, "sweep --time-limit 0.000001");
  EXPECT_THAT(printed, HasSubstr("covered 0 scenarios (0.0%)"));
}

TEST_F(Fuzz, ShardsOfASweepMergeIntoTheWhole) {
  for (const std::string shard : {"1", "2", "3"}) {
    run(0, "sweep --steps 1 --bound 1 --variant jdk-hardened --shard " + shard + "/3");
    scratch.write(shard + ".json", scratch.read("r.json"));
  }
  std::uint64_t covered = 0;
  for (const report::Result& result : run(0, "merge 1.json 2.json 3.json").results) {
    EXPECT_EQ(result.verdict, Verdict::holds);
    covered += std::get<std::uint64_t>(result.extra.at("scenarios_covered"));
  }
  EXPECT_EQ(covered, 16 * 7);
}

TEST_F(Fuzz, SweepFindsWhatARepairPrevents) {
  const auto report =
      run(1, "sweep --bound 1 --variant tomcat-hardened --without recheck --stop-at-first");
  EXPECT_EQ(report.results.at(0).verdict, Verdict::violated);
}

}  // namespace
}  // namespace poolproof::tests
