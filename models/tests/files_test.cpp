// What pool-check does with the files around it: links, pipes, full disks and huge inputs.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "report/formats.hpp"
#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class Files : public testing::Test {
 protected:
  Files() {
    scratch.write("calm.toml", calm);
    for (const char* name : {"shard-1.json", "shard-2.json"}) copy_released(name, name);
    copy_released("bug-65454.tomcat.no-stranding.trace.json", "t.json");
  }

  void copy_released(const std::string& name, const std::string& as) const {
    std::filesystem::copy(POOLPROOF_SOURCE "/models/tests/released/" + name, scratch.path(as));
  }

  std::string run(int status, const std::string& script) {
    const Ran ran = scratch.run(script);
    EXPECT_EQ(ran.status, status) << script << '\n' << ran.out << ran.err;
    return ran.out + ran.err;
  }

  /// It must be refused before any result, and leave `file` as it was.
  void expect_spared(const std::string& file, const std::string& script) {
    const std::string before = scratch.read(file);
    const std::string out = run(2, script);
    EXPECT_THAT(out, testing::ContainsRegex("would overwrite|cannot go to")) << script;
    EXPECT_THAT(out, Not(HasSubstr("scope"))) << script;
    EXPECT_EQ(scratch.read(file), before) << script;
  }

  static constexpr const char* calm =
      "bound = 0\nvariants = ['jdk']\n[pool]\ncore = 1\nmax = 1\n[threads]\nc = ['execute a']\n";
  const Scratch scratch;
};

TEST_F(Files, NoReportOverwritesAnInputByAnyName) {
  scratch.write("UP.TOML", calm);
  scratch.write("plain", calm);
  scratch.write("broken", "[pool");
  scratch.write("d/in.toml", calm);
  run(0, "ln -s plain soft && ln plain hard && ln -s . here && ln d/in.toml in.json");
  for (const char* name : {"plain", "./plain", "soft", "hard", "here/plain", "new/../soft"}) {
    for (const char* command : {"check plain --json", "plain --junit", "fuzz plain --markdown"}) {
      expect_spared("plain", fmt::format("pool-check {} {}", command, name));
    }
  }
  expect_spared("UP.TOML", "pool-check UP.TOML --json UP.TOML");
  expect_spared("UP.TOML", "pool-check sweep --json UP.TOML");
  expect_spared("broken", "pool-check broken --json broken");
  expect_spared("d/in.toml", "pool-check d --json in.json");
  expect_spared("t.json", "pool-check replay t.json --html here/t.json");
  expect_spared("shard-1.json", "pool-check merge shard-?.json --junit shard-1.json");
  expect_spared("calm.toml", "pool-check list calm.toml >>calm.toml");
}

TEST_F(Files, NoSavedTraceOrScenarioOverwritesAnInput) {
  run(0, "mkdir d && cp calm.toml d && ln d/calm.toml d/calm.jdk.deadlock.trace.json");
  expect_spared("d/calm.toml", "pool-check d --out d");
  scratch.write("d/calm-jdk-no-lost-task.toml", calm);
  expect_spared("d/calm-jdk-no-lost-task.toml", "pool-check fuzz d --out d");
  const std::string trace = "out/calm.jdk.deadlock.trace.json";
  run(0, "mkdir out && cp t.json " + trace);
  expect_spared(trace, "pool-check calm.toml --out out --json " + trace);
}

TEST_F(Files, AReportIsEmptiedOnlyOnceEveryOutputIsHarmless) {
  const std::string saved = "out/calm.jdk.deadlock.trace.json";
  run(0, "mkdir out && cp t.json " + saved + " && ln " + saved + " link && cp t.json r.xml");
  expect_spared(saved, "pool-check calm.toml --out out --json link");
  expect_spared("r.xml", "pool-check calm.toml --out out --junit r.xml --json " + saved);
}

TEST_F(Files, NoOutputOverwritesAnother) {
  run(0, "ln -s later dangling");
  for (const std::string outputs :
       {"--json r --junit ./r", "--json later --markdown dangling", "--json r >r",
        "--out d --json d/calm.jdk.deadlock.trace.json"}) {
    EXPECT_THAT(run(2, "pool-check calm.toml " + outputs), HasSubstr("would overwrite"));
  }
  run(0, "pool-check calm.toml --json /dev/null --junit /dev/null >/dev/null");
}

