// A trace as text, and as a file.
#include <gmock/gmock.h>

#include <sstream>

#include "report/trace_file.hpp"
#include "tests/support.hpp"

namespace poolproof::report {
namespace {

using testing::HasSubstr;

TEST(Counterexample, HasAColumnForEachThreadAndFoldsTheUneventful) {
  EXPECT_EQ(counterexample(tests::small_trace(), Steps::eventful, 100),
            R"(demo on tomcat: 1 preemption (*), 5 steps (1 folded; --all-steps shows them)

  After setup: queue = none

 step  客户           worker 1
    2  reads ctl      :          pool.hpp:12
    3* :              locks      pool.hpp:30
    4  :              times out  pool.hpp:31
    5  queues `late`  :          queue.hpp:7

  * Step 3 preempts 客户.
  At the end: queue = late
  no-stranding is violated: `late` waits.
  It matches no known finding.
)");
}

TEST(Counterexample, ShowsEveryStepWhenAsked) {
  const std::string text = counterexample(tests::small_trace(), Steps::all, 100);
  EXPECT_THAT(text, HasSubstr("-- setup --\n    1  makes the pool"));
  EXPECT_THAT(text, testing::ContainsRegex(R"(3\* : +: +locks)"));
}

TEST(Counterexample, ShowsTheSetupIfThatIsWhereItFails) {
  checker::Trace trace = tests::small_trace().trace;
  trace.events.resize(1);
  EXPECT_THAT(counterexample(trace, Steps::eventful, 100), HasSubstr("makes the pool"));
}

TEST(Counterexample, ShowsTheReadsOnEitherSideOfAnotherThreadsWrite) {
  const auto quiet = [](const char* thread, const char* text) {
    return checker::Event{.thread = thread, .text = text, .eventful = false};
  };
  const checker::Trace trace{.events = {quiet("one", "reads max = 2"),
                                        quiet("one", "reads max = 2"),
                                        quiet("one", "reads core = 1"),
                                        quiet("two", "reads max = 2"),
                                        {"two", "sets max = 1"},
                                        quiet("two", "reads max = 1"),
                                        quiet("one", "reads max = 1"),
                                        quiet("one", "reads max = 1"),
                                        {"one", "ends"}}};
  EXPECT_THAT(eventful_steps(trace), testing::ElementsAre(1, 4, 6, 8));
}

/// The one trace that a search of that scenario saves for the property.
checker::Trace trace_of(const std::string& arguments, const std::string& property) {
  const tests::Scratch scratch;
  const std::string command = "pool-check " + arguments + " --out . >/dev/null; cat *.";
  return parse_trace(scratch.run(command + property + ".trace.json").out).trace;
}

TEST(Counterexample, OfASearchMarksTheVeryStepThatPreemptsAndNamesTheThreadThatItStops) {
  for (const std::string engine : {"native", "relacy"}) {
    const checker::Trace trace =
        trace_of("setter-race --variant jdk --bound 1 --engine " + engine, "size-limits");
    const auto mark = std::ranges::find(trace.events, true, &checker::Event::preempts);
    ASSERT_NE(mark, trace.events.end());
    EXPECT_EQ(mark->preempted, mark[-1].thread);
    EXPECT_NE(mark->preempted, mark->thread);
    const std::string text = counterexample(trace, Steps::eventful, 200);
    EXPECT_THAT(text, HasSubstr(std::to_string(mark - trace.events.begin() + 1) + "* "));
    EXPECT_THAT(text, HasSubstr("reads max = "));
    EXPECT_THAT(text, HasSubstr("| core = 3 | max = 2 |"));
  }
}

TEST(Counterexample, OfALivelockEndsWithOneTurnOfItsCycle) {
  const checker::Trace trace = trace_of("renewal-spin --variant tomcat --bound 0", "deadlock");
  const auto& events = trace.events;
  const auto turn = std::ranges::count(events, true, &checker::Event::repeats);
  ASSERT_THAT(turn, testing::AllOf(testing::Gt(1), testing::Lt(30)));
  for (auto event = events.end() - turn; event != events.end(); ++event) {
    EXPECT_TRUE(event->repeats);
    EXPECT_EQ(event->text, event[-turn].text);
  }
  EXPECT_THAT(eventful_steps(trace), testing::Contains(events.size() - turn));
  EXPECT_THAT(counterexample(trace, Steps::eventful, 200), HasSubstr("the steps repeat for ever"));
}

TEST(Counterexample, OfAPoolNamesWhoIsBlockedAndNumbersNoObject) {
  const tests::Scratch scratch;
  scratch.write("mine.toml", R"(pool = {core = 1, max = 1}
    tasks = {parent = ["submit child", "get child"]}
    threads = {waiter = ["execute parent", "await-termination"]})");
  const std::string text = scratch.run("pool-check mine.toml --variant tomcat --all-steps").out;
  EXPECT_THAT(text, testing::ContainsRegex("(Task `parent`|Thread `waiter`) is still blocked"));
  EXPECT_THAT(text, HasSubstr("takes the lock of a future"));
  EXPECT_THAT(text, testing::Not(
                        testing::ContainsRegex("(atomic|mutex|condition|variable|address) [0-9]")));
}

TEST(Counterexample, MovesColumnsCloserToFitTheWidth) {
  checker::Trace trace = tests::small_trace().trace;
  for (checker::Event& event : trace.events) event.text = std::string(40, 'x');
  const std::string text = counterexample(trace, Steps::all, 80);
  EXPECT_THAT(text, testing::ContainsRegex("x{40} +pool.hpp:30"));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(display_width(line), 80U) << line;
  }
}

TEST(TraceFile, StandsAloneWithItsSourceLinesAndRepairs) {
  const tests::Scratch scratch;
  scratch.write("code.hpp", "first\n    second();\n");
  TraceFile file = tests::small_trace();
  file.name = "../up/demo";
  file.without = {"replacement"};
  file.trace.events[0].file = scratch.path("code.hpp");
  file.trace.events[0].line = 2;
  const std::string name =
      "out/%2E.%2Fup%2Fdemo.tomcat-without-replacement.no-stranding.trace.json";
  EXPECT_EQ(save_trace(file, scratch.path("out")), scratch.path(name));

  const TraceFile read = parse_trace(scratch.read(name));
  EXPECT_EQ(read.sources.at("code.hpp:2"), "    second();");
  EXPECT_EQ(read.sources.at("code.hpp:1"), "first");
  file.sources = read.sources;
  for (checker::Event& event : file.trace.events) {
    event.file = std::filesystem::path(event.file).filename();  // None is the project's.
  }
  EXPECT_EQ(read, file);
}

TEST(TraceFile, OfTheFirstFormatNamesThePreemptedThreadToo) {
  std::string text = to_json(tests::small_trace());
  const std::string field = R"(,"preempted":"客户")";
  text.erase(text.find(field), field.size());
  EXPECT_EQ(parse_trace(text), tests::small_trace());
}

TEST(TraceFile, RefusesWhatIsNotOne) {
  const auto expect_refusal = [](const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { parse_trace(text); }, testing::ThrowsMessage<BadInput>(HasSubstr(cause)));
  };
  expect_refusal("", "line 1");
  expect_refusal(R"({"format": 2})", "its format is 2");
  expect_refusal(R"({"format": 1, "results": []})", "'choices' not found");
  expect_refusal(R"({"format": 1, "choices": [1e30]})", "out of range");
  expect_refusal(std::string(100'000, '[') + std::string(100'000, ']'), "cannot be read");
}

}  // namespace
}  // namespace poolproof::report
