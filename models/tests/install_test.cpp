// ci/install, against stand-ins for the system's commands.
#include <gmock/gmock.h>

#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;

/// Installs the groups on a system that has only the named stand-ins. Of their packages, those that
/// match $HAS are there already, and apt offers all but those that match $LACKS. Whatever apt-get
/// is asked ends up in the standard output.
Ran install_with(const std::string& commands, const std::string& environment = "",
                 const std::string& groups = "clang") {
  const Scratch scratch;
  scratch.write("fake/apt-get", "#!/bin/sh\necho \"apt-get $*\" >>log");
  scratch.write("fake/apt-cache", "#!/bin/bash\n[[ $2 =~ $LACKS ]] || echo '  Candidate: 1'");
  scratch.write("fake/sudo", "#!/bin/sh\nexec \"$@\"");
  scratch.write("fake/dpkg-query", "#!/bin/bash\n[[ $3 =~ $HAS ]] && printf installed");
  return scratch.run(
      "mkdir bin; touch log; chmod +x fake/*\n"
      "for c in bash env awk dirname nproc; do ln -s \"$(command -v $c)\" bin; done\n"
      "for c in " +
      commands + "; do cp fake/$c bin; done\nPOOLPROOF_INSTALL= HAS=^clang-19 LACKS=^$ " +
      environment + " PATH=$PWD/bin '" POOLPROOF_SOURCE "/ci/install' " + groups + " && cat log");
}

constexpr const char* with_apt = "apt-get apt-cache dpkg-query sudo";

TEST(InstallScript, AsksAptOnlyForWhatIsMissing) {
  const Ran ran = install_with(with_apt);
  EXPECT_THAT(ran.out, testing::EndsWith("--no-install-recommends libclang-rt-19-dev llvm-19\n"))
      << ran.err;
}

TEST(InstallScript, TakesWhicheverJdkAndTomcatTheSystemHas) {
  const Ran ran =
      install_with(with_apt, "HAS=openjdk-21 LACKS='tomcat10|chromium'", "test browser");
  EXPECT_THAT(ran.out, HasSubstr(" libtomcat11-java "));
  EXPECT_THAT(ran.out, testing::Not(testing::ContainsRegex("jdk|tomcat10|chromium")));
  EXPECT_THAT(ran.err, HasSubstr("Going on without chromium"));
}

TEST(InstallScript, DoesNotCallAptForAnOptionalPackageThatItLacks) {
  EXPECT_EQ(install_with(with_apt, "LACKS=chromium", "browser").out, "");
  EXPECT_THAT(install_with(with_apt, "", "browser").out, testing::EndsWith(" chromium\n"));
}

TEST(InstallScript, OnlyListsThePackagesWithoutAptOrWhenToldTo) {
  for (const Ran& ran : {install_with("sudo"), install_with(with_apt, "POOLPROOF_INSTALL=no")}) {
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.out, "");
    EXPECT_THAT(ran.err, HasSubstr("libclang-rt-19-dev"));
  }
}

}  // namespace
}  // namespace poolproof::tests
