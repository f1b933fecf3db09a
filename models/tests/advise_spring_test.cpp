// `pool-check advise` on Spring Boot's files.
#include <gmock/gmock.h>

#include "tests/advice.hpp"

namespace poolproof::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

Advice on_properties(const std::string& text, const std::string& flags = "") {
  return advice_on({{"application.properties", text}}, flags);
}

Advice on_yaml(const std::string& text, const std::string& flags = "") {
  return advice_on({{"application.yml", text}}, flags);
}

TEST(Spring, EachWayOfWritingAPropertyGivesTheSamePool) {
  for (const char* text :
       {"server.tomcat.threads.min-spare=16",
        ("\xEF\xBB\xBF# caf\xE9\r\n! server.tomcat.threads.max=1\r\n"
         "  server.tomcat.threads.minSpare : 16 \r\n"),
        "a=b\rserver.tomcat.threads.min_spare 16\r",
        "server.tomcat.threads.\\\r\n    min-spare=1\\\n  6\n",
        "# a comment does not go on \\\nserver.tomcat.threads.min-spare=\\u00316",
        "path=C:\\\\\nserver.tomcat.threads.min-spare=16\nlist=a,\\\nserver.tomcat.threads.max=1",
        "server.tomcat.threads.min-spare=1\nserver.tomcat.threads.min-spare=16",
        "my.size=${INNER:16}\nserver.tomcat.threads.min-spare=${OUTER:${my.size}}",
        "server.tomcat.threads.min-spare=16\nserver.tomcat.threads.max=0"}) {
    EXPECT_EQ(on_properties(text).pools, Lines{"tomcat 16 200 unbounded"}) << text;
  }
}

TEST(Spring, EachWayOfWritingYamlGivesTheSamePool) {
  for (const char* text :
       {"server:\n  tomcat:\n    threads:\n      min-spare: 16  # Enough.\n",
        "\xEF\xBB\xBF---\r\nserver.tomcat:\r\n  threads.minSpare: '16'\r\n...\r\n",
        "server: {tomcat: {threads: {min_spare: 0x10}}}", "server.tomcat.threads.min-spare: 020",
        ("base: &base {min-spare: 1, max: 200}\n"
         "server.tomcat.threads:\n  min-spare: 1_6\n  <<: *base\n"),
        "version: @project.version@\nserver.tomcat.threads.min-spare: ${SPARE:16}",
        "server.tomcat.threads.min-spare: 1\n---\n---\nserver.tomcat.threads.min-spare: 16"}) {
    EXPECT_EQ(on_yaml(text).pools, Lines{"tomcat 16 200 unbounded"}) << text;
  }
}

TEST(Spring, TheTaskExecutorsCoreThreadsTimeOutUnlessItIsToldOtherwise) {
  const Advice usual = on_properties("spring.task.execution.pool.max-size=16");
  EXPECT_EQ(usual.pools, Lines{"jdk 8 16 unbounded"});
  EXPECT_THAT(usual.findings.at(0), Contains("below-core-stall"));
  EXPECT_THAT(usual.text, HasSubstr("Max 16 is never reached"));
  const Advice told =
      on_yaml("spring.task.execution.pool: {allowCoreThreadTimeout: off, queue-capacity: 50}");
  EXPECT_EQ(told.pools, Lines{"jdk 8 2147483647 50"});
  EXPECT_THAT(told.findings.at(0), Not(Contains("below-core-stall")));
}

TEST(Spring, AKeepAliveUnderASecondStopsThePoolFromStarting) {
  const std::string key = "spring.task.execution.pool.keep-alive=";
  for (const char* enough : {"60s", "1000", "2M", "PT1M30.5S", "p1d"}) {
    EXPECT_EQ(on_properties(key + enough).status, 0) << enough;
  }
  for (const char* little : {"60", "999ms", "PT0.5S"}) {
    EXPECT_THAT(on_properties(key + little).text, HasSubstr("keep-alive comes to 0")) << little;
  }
  EXPECT_THAT(on_properties(key + "60 seconds").text, HasSubstr("is not a duration"));
}

