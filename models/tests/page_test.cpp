// The replay page and the site, in a browser.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "report/trace_file.hpp"
#include "tests/support.hpp"

namespace poolproof::report {
namespace {

using testing::HasSubstr;

class Page : public testing::Test {
 protected:
  void SetUp() override {
    if (scratch.run("command -v chromium").status != 0) GTEST_SKIP() << "needs chromium";
  }

  void write(const TraceFile& file) { scratch.write("page.html", to_html(file, "outcome")); }

  /// Runs `script` in Chromium with no network, and returns what it has said. See browser.js.
  std::string in_browser(const std::string& script) {
    scratch.write("test.html",
                  "<meta charset=utf-8><body><script>" +
                      read_file(POOLPROOF_SOURCE "/models/tests/browser.js", 1U << 20U) +
                      "report(async () => {" + script + "})</script>");
    const tests::Ran ran = scratch.run(
        std::string("HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run "
                    "--disable-background-networking --disable-component-update --disable-sync "
                    "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
                    "--allow-file-access-from-files --virtual-time-budget=20000 ") +
        (geteuid() == 0 ? "--no-sandbox " : "") + R"(--dump-dom "file://$PWD/test.html")");
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  const tests::Scratch scratch;
};

TEST_F(Page, StepsWithTheKeysTheSliderAndLinks) {
  write(tests::small_trace());
  EXPECT_THAT(in_browser(R"(
    await visit("page.html"); say("th"); say("#position");
    press("ArrowRight"); press("ArrowRight"); say("#step");
    press("End"); press("ArrowRight"); say("#position"); say("dt, dd"); say("#source");
    say(".violation[aria-current] b");
    await sleep(1000); said.push(page.location.hash);
    one("#all").click(); say("th");
    one("#slider").value = 0; one("#slider").dispatchEvent(new Event("input")); say("#step");
    one("a[href='#step-4']").click(); await sleep(1000); said.push(page.location.hash);
    for (const step of [4, 1, 99]) {
      await visit("page.html#step-" + step); say("#position"); said.push(one("#all").checked);
    }
    page.location.hash = "#step-5"; await sleep(100); say("#position");)"),
              HasSubstr(">step,客户,worker 1,source|step 2 of 5|worker 1: times out|step 5 of 5|"
                        "queue,late|7  if (size &lt; capacity) push(task);|\u2715 no-stranding|"
                        "#step-5|step,客户,worker 1,main,source|main: makes the pool|#step-4|"
                        "step 4 of 5|false|step 1 of 5|true|step 2 of 5|false|step 5 of 5<"));
}

TEST_F(Page, MarksPreemptionsAndACycleAndHasRowsOnlyAroundTheCurrentStep) {
  TraceFile file = tests::small_trace();
  auto& events = file.trace.events;
  events.resize(20'000, {.thread = "worker 1", .text = "spins", .eventful = false});
  events[9'999].preempts = true;
  events[19'998].repeats = events[19'999].repeats = true;
  write(file);
  EXPECT_THAT(in_browser(R"js(
    await visit("page.html"); say(".step .number"); say(".phase"); say(".repeats .number");
    say(".step:has(.preempts) :is(.number, .preempts)");
    press("p"); say("#step"); one("#preemption").click(); say("#position"); press("p");
    say("#position");
    one("#all").click(); press("End"); said.push(all(".step").length);
    say(".violation[aria-current] .number");)js"),
              HasSubstr(">2,3,4,5,10000,19999,20000|From here, the steps repeat for ever|"
                        "19999,20000|3,preempts 客户,10000,counts as a preemption|"
                        "worker 1: locks (preempts 客户)|step 10000 of 20000|step 3 of 20000|"
                        "1000|20000<"));
}

TEST_F(Page, IsLegibleOnAPhoneAndInBothSchemes) {
  const tests::Ran ran = scratch.run(
      "pool-check two-core-raises --variant jdk --bound 1 --out . && "
      "pool-check replay *.trace.json --html page.html");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(in_browser(R"js(
    for (const scheme of ["light", "dark"]) {
      await visit("page.html", 1200, scheme); one("#all").click(); one("#finding").open = true;
      said.push(page.matchMedia("(prefers-color-scheme: dark)").matches); sayFaintText();
    }
    await visit("page.html", 390); say("#finding-title");
    const hidden = new Set();
    for (const row of all(".step")) {
      for (const node of [row.querySelector(".event"), row.querySelector(".who"), ...all("dt")]) {
        if (!isInSight(node)) hidden.add(node.textContent);
      }
      press("ArrowDown");
    }
    said.push(`hidden: ${[...hidden]}`); say("dt");
    said.push(page.document.documentElement.scrollWidth);)js"),
              HasSubstr(">false|faint: |true|faint: |Finding two-core-raises, and its workaround|"
                        "hidden: |run state,count,core,max,queue,workers|390<"));
}

TEST_F(Page, KeepsUsersNamesAsText) {
  const std::string name = "</script><!--<img src=x><script>";
  TraceFile file = tests::small_trace();
  file.name = file.scenario = file.trace.message = name;
  file.trace.events[1] = {.thread = name, .text = '`' + name + '`', .state = {{name, name}}};
  file.trace.events[2].preempted = name;
  write(file);
  const std::string text = "&lt;/script&gt;&lt;!--&lt;img src=x&gt;&lt;script&gt;";
  EXPECT_THAT(in_browser(R"(await visit("page.html"); said.push(all("img").length);
                            say("#title"); say("#step"); say(".preempts");)"),
              HasSubstr(fmt::format(">0|{0} on tomcat|{0}: {0}|preempts {0}<", text)));
}

TEST_F(Page, TheSiteLeadsFromAClaimToACounterexampleAndBackAndKeepsNamesAsText) {
  const tests::Ran ran = scratch.run(R"(
    cp ")" POOLPROOF_SOURCE R"(/models/catalog/shutdown-backout.toml" '<img src=x> #1?%.toml' &&
    pool-check ./*.toml --variant jdk --variant jdk-hardened --bound 1 --html made &&
    rm -r poolproof-traces && mv made site)");
  ASSERT_EQ(ran.status, 0) << ran.err;
  const std::string name = "&lt;img src=x&gt; #1?%";
  EXPECT_THAT(in_browser(R"js(
    for (const scheme of ["light", "dark"]) {
      await visit("site/index.html", 390, scheme); sayFaintText();
    }
    said.push(page.document.documentElement.scrollWidth <= 390, all("img").length);
    say("#claims + div tr:nth-child(3) td");
    one("#claims + div a").click(); await sleep(100); say(":target");
    say(":target + div td");
    await follow(":target + div a"); say("#title"); say("#verdict b");
    await follow("#up"); say(".cards h3 code");
    said.push(one(".cards").textContent.includes("Let every submitter return"));)js"),
              HasSubstr(fmt::format(
                  ">faint: |faint: |true|0|our search,FAILS in 1/1,-,-,holds in 1,-|no-lost-task|"
                  "{0},jdk,shutdown-backout,expected|{0} on jdk|no-lost-task is violated: |"
                  "shutdown-backout|true<",
                  name)));
}

TEST(Site, PutsWhatIsUnexpectedFirstAndSaysWhenATraceIsMissing) {
  const tests::Scratch scratch;
  scratch.write("mine.toml", "setup = ['assert queued 1']\n[pool]\ncore = 1\nmax = 2\n");
  EXPECT_EQ(scratch.run("pool-check mine.toml --variant jdk --json r.json --html site").status, 1);
  EXPECT_THAT(scratch.read("site/index.html"),
              testing::ContainsRegex("totals alarm.*Unexpected.*central claims.*no known finding"));
  EXPECT_THAT(scratch.read("site/counterexamples/mine.jdk.assertion.html"), HasSubstr("queued 1"));

  EXPECT_EQ(scratch.run("rm -r poolproof-traces; pool-check summary r.json --html site").status, 1);
  EXPECT_THAT(scratch.read("site/index.html"), HasSubstr("mine (its trace is missing)"));
}

TEST(Site, JoinsReportsOfOneKindUnlessAResultWouldBeHidden) {
  const tests::Scratch scratch;
  scratch.write("mine.toml", "setup = ['execute a']\n[pool]\ncore = 1\nmax = 2\n");
  const tests::Ran ran = scratch.run(
      "pool-check mine.toml --variant jdk --json a.json && cp a.json again.json && "
      "pool-check mine.toml --variant tomcat --json b.json && "
      "pool-check summary a.json b.json again.json --html site");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(scratch.read("site/index.html"),
              testing::ContainsRegex("expected: 2 holds.*expected: 1 holds"));
}

TEST(Site, IsRefusedBeforeTheWorkIfItCannotBeWrittenOrWouldOverwriteAReport) {
  const tests::Scratch scratch;
  scratch.write("file", "mine");
  for (const std::string flags : {"--html file", "--html -", "--html s --json s/index.html"}) {
    const tests::Ran ran = scratch.run("pool-check " + flags);
    EXPECT_EQ(ran.status, 2) << flags;
    EXPECT_EQ(ran.out, "");
  }
  EXPECT_EQ(scratch.read("file"), "mine");
}

}  // namespace
}  // namespace poolproof::report
