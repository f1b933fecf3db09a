// Runs a part of a test in a child of fork.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace poolproof::test {

inline constexpr unsigned patience_seconds = 60;

inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

template <class Body>
void expect_in_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(patience_seconds);
    body();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  EXPECT_EQ(status_of(child), 0);
}

}  // namespace poolproof::test
