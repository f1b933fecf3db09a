// Jobs in child processes, and the ways in which they end.
#include "support/jobs.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

namespace poolproof::report {
namespace {

using testing::ElementsAre;

/// Each job's output, or "! " and its failure.
std::vector<std::string> ends_of(Jobs jobs, const Budget& budget = Budget()) {
  std::vector<std::string> ends(jobs.count);
  jobs.on_end = [&](std::size_t index, const JobEnd& end) {
    ends.at(index) += end.output.value_or("! " + end.failure);
  };
  run_jobs(jobs, budget);
  return ends;
}

TEST(Jobs, EachAnswersOnceWhateverItsSize) {
  const auto run = [](std::size_t index, WorkCounter& work) {
    work = 10;
    return std::string(index * 300'000, 'x');
  };
  std::uint64_t all_work = 0;
  const auto on_progress = [&](std::size_t, std::uint64_t work) { all_work = work; };
  EXPECT_THAT(ends_of({.count = 3, .at_once = 2, .run = run, .on_progress = on_progress}),
              ElementsAre("", testing::SizeIs(300'000), testing::SizeIs(600'000)));
  EXPECT_EQ(all_work, 30U);
}

TEST(Jobs, OneThatDiesHasNoOutputAndSparesTheRest) {
  const auto run = [](std::size_t index, WorkCounter&) -> std::string {
    if (index == 0) std::raise(SIGKILL);
    if (index == 1) _exit(0);
    if (index == 2) throw std::runtime_error("no luck");
    return "fine";
  };
  EXPECT_THAT(ends_of({.count = 4, .run = run}),
              ElementsAre(testing::StartsWith("! was killed by signal 9"),
                          "! exited with status 0 and no answer", "! failed: no luck", "fine"));
}

TEST(Jobs, NoneStartsAfterTheTimeLimit) {
  const auto run = [](std::size_t, WorkCounter&) { return std::string("ran"); };
  EXPECT_THAT(ends_of({.count = 1, .run = run}, Budget(0)),
              ElementsAre("! was not started before the time limit"));
}

/// An interrupt cannot be taken back, so these tests have a process of their own.
[[noreturn]] void print_ends_and_exit(const Jobs& jobs) {
  catch_interrupts();
  for (const std::string& end : ends_of(jobs)) std::cerr << end << ';';
  _exit(0);
}

TEST(Jobs, AnInterruptOfTheParentReachesTheChild) {
  const auto run = [](std::size_t, WorkCounter&) {
    kill(getppid(), SIGTERM);
    while (!interrupted()) std::this_thread::yield();
    return std::string("stopped");
  };
  EXPECT_EXIT(print_ends_and_exit({.count = 2, .run = run, .grace_seconds = 600}),
              testing::ExitedWithCode(0), "stopped;! was not started before an interrupt;");
}

[[noreturn]] void exit_with_seconds_left_after(int signal) {
  catch_interrupts();
  std::raise(signal);
  _exit(static_cast<int>(alarm(0)));
}

TEST(Interrupts, OnlySigtermSetsADeadlineForARunThatIsStuck) {
  const auto has_deadline = [](int status) { return WIFEXITED(status) && WEXITSTATUS(status) > 0; };
  EXPECT_EXIT(exit_with_seconds_left_after(SIGTERM), has_deadline, "");
  EXPECT_EXIT(exit_with_seconds_left_after(SIGINT), testing::ExitedWithCode(0), "");
}

TEST(Jobs, OneThatIgnoresAnInterruptIsKilled) {
  const auto run = [](std::size_t, WorkCounter&) -> std::string {
    kill(getppid(), SIGINT);
    for (;;) pause();
  };
  EXPECT_EXIT(print_ends_and_exit({.count = 1, .run = run, .grace_seconds = 0}),
              testing::ExitedWithCode(0), "! was killed after an interrupt;");
}

}  // namespace
}  // namespace poolproof::report
