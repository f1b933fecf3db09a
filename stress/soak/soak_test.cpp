// pool-stress soak as a user runs it.
#include <gmock/gmock.h>

#include "tests/support.hpp"

namespace poolproof::tests {
namespace {

using testing::HasSubstr;

std::string soak(int status, const std::string& arguments, const std::string& file = "") {
  const Scratch scratch;
  scratch.write("s.toml", file);
  const Ran ran = scratch.run("pool-stress soak --seed 1 " + arguments);
  EXPECT_EQ(ran.status, status) << arguments << '\n' << ran.out << ran.err;
  return ran.out + ran.err;
}

TEST(Soak, HardenedVariantsAccountForEveryTask) {
  EXPECT_THAT(soak(0, "--runs 40"), HasSubstr("2 sampled"));
}

TEST(Soak, LedgerNoticesAPlantedLoss) {
  EXPECT_THAT(soak(1, "--runs 20 --plant loss --variant jdk-hardened"), HasSubstr("no-lost-task"));
}

TEST(Soak, WatchdogReportsAHangWithTheSeedAndTheState) {
  EXPECT_THAT(soak(1, "--runs 20 --plant hang --watchdog 2 --variant jdk-hardened"),
              testing::ContainsRegex("seed 1: deadlock.*The pool is [A-Z]+, with count="));
}

TEST(Soak, ConfirmsADefectThatNeedsNoRace) {
  EXPECT_THAT(soak(0, "s.toml --runs 2 --variant tomcat",
                   "setup = ['execute a', 'execute b', 'set-max 2']\n[pool]\ncore = 1\nmax = 1\n"
                   "[tasks]\na = ['hold']\n[expect]\ntomcat = ['no-stranding']\n"),
              HasSubstr("no-stranding is violated"));
}

TEST(Soak, NoTimeOutFiresInSetupUntilExpire) {
  const std::string pool = "[pool]\ncore = 0\nmax = 1\n";
  soak(0, "s.toml --variant jdk-hardened --runs 5",
       "setup = ['execute a', 'assert pool_size 1', 'expire', 'assert pool_size 0']\n" + pool);
  EXPECT_THAT(soak(1, "s.toml --variant jdk-hardened --runs 1",
                   "setup = ['execute a', 'assert pool_size 0']\n" + pool),
              HasSubstr("it is 1"));
}

TEST(Soak, ReportsAScenarioThatBlocksItself) {
  const std::string pool = "[pool]\ncore = 1\nmax = 1\n";
  EXPECT_THAT(soak(1, "s.toml --variant jdk-hardened --runs 1",
                   pool + "[threads]\nt = ['wait g', 'open g']\n"),
              HasSubstr("deadlock"));
  EXPECT_THAT(soak(2, "s.toml --variant jdk-hardened", "setup = ['await-termination']\n" + pool),
              HasSubstr("s.toml:1: the setup step `await-termination` cannot return"));
}

}  // namespace
}  // namespace poolproof::tests
