// The engine's assertions about itself. checker_tests has a build of the engine that checks them.
// Everywhere else a condition is compiled, so that it stays valid, but never evaluated.
#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#ifndef POOLPROOF_CHECK_INVARIANTS
#define POOLPROOF_CHECK_INVARIANTS 0
#endif

/// The condition must change nothing. On a program's thread it must not allocate either.
#define POOLPROOF_INVARIANT(...)                                                          \
  (POOLPROOF_CHECK_INVARIANTS && !(__VA_ARGS__)                                           \
       ? ::poolproof::checker::detail::broken_invariant(#__VA_ARGS__, __FILE__, __LINE__) \
       : void())

namespace poolproof::checker::detail {

inline const pid_t first_process = POOLPROOF_CHECK_INVARIANTS ? getpid() : 0;

/// An exception or a fault would become a verdict on the program, and so would the death of a
/// forked process alone. So this aborts, and takes the test's first process with it.
[[noreturn]] inline void broken_invariant(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, condition);
  if (first_process != 0) kill(first_process, SIGABRT);
  std::abort();
}

}  // namespace poolproof::checker::detail
