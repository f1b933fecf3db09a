// The installed CMake package, from a project that only configures. ci/adopt builds with it.
// $POOLPROOF_USERS_CMAKE names another cmake for that project, such as the oldest that should do.
#include <gmock/gmock.h>

#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;

class Package : public testing::Test {
 protected:
  void SetUp() override {
    if constexpr (POOLPROOF_INSTALLS == 0) GTEST_SKIP() << "needs POOLPROOF_INSTALL";
    install("pool");
  }

  void install(const std::string& component) {
    const Ran ran =
        scratch.run(R"(cmake --install "$PROGRAMS/.." --prefix p --component )" + component);
    ASSERT_EQ(ran.status, 0) << ran.err;
  }

  /// The targets that the project then has, in brackets, or CMake's complaint.
  std::string find(const std::string& arguments, const std::string& options = "") {
    scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
      project(user CXX)
      find_package(poolproof 0.1 REQUIRED )" +
                                        arguments + R"()
      foreach(target poolproof::pool poolproof::checker poolproof::catalog fmt::fmt)
        if(TARGET ${target})
          string(APPEND targets "[${target}]")
        endif()
      endforeach()
      message("${targets}"))");
    return scratch
        .run(R"("${POOLPROOF_USERS_CMAKE:-cmake}" -S . -B b -DCMAKE_PREFIX_PATH="$PWD/p" )" +
             options)
        .err;
  }

  const Scratch scratch;
};

TEST_F(Package, LoadsFmtOnlyForAComponentThatNeedsIt) {
  install("checker");
  EXPECT_EQ(find("COMPONENTS pool"), "[poolproof::pool]\n");
  EXPECT_EQ(find(""), "[poolproof::pool][poolproof::checker][poolproof::catalog]\n");
  EXPECT_EQ(find("COMPONENTS checker"), "[poolproof::pool][poolproof::checker][fmt::fmt]\n");
  EXPECT_EQ(find("COMPONENTS catalog"),
            "[poolproof::pool][poolproof::checker][poolproof::catalog][fmt::fmt]\n");
}

TEST_F(Package, SaysWhyARequiredComponentCannotBeHad) {
  EXPECT_THAT(find("COMPONENTS checker"), HasSubstr("it has only the component pool"));
  EXPECT_EQ(find("OPTIONAL_COMPONENTS checker"), "[poolproof::pool]\n");
  install("checker");
  EXPECT_THAT(find("COMPONENTS chekcer"), HasSubstr("no component chekcer: its components are"));
  EXPECT_THAT(find("COMPONENTS checker", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"),
              HasSubstr("no component checker: it needs fmt"));
}

}  // namespace
}  // namespace poolproof::tests
