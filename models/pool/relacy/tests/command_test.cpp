// pool-check --engine relacy, as a user runs it.
#include <gmock/gmock.h>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using report::Verdict;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using Ids = std::vector<std::string>;

class OnRelacy : public testing::Test, public Scratch {
 protected:
  /// The first result of a command, which must end with that status.
  report::Result result_of(const std::string& arguments, int status = 0) {
    last = run("pool-check " + arguments + " --json report.json");
    EXPECT_EQ(last.status, status) << last.out << last.err;
    return report::parse_report(read("report.json")).results.at(0);
  }

  void expect_replay(const report::Result& result) const {
    const Ran ran = run("pool-check replay " + result.traces.at(0));
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("by relacy"));
    EXPECT_THAT(ran.out, HasSubstr("Replayed: this build takes the same steps"));
  }

  Ran last;
};

TEST_F(OnRelacy, EverySearchSaysItsEngineMemoryModelStatesAndFindings) {
  for (const auto& [arguments, engine] :
       {std::pair("race-for-core --bound 0", "native"),
        {"race-for-core --bound 0 --engine relacy", "relacy"},
        {"fuzz --seed 1 --runs 1", "native"},
        {"fuzz race-for-core --runs 10 --engine relacy", "relacy"},
        {"sweep --steps 1 --bound 0 --shard 1/50", "native"}}) {
    const auto fields = result_of(std::string(arguments) + " --variant jdk-hardened").extra;
    EXPECT_EQ(std::get<std::string>(fields.at("engine")), engine) << arguments;
    EXPECT_EQ(std::get<std::string>(fields.at("memory_model")),
              engine == std::string("native") ? "rc11" : "sc")
        << arguments;
    EXPECT_GT(std::get<std::uint64_t>(fields.at("states")), 0) << arguments;
    EXPECT_EQ(std::get<Ids>(fields.at("findings")), Ids{}) << arguments;
  }
}

TEST_F(OnRelacy, TellsACounterexampleInThePoolsWordsAndRunsItAgain) {
  const auto result = result_of("bug-65454 --variant tomcat-pre-65454 --engine relacy --bound 1");
  EXPECT_THAT(result.violated, ElementsAre("no-stranding", "replacement-worker"));
  for (const char* words : {"1 preemption", "times out", "sets ctl = RUNNING, 1 worker",
                            "queues `late`", "algorithm.hpp:", "worker 1: runs long"}) {
    EXPECT_THAT(result.details, HasSubstr(words));
  }
  expect_replay(result);
}

// Relacy's first stranding has the worker leave before the enqueue, which Tomcat's fix misses.
TEST_F(OnRelacy, BlamesBug65454OnlyForAScheduleThatItsFixCovers) {
  const auto result = result_of("bug-65454 --variant tomcat-pre-65454 --engine relacy --bound 1");
  EXPECT_EQ(std::get<Ids>(result.extra.at("findings")), (Ids{"bug-65454", "stranded-after-fix"}));
  EXPECT_THAT(run("pool-check replay " + result.traces.at(0)).out,
              ContainsRegex("retires.*queues `late`.*Finding: stranded-after-fix"));
  EXPECT_THAT(run("pool-check replay " + result.traces.at(1)).out,
              ContainsRegex("queues `late`.*retires.*Finding: bug-65454"));
}

TEST_F(OnRelacy, GoesOnPastExecutionsThatEndWithAClientBlocked) {
  const auto result = result_of("lost-task-blocks-owner --variant jdk --engine relacy --bound 1");
  EXPECT_TRUE(result.complete);
  EXPECT_THAT(result.violated, ElementsAre("no-lost-task", "termination", "deadlock"));
}

TEST_F(OnRelacy, APlantedStoreIsFoundAndItsTraceRemembersIt) {
  const std::string search = "race-for-core --variant jdk-hardened --engine relacy --bound 1";
  EXPECT_EQ(result_of(search).verdict, Verdict::holds);
  const auto result = result_of(search + " --plant cas-as-store", 1);
  EXPECT_THAT(result.violated, Contains("worker-count"));
  EXPECT_THAT(last.out, HasSubstr("with cas-as-store planted"));
  expect_replay(result);
}

TEST_F(OnRelacy, AFileWithNoBoundIsSearchedAtTwoAndSaysSo) {
  const auto result = result_of("bug-65454 --variant jdk --engine relacy");
  EXPECT_EQ(result.bound, 2);
  EXPECT_THAT(last.out, HasSubstr("bound 2, by relacy"));
}

TEST_F(OnRelacy, WhatItCannotFinishIsInconclusive) {
  write("wide.toml", "setup = ['prestart']\n[pool]\ncore = 40\nmax = 40\n");
  for (const auto& [arguments, limit] :
       {std::pair("wide.toml --variant jdk-hardened", "the limit of 32 threads"),
        {"fuzz wide.toml --runs 5 --variant jdk-hardened", "the limit of 32 threads"},
        {"renewal-spin --variant tomcat", "Relacy's depth limit"},
        {"two-core-raises --variant jdk-hardened --time-limit 0.3", "the time limit"}}) {
    const auto result = result_of(std::string(arguments) + " --engine relacy", 3);
    EXPECT_EQ(result.verdict, Verdict::inconclusive) << arguments;
    EXPECT_THAT(result.note, HasSubstr(limit));
  }
}

TEST_F(OnRelacy, FuzzFindsWithTheRandomSchedulerAndSavesWhatReplays) {
  const std::string fuzz = "fuzz submitted-drift --variant tomcat --engine relacy --runs 20";
  expect_replay(result_of(fuzz + " --seed 1"));
  const auto result =
      result_of("fuzz setter-race --variant jdk --engine relacy --runs 500 --seed 1 --no-shrink");
  EXPECT_THAT(result.violated, ElementsAre("size-limits"));
  EXPECT_EQ(std::get<Ids>(result.extra.at("findings")), Ids{"setter-race"});
  expect_replay(result);
}

TEST_F(OnRelacy, RefusesWhatItCannotDo) {
  write("stuck.toml", "setup = ['await-termination']\n[pool]\ncore = 1\nmax = 1\n");
  for (const auto& [arguments, cause] :
       {std::pair("queue-of-one --engine relaxy", "did you mean `relacy`?"),
        {"queue-of-one --engine relacy --no-cache", "no reduction"},
        {"queue-of-one --plant cas-as-store", "needs --engine relacy"},
        {"fuzz --engine relacy --scheduler pct", "no PCT"},
        {"stuck.toml --engine relacy", "stuck.toml:1: the setup step"}}) {
    const Ran ran = run(std::string("pool-check ") + arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.err + ran.out, HasSubstr(cause));
  }
}

TEST_F(OnRelacy, ShardsOfTwoEnginesDoNotMerge) {
  const Ran ran =
      run("pool-check queue-of-one --bound 0 --shard 1/2 --json 1.json &&"
          "pool-check queue-of-one --bound 0 --shard 2/2 --json 2.json --engine relacy || exit 9\n"
          "pool-check merge 1.json 2.json");
  EXPECT_EQ(ran.status, 2);
}

}  // namespace
}  // namespace poolproof::tests