TEST_F(Files, AFailedWriteIsExitStatusTwo) {
  for (const std::string arguments :
       {"calm.toml", "calm.toml --json -", "list", "--help", "--version", "replay t.json",
        "merge shard-?.json", "fuzz calm.toml --runs 1",
        "sweep --steps 1 --bound 0 --variant jdk"}) {
    EXPECT_THAT(run(2, "pool-check " + arguments + " >/dev/full"),
                HasSubstr("cannot write to the standard output"));
  }
  run(2, "pool-check list >&-");
  EXPECT_THAT(run(2, "pool-check calm.toml --junit /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(run(2, "pool-check replay t.json --html /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(run(2, "ulimit -f 8; pool-check replay t.json --html p"), HasSubstr("too large"));
}

TEST_F(Files, APipeInAFolderIsRefusedAndHidesNoOther) {
  const std::string out = run(2, "mkdir d; cp calm.toml d; mkfifo d/p.toml; pool-check d");
  EXPECT_THAT(out, HasSubstr("d/p.toml: this is not a regular file"));
  EXPECT_THAT(out, HasSubstr("1 holds"));
}

TEST_F(Files, PipesWorkAsInputsAndOutputs) {
  EXPECT_THAT(run(0, "bash -c 'pool-check <(cat calm.toml)'"), HasSubstr("1 holds"));
  EXPECT_THAT(run(0, "cat t.json | pool-check replay /dev/stdin"), HasSubstr("Replayed"));
  run(0, R"(mkfifo in out
    cat calm.toml >in &
    cat out >r.json &
    pool-check in --json out && wait $!)");
  EXPECT_EQ(report::parse_report(scratch.read("r.json")).results.size(), 1U);
}

TEST_F(Files, APipeThatNeverEndsHoldsNoCommand) {
  run(0, "mkfifo p");
  EXPECT_THAT(run(2, "pool-check p --time-limit 0.01"), HasSubstr("nothing writes to this pipe"));
  EXPECT_THAT(run(2, "exec 3<>p; pool-check fuzz p --time-limit 0.01"),
              HasSubstr("its end had not come before the time limit"));
  // Opening the pipe waits until pool-check has opened its own end.
  EXPECT_THAT(run(2, "pool-check replay p & exec 3>p; kill -TERM $!; wait $!"),
              HasSubstr("its end had not come before an interrupt"));
  EXPECT_THAT(run(2, "pool-check calm.toml --json p"), HasSubstr("nothing reads this pipe"));
}

TEST_F(Files, AnEndlessDeviceIsRefusedAtTheSizeLimit) {
  EXPECT_THAT(run(2, "pool-check /dev/zero"), HasSubstr("larger than the limit"));
}

TEST_F(Files, ATraceHasItsSourceAndNoPathOfTheBuilders) {
  run(0, "pool-check bug-65454 --variant tomcat --bound 1 --out .");
  const std::string text = scratch.read("bug-65454.tomcat.no-stranding.trace.json");
  EXPECT_THAT(text, HasSubstr(R"("file":"core/include/poolproof/detail/algorithm.hpp")"));
  EXPECT_THAT(text, Not(testing::ContainsRegex(R"("file":"[/.])")));
  EXPECT_THAT(report::parse_trace(text).sources, Not(testing::IsEmpty()));
}

TEST_F(Files, ATraceOfTooManyThreadsIsRefused) {
  const auto with_threads = [&](std::size_t threads) {
    report::TraceFile file = small_trace();
    file.trace.events.clear();
    for (std::size_t i = 0; i < threads; ++i) file.trace.events.push_back({std::to_string(i), "x"});
    scratch.write("t.json", to_json(file));
    return run(2, "pool-check replay t.json");
  };
  EXPECT_THAT(with_threads(64), HasSubstr("no-stranding is violated"));
  EXPECT_THAT(with_threads(65), HasSubstr("more than the limit of 64 threads"));
}

}  // namespace
}  // namespace poolproof::tests
