// ci/install, against stand-ins for the system's commands.
#include <gmock/gmock.h>

#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;

/// Installs the group `clang` on a system that has only the named stand-ins. Of its packages,
/// clang-19 is there already. Whatever apt is asked ends up in the standard output.
Ran install_with(const std::string& commands, const std::string& environment = "") {
  const Scratch scratch;
  scratch.write("fake/apt-get", "#!/bin/sh\necho \"apt-get $*\" >>log");
  scratch.write("fake/sudo", "#!/bin/sh\nexec \"$@\"");
  scratch.write("fake/dpkg-query", "#!/bin/sh\n[ \"$3\" = clang-19 ] && printf installed");
  return scratch.run(
      "mkdir bin; touch log; chmod +x fake/*\n"
      "for c in bash env awk dirname nproc; do ln -s \"$(command -v $c)\" bin; done\n"
      "for c in " +
      commands + "; do cp fake/$c bin; done\n" + environment +
      " PATH=$PWD/bin '" POOLPROOF_SOURCE "/ci/install' clang && cat log");
}

TEST(InstallScript, AsksAptOnlyForWhatIsMissing) {
  const Ran ran = install_with("apt-get dpkg-query sudo", "POOLPROOF_INSTALL=");
  EXPECT_THAT(ran.out, testing::EndsWith("--no-install-recommends libclang-rt-19-dev llvm-19\n"))
      << ran.err;
}

TEST(InstallScript, OnlyListsThePackagesWithoutAptOrWhenToldTo) {
  for (const Ran& ran :
       {install_with("sudo"), install_with("apt-get dpkg-query sudo", "POOLPROOF_INSTALL=no")}) {
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.out, "");
    EXPECT_THAT(ran.err, HasSubstr("libclang-rt-19-dev"));
  }
}

}  // namespace
}  // namespace poolproof::tests