TEST(Spring, AnswersForEachProfileThatChangesAPool) {
  const std::string text =
      "server.tomcat.threads.max: 50\nspring.profiles.group.all: [prod, eu]\n"
      "---\nspring.config.activate.on-profile: prod\nserver.tomcat.threads.max: 400\n"
      "---\nspring.profiles: test\nother: 1\n"
      "---\nspring.config.activate.on-profile: prod & eu & !us\nserver.tomcat.threads.min-spare: "
      "40\n";
  EXPECT_EQ(on_yaml(text).pools, (Lines{"tomcat 10 50 unbounded", "tomcat 10 400 unbounded",
                                        "tomcat 40 400 unbounded"}));
  EXPECT_EQ(on_yaml(text, "--profile all").pools, Lines{"tomcat 40 400 unbounded"});
  EXPECT_EQ(on_yaml(text, "--profile all,us").pools, Lines{"tomcat 10 400 unbounded"});
  EXPECT_THAT(on_yaml(text, "--profile prd").text,
              HasSubstr("No document is for the profile `prd`"));
}

TEST(Spring, NamesEachProfileThatAnAnswerIsFor) {
  const std::string base = "server.tomcat.threads.max=50\n#---\nserver.tomcat.threads.max=60\n";
  const std::string on = "spring.config.activate.on-profile";
  const Advice listed = on_properties(base + on + "[0]=prod\n" + on + "[1]=stage\n");
  EXPECT_EQ(listed.pools, (Lines{"tomcat 10 50 unbounded", "tomcat 10 60 unbounded"}));
  EXPECT_THAT(listed.text, HasSubstr("profile prod or stage)"));
  const Advice negated = on_properties(base + on + "=!dev\n");
  EXPECT_EQ(negated.pools, (Lines{"tomcat 10 60 unbounded", "tomcat 10 50 unbounded"}));
  EXPECT_THAT(negated.text, HasSubstr("profile dev)"));
  EXPECT_THAT(on_properties("spring.profiles.active=a\n" + base + on + "=a\n").text,
              HasSubstr("profile a)"));
}

TEST(Spring, AnEnvironmentVariableOverridesTheFiles) {
  const std::string text =
      "server.tomcat.threads.max=${my.threads:50}\n#---\n"
      "spring.config.activate.on-profile=prod\nserver.tomcat.threads.max=60\n";
  for (const auto& [variable, pool] : std::map<std::string, std::string>{
           {"SERVER_TOMCAT_THREADS_MAX=70", "tomcat 10 70 unbounded"},
           {"SERVER_TOMCAT_THREADS_MINSPARE=20", "tomcat 20 50 unbounded"},
           {"SERVER_TOMCAT_THREADS_MIN_SPARE=20", "tomcat 20 50 unbounded"},
           {"MY_THREADS=80", "tomcat 10 80 unbounded"},
           {"SPRING_PROFILES_ACTIVE=prod", "tomcat 10 60 unbounded"}}) {
    const Advice advice = on_properties(text, "--set " + variable);
    EXPECT_EQ(advice.pools.at(0), pool) << variable;
    EXPECT_THAT(advice.text, Not(HasSubstr("Boot ignores")));
  }
  EXPECT_EQ(on_properties("", "--set SPRING_TASK_EXECUTION_POOL_CORESIZE=3").pools,
            Lines{"jdk 3 2147483647 unbounded"});
}

TEST(Spring, APlaceholderInCapitalsIsNoOtherSpellingOfAKey) {
  for (const char* text : {"max-threads=7\nserver.tomcat.threads.max=${MAX_THREADS:50}",
                           "threads=${THREADS:50}\nserver.tomcat.threads.max=${threads}",
                           "my.maxThreads=50\nserver.tomcat.threads.max=${my.max-threads:7}"}) {
    EXPECT_EQ(on_properties(text).pools, Lines{"tomcat 10 50 unbounded"}) << text;
  }
}

TEST(Spring, WhatItSaysToWriteTakesTheFindingsOutOfOrdinaryService) {
  const std::string text = "server.tomcat.threads.max=50\nspring.task.execution.pool.core-size=4\n";
  const Advice before = on_properties(text);
  EXPECT_THAT(before.text, Not(HasSubstr("No known finding")));
  std::string edited = text;
  for (const std::string line : {"server.tomcat.threads.min-spare=50",
                                 "spring.task.execution.pool.allow-core-thread-timeout=false"}) {
    EXPECT_THAT(before.text, HasSubstr("Here: set `" + line + '`'));
    edited += line + '\n';
  }
  EXPECT_THAT(on_properties(edited).text,
              testing::ContainsRegex("(no known finding in ordinary service.*){2}"));
}

TEST(Spring, VirtualThreadsThatAreOffGetNoNote) {
  for (const std::string value : {"${VIRTUAL:false}", "off"}) {
    EXPECT_THAT(
        on_properties("server.tomcat.threads.max=50\nspring.threads.virtual.enabled=" + value).text,
        Not(HasSubstr("virtual threads")));
  }
}

