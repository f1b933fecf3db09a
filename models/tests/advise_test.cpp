// `pool-check advise` on flags and on Tomcat's server.xml.
#include <gmock/gmock.h>

#include "tests/advice.hpp"

namespace poolproof::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

Lines findings_of(const std::string& flags) { return advice_on({}, flags).findings.at(0); }

Advice on_service(const std::string& inside, const std::string& flags = "") {
  return advice_on({{"server.xml", "<Server><Service>" + inside + "</Service></Server>"}}, flags);
}

TEST(Advise, AFindingComesAndGoesWithItsSetting) {
  const std::string tomcat = "--pool tomcat --core 10 --max 200";
  for (const auto& [id, with, without] : std::vector<std::array<std::string, 3>>{
           {"stranded-after-fix", tomcat, "--pool tomcat --core 200 --max 200"},
           {"false-rejection", tomcat + " --rejection DiscardPolicy", tomcat},
           {"run-twice", tomcat + " --rejection caller-runs", tomcat + " --rejection discard"},
           {"force-no-worker", "--pool tomcat --core 0 --max 9", tomcat},
           {"force-no-worker", tomcat + " --renewal", tomcat},
           {"renewal-spin", tomcat + " --renewal --keep-alive 0", tomcat + " --renewal"},
           {"bug-65454", tomcat + " --tomcat-version 9.0.50", tomcat + " --tomcat-version 9.0.52"},
           {"bug-65454", tomcat + " --tomcat-version 10.1.0-M2",
            tomcat + " --tomcat-version 8.5.100"},
           {"below-core-stall", "--core 8 --max 8 --core-timeout", "--core 8 --max 8"},
           {"shutdown-backout", "--core 4 --max 4", "--core 0 --max unbounded --queue 0"},
           {"evict-after-shutdown", "--core 1 --max 1 --queue 5 --rejection discard-oldest",
            "--core 1 --max 1 --rejection discard-oldest"}}) {
    EXPECT_THAT(findings_of(with), Contains(id)) << with;
    EXPECT_THAT(findings_of(without), Not(Contains(id))) << without;
  }
}

TEST(Advise, NamesAMaxThatIsNeverReached) {
  EXPECT_THAT(advice_on({}, "--core 2 --max 50").text, HasSubstr("Max 50 is never reached"));
  EXPECT_THAT(advice_on({}, "--core 2 --max 50 --queue 9").text, Not(HasSubstr("never reached")));
  EXPECT_THAT(advice_on({}, "--core 2 --max 50 --pool tomcat").text,
              Not(HasSubstr("never reached")));
}

TEST(Advise, RefusesFlagsThatMakeNoPool) {
  for (const auto& [flags, cause] : std::map<std::string, std::string>{
           {"", "--core and --max"},
           {"--core 5 --max 2", "core 5 is above max 2"},
           {"--core 1 --max 2 --queue many", "--queue: `many`"},
           {"--core 1 --max 2 --pool tomcat --queue 0", "no room"},
           {"--core 1 --max 2 --pool tomact", "did you mean `tomcat`"},
           {"missing.xml", "missing.xml"}}) {
    const Advice advice = advice_on({}, flags);
    EXPECT_EQ(advice.status, 2) << flags;
    EXPECT_THAT(advice.text, HasSubstr(cause));
  }
}

TEST(Advise, WritesScaledScenariosThatShowWhatItSays) {
  const Scratch scratch;
  const Ran ran = scratch.run("pool-check advise --core 50 --max 50 --queue 0 --out out");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("the same answers: core 1, max 1, direct hand-off"));
  EXPECT_THAT(ran.out, HasSubstr("Shown by two-setters.toml"));
  const Ran again = scratch.run("pool-check out/*/two-setters.toml out/*/overload.toml");
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.out, HasSubstr("[setter-race]"));
}

