// pool-stress as a user runs it.
#include <gmock/gmock.h>

#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;

class PoolStress : public testing::Test {
 protected:
  PoolStress() { scratch.write("mine", stranding); }

  std::string run(int status, const std::string& script) {
    const Ran ran = scratch.run(script);
    EXPECT_EQ(ran.status, status) << script << '\n' << ran.out << ran.err;
    return ran.out + ran.err;
  }

  static constexpr const char* stranding = R"(setup = ["execute b", "execute a", "set-max 3"]
    pool = {core = 0, max = 1}
    tasks = {b = ["hold"]}
  )";
  const Scratch scratch;
};

TEST_F(PoolStress, OverwritesNoInputAndNoOtherOutput) {
  scratch.write("a.jar", "classes");
  run(0, "ln mine mine.jdk.toml");
  for (const std::string arguments :
       {"soak mine --json ./mine", "jvm mine --junit mine", "jvm mine --out .",
        "jvm --tomcat a.jar --json a.jar", "bench --json r --markdown r"}) {
    EXPECT_THAT(run(2, "pool-stress " + arguments), HasSubstr("would overwrite"));
  }
  EXPECT_EQ(scratch.read("mine"), stranding);
}

TEST_F(PoolStress, AFailedWriteIsExitStatusTwo) {
  for (const std::string arguments : {"soak --runs 1", "jvm --help"}) {
    EXPECT_THAT(run(2, "pool-stress " + arguments + " >/dev/full"),
                HasSubstr("cannot write to the standard output"));
  }
}

TEST_F(PoolStress, OnlyItsOwnExpectationExcusesAViolationInAFile) {
  const std::string soak = "pool-stress soak mine --variant tomcat --runs 1";
  EXPECT_THAT(run(1, soak), HasSubstr("no-stranding"));
  scratch.write("mine", std::string(stranding) + "expect = {tomcat = ['no-stranding']}");
  EXPECT_THAT(run(0, soak), HasSubstr("no-stranding"));
}

TEST_F(PoolStress, NamesTheMissingJdk) {
  EXPECT_THAT(run(2, "PATH=$PROGRAMS pool-stress jvm --tomcat /"),
              HasSubstr("install the Debian package default-jdk-headless"));
}

TEST_F(PoolStress, NamesTheJdkThatItRanOn) {
  const std::string version =
      run(0, "java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.version = //p'");
  ASSERT_THAT(version, testing::EndsWith("\n"));
  EXPECT_THAT(run(0, "pool-stress jvm mine"),
              HasSubstr("JDK " + version.substr(0, version.size() - 1) + ", Tomcat 1"));
}

}  // namespace
}  // namespace poolproof::tests