TEST(Spring, PropertiesHaveDocumentsToo) {
  const std::string prod = "spring.config.activate.on-profile=prod\nserver.tomcat.threads.max=60\n";
  EXPECT_EQ(on_properties("server.tomcat.threads.max=50\n#---\n" + prod).pools.size(), 2U);
  EXPECT_EQ(on_properties("server.tomcat.threads.max=50\n#---\n# A comment.\n" + prod).pools.size(),
            1U);
}

TEST(Spring, TheFilesOfOneFolderOverrideEachOtherAsInBoot) {
  const Advice advice =
      advice_on({{"application-prod.yml", "server.tomcat.threads.max: 300"},
                 {"application.properties",
                  "spring.profiles.active=prod\nserver.tomcat.threads.min-spare=20"},
                 {"application.yml",
                  "server.tomcat.threads: {min-spare: 5, max: 9, max-queue-capacity: 7}"}});
  EXPECT_EQ(advice.pools, Lines{"tomcat 20 300 7"});
}

TEST(Spring, AnOldKeyIsAnsweredForBothAsReadAndAsIgnored) {
  const Advice advice =
      on_properties("server.tomcat.max-threads=40\nserver.tomcat.min-spare-threads=40");
  EXPECT_EQ(advice.pools, (Lines{"tomcat 40 40 unbounded", "tomcat 10 200 unbounded"}));
  EXPECT_THAT(advice.text, HasSubstr("Boot ignores `server.tomcat.max-threads` from 2.5 on"));
}

TEST(Spring, SaysWhatItLeavesOut) {
  for (const auto& [line, note] : std::map<std::string, std::string>{
           {"server.tomcat.threads.minspares=3", "did you mean `server.tomcat.threads.min-spare`"},
           {"SERVER_TOMCAT_THREADS_MAX=3", "Boot ignores `SERVER_TOMCAT_THREADS_MAX`"},
           {"server.threads.max=3", "did you mean `server.tomcat.threads.max`"},
           {"spring.server.tomcat.threads.max=3", "did you mean `server.tomcat.threads.max`"},
           {"spring.task.execution.core-size=3", "mean `spring.task.execution.pool.core-size`"},
           {"server.tomcat.threads.max-queue-capacity=3", "from 3.3 on"},
           {"spring.profiles.active=@spring.profiles.active@", "has no value here"},
           {"spring.threads.virtual.enabled=${VIRTUAL}", "`${VIRTUAL}` has no value"},
           {"spring.config.import[0]=more.yml", "`more.yml` is not read"},
           {"spring.config.import=configserver:", "is not read"},
           {"spring.threads.virtual.enabled=true", "makes neither pool"},
           {"\xEF\xBB\xBFserver.tomcat.threads.max=30", "byte-order mark"}}) {
    const Advice advice = on_properties(line + "\nserver.tomcat.threads.min-spare=2");
    EXPECT_EQ(advice.status, 0) << line;
    EXPECT_THAT(advice.text, HasSubstr(note));
  }
}

TEST(Spring, SaysWhyItCannotAnswer) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"server.port: 80", "configures no pool"},
           {"", "configures no pool"},
           {"server.tomcat.threads.max: ${THREADS}", "`${THREADS}` has no value"},
           {"server.tomcat.threads.max: @threads@", "`${threads}` has no value"},
           {"server.tomcat.threads.max: '@threads@'", "`${threads}` has no value"},
           {"spring.config.activate.on-profile: !dev", "takes `!dev` for a tag"},
           {"a: ${b}\nb: ${a}\nserver.tomcat.threads.max: ${a}", "without end"},
           {"server.tomcat.threads.max: 4294967297", "not a whole number"},
           {"server.tomcat.threads: {min-spare: 1, minSpare: 2}", "keep one"},
           {"server: {port: 1}\nserver: {tomcat.threads.max: 5}",
            "application.yml:2: the key `server` is repeated"},
           {"spring.task.execution.pool.max-size: 4", "core 8 is above max 4"},
           {"a:\n\tb: 1", "application.yml:2: cannot be read as YAML"},
           {"a: &a {b: *a}", "aliases expand too far"},
           {std::string(100'000, '['), "nested too deeply"}}) {
    const Advice advice = on_yaml(text);
    EXPECT_EQ(advice.status, 2) << cause;
    EXPECT_EQ(advice.pools, Lines{});
    EXPECT_THAT(advice.text, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace poolproof::tests