TEST(ServerXml, HasAPoolForEachExecutorAndEachConnectorWithoutOne) {
  const Advice advice = advice_on(
      {{"server.xml",
        "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<Server>\r\n<Service>\r\n"
        "<!-- <Executor name='old' maxThreads='1'/> -->\r\n"
        "<Executor name='shared' maxQueueSize='50'/>\r\n"
        "<Connector port='80' executor='shared' maxThreads='7'/>\r\n"
        "<Connector port='81'/>\r\n</Service><Service>\r\n"
        "<Connector port='82' executor='shared' maxThreads='4'/>\r\n"
        "<Executor name='shared' minSpareThreads='3' MaxThreads='9' maxqueuesize='1'/>\r\n"
        "</Service></Server>\r\n"}});
  EXPECT_EQ(advice.status, 0);
  EXPECT_EQ(advice.pools, (Lines{"tomcat 25 200 50", "tomcat 10 200 unbounded",
                                 "tomcat 4 4 unbounded", "tomcat 3 9 unbounded"}));
  for (const char* trap :
       {"`maxThreads` of the Connector at server.xml:6 is ignored", "No Executor above it",
        "so it serves no request", "Tomcat ignores `maxqueuesize`"}) {
    EXPECT_THAT(advice.text, HasSubstr(trap));
  }
}

TEST(ServerXml, TheLeakPreventionListenerRenewsThreads) {
  const std::string service = "<Service><Connector/></Service></Server>";
  const std::string listener =
      "<Listener className='org.apache.catalina.core.ThreadLocalLeakPreventionListener'/>";
  EXPECT_THAT(advice_on({{"s.xml", "<Server>" + listener + service}}).findings.at(0),
              Contains("renewal-race"));
  EXPECT_THAT(advice_on({{"s.xml", "<Server>" + service}}).findings.at(0),
              Not(Contains("renewal-race")));
}

TEST(ServerXml, VirtualThreadsAreNoPool) {
  const Advice advice = on_service(
      "<Executor name='v' className='org.apache.catalina.core.StandardVirtualThreadExecutor'/>"
      "<Connector executor='v'/><Connector useVirtualThreads='true'/>");
  EXPECT_EQ(advice.status, 2);
  EXPECT_THAT(advice.text, HasSubstr("virtual threads"));
  EXPECT_THAT(advice.text, HasSubstr("configures no pool"));
}

TEST(ServerXml, AConnectorIgnoresWhatItsVersionLacks) {
  const std::string connectors =
      "<Connector maxQueueSize='5'/><Connector useVirtualThreads='true' maxThreads='30'/>";
  const std::string usual = "tomcat 10 200 unbounded";
  const std::string not_virtual = "tomcat 10 30 unbounded";
  for (const auto& [version, pools] :
       std::map<std::string, Lines>{{"9.0.75", {usual, not_virtual}},
                                    {"10.0.27", {usual, not_virtual}},
                                    {"8.5.100", {usual}},
                                    {"11.0.0-M20", {usual}},
                                    {"9.0.90", {"tomcat 10 200 5"}},
                                    {"12.0.0-M1", {"tomcat 10 200 5"}}}) {
    EXPECT_EQ(on_service(connectors, "--tomcat-version " + version).pools, pools) << version;
  }
  const Advice old =
      on_service("<Executor name='e' maxQueueSize='5'/>" + connectors, "--tomcat-version 8.5.0");
  EXPECT_EQ(old.pools.at(0), "tomcat 25 200 5");
  EXPECT_THAT(old.text, HasSubstr("ignores `useVirtualThreads` on a Connector"));
}

