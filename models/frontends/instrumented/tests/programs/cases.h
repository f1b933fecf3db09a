// Makes one program of many cases, which saves compiling each. Its first argument picks one, and
// ../verdicts reads the comments in front of each.
#pragma once

#include <assert.h>
#include <pthread.h>
#include <string.h>

struct Case {
  const char* name;
  void (*run)(void);
};

#define CASE(name)                                                                                \
  static void case_##name(void);                                                                  \
  __attribute__((used, section("cases"))) static struct Case entry_##name = {#name, case_##name}; \
  static void case_##name(void)

extern struct Case __start_cases[], __stop_cases[];

// With no case to run it fails, and so `pool-check run` keeps the program.
int main(int count, char** arguments) {
  for (const struct Case* each = __start_cases; count > 1 && each != __stop_cases; ++each) {
    if (strcmp(each->name, arguments[1]) != 0) continue;
    each->run();
    return 0;
  }
  return 1;
}

#ifdef __cplusplus
#include <functional>
#include <thread>

inline void together(const std::function<void()>& theirs, const std::function<void()>& mine) {
  std::thread other(theirs);
  mine();
  other.join();
}

inline void twice(const std::function<void()>& each) { together(each, each); }
#else
static inline void* call(void* function) {
  ((void (*)(void))function)();
  return NULL;
}

static inline pthread_t start(void (*function)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, call, (void*)function);
  return thread;
}

static inline void together(void (*theirs)(void), void (*mine)(void)) {
  const pthread_t other = start(theirs);
  mine();
  pthread_join(other, NULL);
}

static inline void twice(void (*each)(void)) { together(each, each); }
#endif
