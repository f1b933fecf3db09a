// The scenario format: what it reads, what it refuses, and what it prints.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "pool/scenario/files.hpp"
#include "pool/scenario/format.hpp"
#include "pool/scenario/validate.hpp"
#include "tests/support.hpp"

namespace poolproof::scenario {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view every_step = R"(description = "Quotes \" and \\ and \n and 線"
variants = ["tomcat", "tomcat-hardened"]
bound = "none"
setup = ["prestart", "expire", "assert task_count 0", "core-timeout off"]
[pool]
core = 1
max = 3
queue = 2
order = "priority"
core_timeout = true
rejection = "discard-oldest"
[tasks]
z = ["wait go", "hold", "throw", "priority -2"]
"a.b" = ["throw before", "throw after", "throw rejected"]
[threads]
zed = ["submit z", "execute a.b", "execute-timed c", "open go", "cancel z", "get z", "remove c"]
"my client" = ["purge", "set-core 2", "set-max -1", "set-keep-alive 5", "core-timeout on",
  "renew-threads", "fail-spawn", "fail-spawn null", "await-idle", "shutdown", "shutdown-now",
  "await-termination", "destroy"]
[expect]
tomcat = ["termination", "deadlock"]
)";

/// A valid pool on lines 1 to 3.
std::string pool_and(std::string_view rest) {
  return "[pool]\ncore = 1\nmax = 2\n" + std::string(rest);
}

/// Steps on line 5, and more from line 6.
std::string client(std::string_view steps, std::string_view rest = "") {
  return pool_and(fmt::format("[threads]\nc = [{}]\n{}", steps, rest));
}