TEST(ServerXml, SaysWhatToWriteAndEndsWithEachPoolInShort) {
  const auto with = [](const std::string& inside) {
    return advice_on(
        {{"s.xml", "<Server><Listener className='ThreadLocalLeakPreventionListener'/><Service>" +
                       inside + "</Service></Server>"}});
  };
  const Advice advice = with("<Connector port='80' maxThreads='30'/><Executor name='unused'/>");
  EXPECT_THAT(advice.text,
              HasSubstr("Here: set `minSpareThreads=\"30\"`, which keeps 30 threads alive. Then it "
                        "can happen only when an application is stopped"));
  EXPECT_THAT(advice.text, HasSubstr("thread-locals stay. Then it cannot happen."));
  EXPECT_THAT(advice.text, HasSubstr("In short: Connector 80 (s.xml:1): stranded-after-fix in "
                                     "ordinary service; 8 findings on some occasions; 0 traps."));
  EXPECT_THAT(advice.findings.at(1), Not(Contains("renewal-race")));
  EXPECT_THAT(with("<Connector maxThreads='30' minSpareThreads='30'/>").text,
              HasSubstr("no known finding in ordinary service"));
  EXPECT_THAT(with("<Executor name='e'/><Connector executor='${e}'/>").text,
              Not(HasSubstr("serves no request")));
}

TEST(ServerXml, APlaceholderIsNamedAndNeverGuessed) {
  const std::string connectors =
      "<Connector maxThreads='${n}'/><Connector port='${p}' maxThreads='${m:-30}'/>";
  const Advice advice = on_service(connectors);
  EXPECT_EQ(advice.status, 2);
  EXPECT_EQ(advice.pools, Lines{"tomcat 10 30 unbounded"});
  EXPECT_THAT(advice.text, HasSubstr("`${n}` has no value"));
  EXPECT_THAT(advice.text, HasSubstr("unless m is set"));
  EXPECT_EQ(on_service(connectors, "--set n=11 --set m=12").pools,
            (Lines{"tomcat 10 11 unbounded", "tomcat 10 12 unbounded"}));
}

TEST(ServerXml, AnEntityIsNamedAndNotFetched) {
  const Scratch scratch;
  scratch.write("more.xml", "<Connector maxThreads='77'/>");
  const Advice advice = advice_on(
      {{"server.xml", "<!DOCTYPE Server [<!ENTITY more SYSTEM '" + scratch.path("more.xml") +
                          "'><!ENTITY n '33'>]><Server><Service>&more;<Connector "
                          "maxThreads='&n;'/></Service></Server>"}});
  EXPECT_EQ(advice.status, 2);
  EXPECT_EQ(advice.pools, Lines{"tomcat 10 33 unbounded"});
  EXPECT_THAT(advice.text, HasSubstr("is not fetched"));
}

TEST(ServerXml, ADtdIsNamedAndNotFetched) {
  const Advice advice =
      advice_on({{"server.xml",
                  "<!DOCTYPE Server SYSTEM 'sizes.dtd'><Server><Service><Connector "
                  "maxThreads='1&zeros;'/></Service></Server>"}});
  EXPECT_EQ(advice.status, 2);
  EXPECT_THAT(advice.text, HasSubstr("server.xml:1: its DTD is not fetched"));
}

TEST(ServerXml, ReadsAWindowsEncoding) {
  const std::string text =
      "<?xml version='1.0' encoding='windows-1252'?><!-- \x93\xE9 "
      "--><Server><Service><Connector/></Service></Server>";
  EXPECT_EQ(advice_on({{"SERVER.XML", text}}).pools, Lines{"tomcat 10 200 unbounded"});
}

TEST(ServerXml, SaysWhyItCannotAnswer) {
  for (const auto& [inside, cause] : std::map<std::string, std::string>{
           {"<Connector>", "server.xml:1: cannot be read as XML"},
           {"<Connector maxThreads='2OO'/>", "maxThreads: `2OO`"},
           {"<Executor name='e' maxThreads='20'/>", "core 25 is above max 20"},
           {"<Executor name='e' className='my.Own'/><Connector executor='e'/>", "`my.Own`"}}) {
    const Advice advice = on_service(inside);
    EXPECT_EQ(advice.status, 2) << inside;
    EXPECT_EQ(advice.pools, Lines{});
    EXPECT_THAT(advice.text, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace poolproof::tests
