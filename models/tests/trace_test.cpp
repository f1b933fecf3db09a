// A trace as text, as a file and as a page.
#include <gmock/gmock.h>
#include <unistd.h>

#include <sstream>

#include "report/trace_file.hpp"
#include "tests/support.hpp"

namespace poolproof::report {
namespace {

using testing::HasSubstr;

TEST(Counterexample, HasAColumnForEachThreadAndFoldsTheUneventful) {
  EXPECT_EQ(counterexample(tests::small_trace(), Steps::eventful, 100),
            R"(demo on tomcat: 1 preemption (*), 5 steps (2 folded; --all-steps shows them)

  After setup: queue = none

 step  客户           worker 1
    2  reads ctl      :          pool.hpp:12
    4* :              times out  pool.hpp:31
    5  queues `late`  :          queue.hpp:7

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

/// Opens the page in Chromium with no network, runs `script`, and returns what that passes to
/// say().
std::string in_browser(const TraceFile& file, const std::string& script) {
  const tests::Scratch scratch;
  scratch.write("page.html",
                to_html(file, "outcome") + R"(<script>
    const said = [];
    const say = (id) => said.push(document.getElementById(id).textContent);
    const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", {key}));)" +
                    script + "; document.documentElement.textContent = said.join('|')</script>");
  const tests::Ran ran = scratch.run(
      std::string("HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run "
                  "--disable-background-networking --disable-component-update --disable-sync "
                  "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile ") +
      (geteuid() == 0 ? "--no-sandbox " : "") + R"(--dump-dom "file://$PWD/page.html")");
  EXPECT_EQ(ran.status, 0) << ran.err;
  return ran.out;
}

class Page : public testing::Test {
  void SetUp() override {
    if (tests::Scratch().run("command -v chromium").status != 0) GTEST_SKIP() << "needs chromium";
  }
};

TEST_F(Page, StepsWithTheKeysAndTheSlider) {
  EXPECT_THAT(
      in_browser(tests::small_trace(), R"(
    say("threads"); say("position");
    press("ArrowRight"); say("step");
    press("End"); press("ArrowRight"); say("position"); say("state"); say("source");
    said.push(document.querySelector(".violation[aria-current] b").textContent);
    document.getElementById("all").click(); press("ArrowLeft"); press("ArrowLeft"); say("step");
    slider.value = 0; slider.dispatchEvent(new Event("input")); say("step"))"),
      HasSubstr(">step客户worker 1source|step 2 of 5|worker 1: times out|step 5 of 5|queuelate|"
                "7  if (size &lt; capacity) push(task);|\u2715 no-stranding|worker 1: locks|"
                "main: makes the pool<"));
}

TEST_F(Page, ALongTraceHasRowsOnlyAroundTheCurrentStep) {
  TraceFile file = tests::small_trace();
  file.trace.events.resize(20'000, {"worker 1", "spins"});
  EXPECT_THAT(in_browser(file, R"(press("End"); say("position");
    said.push(document.querySelectorAll(".step").length);
    said.push(document.querySelector(".violation[aria-current] .number").textContent))"),
              HasSubstr(">step 20000 of 20000|1000|20000<"));
}

TEST_F(Page, KeepsUsersNamesAsText) {
  const std::string name = "</script><!--<img src=x><script>";
  TraceFile file = tests::small_trace();
  file.name = file.scenario = file.trace.message = name;
  file.trace.events[1] = {.thread = name, .text = '`' + name + '`', .state = {{name, name}}};
  const std::string text = "&lt;/script&gt;&lt;!--&lt;img src=x&gt;&lt;script&gt;";
  EXPECT_THAT(in_browser(file, R"(said.push(document.images.length); say("title"); say("step"))"),
              HasSubstr(">0|" + text + " on tomcat|" + text + ": " + text + '<'));
}

}  // namespace
}  // namespace poolproof::report