std::string numbered(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

void expect_refusal(const std::string& text, int line, const std::string& cause) {
  EXPECT_THAT([&] { parse(text, "f.toml"); },
              ThrowsMessage<BadInput>(testing::AllOf(
                  testing::StartsWith(fmt::format("f.toml:{}: ", line)), HasSubstr(cause))))
      << text.substr(0, 300);
}

TEST(ScenarioFormat, ReadsEveryKeyAndKeepsTheFilesOrder) {
  const Scenario scenario = parse(every_step);
  EXPECT_EQ(scenario.description, "Quotes \" and \\ and \n and 線");
  EXPECT_THAT(scenario.variants, ElementsAre("tomcat", "tomcat-hardened"));
  EXPECT_EQ(scenario.bound, std::nullopt);
  EXPECT_EQ(scenario.pool,
            (PoolShape{1, 3, 2, QueueOrder::priority, true, Rejection::discard_oldest}));
  EXPECT_EQ(scenario.setup[2], (Step{.verb = Verb::assert_stat, .stat = Stat::task_count}));
  EXPECT_EQ(scenario.tasks[0].name, "z");
  EXPECT_EQ(scenario.tasks[0].steps[3], (Step{.verb = Verb::priority, .number = -2}));
  EXPECT_EQ(scenario.threads[1].name, "my client");
  EXPECT_EQ(scenario.threads[1].steps.back().line, 19);
  EXPECT_THAT(scenario.expect.at("tomcat"), ElementsAre("deadlock", "termination"));

  std::set<Verb> verbs;
  for (const Step* step : steps_of(scenario)) verbs.insert(step->verb);
  EXPECT_EQ(verbs.size(), static_cast<std::size_t>(Verb::assert_stat) + 1);
}

TEST(ScenarioFormat, FillsInTheDefaults) {
  // Each is spelt out, since one left to its struct would be compared with itself.
  const Scenario scenario = parse(client("'shutdown'"));
  EXPECT_EQ(scenario.bound, 2);
  EXPECT_EQ(scenario.pool,
            (PoolShape{1, 2, std::nullopt, QueueOrder::fifo, false, Rejection::abort}));
  EXPECT_EQ(variants_of(scenario).size(), 5U);
  EXPECT_THAT(scenario.expect, testing::IsEmpty());
}

// The tests that compare scenarios see no more than this does.
TEST(ScenarioFormat, StepsThatDifferInAnyWordAreUnequal) {
  const Step step = parse_step("assert queued 1");
  EXPECT_EQ(step, parse_step("assert  queued 1"));
  EXPECT_NE(step, parse_step("assert queued 2"));
  EXPECT_NE(step, parse_step("assert active 1"));
  EXPECT_NE(parse_step("execute a"), parse_step("execute b"));
  EXPECT_NE(parse_step("execute a"), parse_step("submit a"));
}

TEST(ScenarioFormat, PrintsWhatItCanReadBack) {
  const Scenario scenario = parse(every_step);
  EXPECT_EQ(parse(to_toml(scenario)), scenario);
  const Selection catalog = load_all({});
  EXPECT_THAT(catalog.errors, testing::IsEmpty());
  ASSERT_GT(catalog.files.size(), 20U);
  for (const ScenarioFile& file : catalog.files) {
    EXPECT_EQ(parse(to_toml(file.scenario)), file.scenario) << file.name;
  }
}

TEST(ScenarioFormat, ReadsFilesAsPeopleSaveAndTypeThem) {
  const Scenario clean = parse(client("'execute a', 'shutdown-now'"));
  EXPECT_EQ(parse("\uFEFF[Pool]\r\nCORE = 1\r\nmax = 2\r\n[threads]\r\n"
                  "c = ['  Execute \t a\u00A0', 'shutdownNow']"),
            clean);
  EXPECT_EQ(parse(client("'execute\u3000a', 'SHUTDOWN\u2013NOW'")), clean);
  EXPECT_EQ(parse_step("set-max \uFF13").number, 3);
}

TEST(ScenarioFormat, MatchesNamesInAnyScriptWhateverTheirCaseOrForm) {
  const Scenario scenario =
      parse(client("'execute Caf\u00E9', 'execute ЗАДАЧА', 'open 門'",
                   "[tasks]\n\"cafe\u0301\" = ['wait 門']\n\"задача\" = ['hold']"));
  EXPECT_EQ(scenario.tasks[0].name, "Caf\u00E9");
  EXPECT_EQ(scenario.tasks[1].name, "ЗАДАЧА");
  EXPECT_EQ(parse(to_toml(scenario)), scenario);
}

TEST(ScenarioFormat, TakesBareKeysInAnyScript) {
  const Scenario scenario =
      parse(client("'execute 長い'", "клиент = ['shutdown']\n[tasks]\n  長い=['hold']"));
  EXPECT_EQ(scenario.threads.at(1).name, "клиент");
  EXPECT_EQ(scenario.tasks.at(0).name, "長い");
}

TEST(ScenarioFormat, OffersTheNearestWord) {
  expect_refusal("bund = 2\n", 1, "unknown key `bund`; did you mean `bound`?");
  expect_refusal(pool_and("rejecton = 'abort'"), 4, "did you mean `rejection`?");
  expect_refusal(pool_and("rejection = 'callerrun'"), 4, "did you mean `caller-runs`?");
  expect_refusal("[pool]\nmaximum = 2", 2, "did you mean `max`?");
  expect_refusal(client("\n'shutdown',\n'exceute a'"), 7, "did you mean `execute`?");
  expect_refusal(client("'fail-spawn nul'"), 5, "did you mean `fail-spawn null`?");
  expect_refusal("variants = ['tomcta']", 1, "unknown variant `tomcta`; did you mean `tomcat`?");
  expect_refusal("[expect]\njdk = ['stranding']", 2, "did you mean `no-stranding`?");
  expect_refusal("setup = ['assert queue 1']", 1, "did you mean `queued`?");
  expect_refusal(client("'open gate', 'wait gat'"), 5, "nothing opens; did you mean `gate`?");
  expect_refusal(client("'execute long'", "[tasks]\nlnog = ['hold']"), 7,
                 "no step gives the task `lnog`; did you mean `long`?");
  expect_refusal(client("'submit long', 'get lung'"), 5, "no step gives; did you mean `long`?");
}

TEST(ScenarioFormat, RefusesMalformedFiles) {
  expect_refusal("", 1, "empty");
  expect_refusal("# only a comment\n", 1, "empty");
  expect_refusal(pool_and("queue = "), 4, "not TOML");
  expect_refusal(pool_and("[="), 4, "not TOML");
  expect_refusal(pool_and("queue = «1»"), 4, "not TOML");
  expect_refusal(std::string("\xFF\xFE[\0p\0", 6), 1, "UTF-8");
  expect_refusal("setup = ['shutdown']", 1, "`[pool]` is missing");
  expect_refusal("\n[pool]\ncore = 1", 2, "needs `max`");
  expect_refusal("core = 1", 1, "belongs under `[pool]`");
  expect_refusal("pool = 3", 1, "must be a table");
  expect_refusal(pool_and(""), 1, "no step");
  expect_refusal(pool_and("Max = 3"), 4, "set twice");
  expect_refusal(pool_and("queue = 1.5"), 4, "whole number");
  expect_refusal(pool_and("core_timeout = 'yes'"), 4, "true or false");
  expect_refusal(client("'shutdown'", "setup = ['execute a']"), 6, "above the first");
  expect_refusal(client("3"), 5, "texts in quotes");
  expect_refusal(client("' '"), 5, "empty");
  expect_refusal(client("'execute'"), 5, "`execute TASK`");
  expect_refusal(client("'set-core 1.5'"), 5, "not a whole number");
  expect_refusal(client(R"("execute \u001b[2J")"), 5, "`execute \uFFFD[2J` has a name that has a");
}

TEST(ScenarioFormat, RefusesScenariosThatMakeNoSense) {
  expect_refusal("[pool]\ncore = 3\nmax = 2", 2, "core (3) is above max (2)");
  expect_refusal("[pool]\ncore = 0\nmax = 0", 3, "from 1 to");
  expect_refusal("[pool]\ncore = 0\nmax = 4294967297", 3, "from 1 to");
  expect_refusal(client("'execute a'", "d = ['submit A']"), 6, "twice");
  expect_refusal(client("'execute a', 'cancel a'"), 5, "`submit a`");
  expect_refusal(client("'destroy'", "d = ['destroy']"), 6, "only once");
  expect_refusal(client("'hold'"), 5, "only in a task");
  expect_refusal(client("'expire'"), 5, "only in the setup");
  expect_refusal("setup = ['destroy']\n" + pool_and(""), 1, "only in a thread or a task");
  expect_refusal(client("'purge'", "[tasks]\na = ['execute a']"), 7, "gives itself");
  expect_refusal(client("'purge'", "[tasks]\na = ['execute b']\nb = ['execute a']"), 7,
                 "by way of");
  expect_refusal(client("'execute a'", "[tasks]\na = ['throw', 'hold']"), 7, "never reached");
  expect_refusal(client("'execute a'", "[tasks]\na = ['priority 1']"), 7, "needs `order");
  expect_refusal(pool_and("queue = 0\norder = 'priority'"), 5, "hand-off");
}

TEST(ScenarioFormat, RefusesVariantsThatCannotPlayIt) {
  const std::string hand_off = pool_and("queue = 0\n[threads]\nc = ['execute a']\n");
  EXPECT_EQ(variants_of(parse(hand_off)).size(), 2U);
  expect_refusal("\nvariants = ['tomcat']\n" + hand_off, 2, "`tomcat` has no direct hand-off");
  expect_refusal(hand_off + "d = ['renew-threads']", 4, "no variant has both");
  expect_refusal(client("'renew-threads'", "[expect]\njdk = []"), 7, "no thread renewal");
  expect_refusal("variants = ['jdk']\n" + client("'purge'", "[expect]\ntomcat = []"), 8,
                 "not among");
}

// The limits are those of docs/scenarios.md.
TEST(ScenarioFormat, TakesInputUpToEachLimitAndNoFurther) {
  const auto at_limit = [](const auto& make, std::size_t most, int line) {
    EXPECT_NO_THROW(parse(make(most)));
    expect_refusal(make(most + 1), line, "limit");
  };
  at_limit([](auto n) { return client(numbered("'execute t{}',", n)); }, 64, 5);
  at_limit([](auto n) { return client(numbered("'open g{}',", n)); }, 64, 5);
  at_limit([](auto n) { return client(numbered("'purge',", n)); }, 1000, 5);
  at_limit([](auto n) { return client("'purge'", numbered("t{} = []\n", n - 1)); }, 16, 21);
  at_limit([](auto n) { return client("'open " + std::string(n, 'g') + "'"); }, 120, 5);
  at_limit([](auto n) { return (client("'purge'") + std::string(n, '\n')).substr(0, n); }, 65536,
           1);
}

TEST(ScenarioFormat, SurvivesTheDeepestNestingThatFitsInAFile) {
  expect_refusal(numbered("a.", limit::dots) + "a = 1", 1, "unknown key");
  expect_refusal(numbered("a.", limit::file_bytes / 2 - 4) + "a = 1", 1, "limit");
  expect_refusal("a = " + std::string(limit::file_bytes - 4, '['), 1, "nested");
}

TEST(ScenarioFormat, ValidatesAScenarioBuiltInMemory) {
  Scenario scenario{.threads = {{"c", {{.verb = Verb::execute, .name = "a"}}}}};
  EXPECT_FALSE(validate(scenario));
  scenario.threads[0].steps[0].name = "two words";
  EXPECT_THAT(validate(scenario).value().cause, HasSubstr("one word"));
}

TEST(ScenarioFiles, OneBadFileDoesNotHideTheOthers) {
  const tests::Scratch scratch;
  scratch.write("a/same.toml", client("'purge'"));
  scratch.write("b/same.TOML", client("'purge'"));
  scratch.write("bad.toml", client("'prge'"));
  scratch.write(".hidden.toml", "junk");
  const Selection selection = load_all({scratch.path(""), scratch.path("a/same.toml"), "bug-65454",
                                        "bug-6545", "/dev/zero", "no.toml"});
  ASSERT_EQ(selection.files.size(), 3U);
  EXPECT_EQ(selection.files[0].name, scratch.path("a/same"));
  EXPECT_EQ(selection.files[2].name, "bug-65454");
  EXPECT_THAT(selection.errors,
              ElementsAre(HasSubstr("bad.toml:5: "), HasSubstr("did you mean `bug-65454`?"),
                          HasSubstr("limit of 64 KiB"), HasSubstr("No such file")));
}

}  // namespace
}  // namespace poolproof::scenario
