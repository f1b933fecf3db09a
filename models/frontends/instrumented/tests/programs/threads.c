// The lives of threads and of the process, in C, with <threads.h> and <stdatomic.h>.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "cases.h"

static int data;
static atomic_int flag;

static void add(void) { ++data; }
static void raise_flag(void) { flag = 1; }
static void fail(void) { assert(data == -1); }
static void nothing(void) {}

static void add_at(void* counter) { ++*(int*)counter; }

static void exit_midway(void) {
  pthread_cleanup_push(add_at, &data);
  pthread_exit(&data);
  pthread_cleanup_pop(0);
}

// expect: holds
CASE(pthread_exit_cleans_up_and_gives_a_result) {
  void* result = NULL;
  pthread_join(start(exit_midway), &result);
  assert(result == &data && data == 1);
}

// expect: violated assertion
CASE(threads_go_on_after_pthread_exit_in_main) {
  start(fail);
  pthread_exit(NULL);
}

static void await_flag(void) {
  while (flag == 0) syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, NULL);
}

// expect: violated deadlock
CASE(process_waits_after_pthread_exit_in_main) {
  start(await_flag);
  pthread_exit(NULL);
}

static void raise_and_wake(void) {
  flag = 1;
  syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1);
}

// expect: holds
CASE(futex_wakes) { together(await_flag, raise_and_wake); }

// expect: violated deadlock
CASE(futex_needs_its_wake) { together(await_flag, raise_flag); }

// The first schedule exits before the fault.
// expect: violated assertion
CASE(exit_does_not_end_the_search) {
  start(fail);
  exit(0);
}

// expect: violated assertion
CASE(quick_exits_do_not_end_it_either) {
  start(fail);
  _exit(0);
}

static void exit_well(void) { exit(0); }

// expect: holds
CASE(exit_from_a_thread_ends_the_others) {
  start(exit_well);
  await_flag();
}

// expect: violated assertion
// shows: exits with status 3
CASE(exit_with_a_failure) { exit(3); }

// expect: violated data-race
CASE(handlers_at_exit_race_with_threads) {
  atexit(add);
  pthread_detach(start(add));
}

// expect: violated crash
// shows: aborts +{aborts}
CASE(abort) { abort(); }  // @aborts

// expect: violated crash
// shows: {divides}
CASE(division_by_zero) { data = 7 / flag; }  // @divides

// expect: violated crash
// shows: {wild}
CASE(wild_pointer) { *(int*)(long)(flag + 8) = 1; }  // @wild

static void keep_errno(void) {
  const int own = ++flag;
  errno = own;
  flag += 2;
  assert(errno == own);
}

// expect: holds
CASE(errno_is_each_threads_own) { twice(keep_errno); }

static pthread_key_t key;

static void keep_specific(void) {
  assert(pthread_getspecific(key) == NULL);
  pthread_setspecific(key, &data);
}

// expect: holds
CASE(keys_have_destructors) {
  pthread_key_create(&key, add_at);
  together(keep_specific, keep_specific);
  assert(data == 1);
}

// expect: inconclusive
// shows: 32 threads
CASE(too_many_threads) {
  for (int i = 0; i < 40; ++i) start(await_flag);
}

// expect: holds
CASE(thread_is_joined_once) {
  const pthread_t other = start(nothing);
  assert(!pthread_equal(other, pthread_self()));
  assert(pthread_join(pthread_self(), NULL) == EDEADLK);
  assert(pthread_join(other, NULL) == 0);
  assert(pthread_join(other, NULL) != 0);
}

static void name_and_fail(void) {
  char name[16];
  prctl(PR_SET_NAME, "a name that is cut short");
  pthread_getname_np(pthread_self(), name, sizeof name);
  if (strcmp(name, "a name that is ") == 0) pthread_setname_np(pthread_self(), "courier");
  fail();
}

// expect: violated assertion
// shows: step +main .*courier
CASE(threads_have_names) { together(name_and_fail, nothing); }

static mtx_t mutex;
static cnd_t changed;
static tss_t slot;

static int c11_worker(void* counter) {
  static once_flag once = ONCE_FLAG_INIT;
  static thread_local int own = 5;
  call_once(&once, raise_flag);
  tss_set(slot, counter);
  mtx_lock(&mutex);
  data += flag;
  cnd_signal(&changed);
  mtx_unlock(&mutex);
  thrd_exit(++own);
}

// expect: holds
CASE(c11_threads) {
  thrd_t workers[2];
  int ended[2] = {0, 0};
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  tss_create(&slot, add_at);
  for (int i = 0; i < 2; ++i)
    assert(thrd_create(&workers[i], c11_worker, &ended[i]) == thrd_success);
  mtx_lock(&mutex);
  while (data < 2) cnd_wait(&changed, &mutex);
  mtx_unlock(&mutex);
  for (int i = 0, status = 0; i < 2; ++i) {
    assert(thrd_join(workers[i], &status) == thrd_success && status == 6 && ended[i] == 1);
  }
  cnd_destroy(&changed);
  mtx_destroy(&mutex);
}

// expect: holds
CASE(c11_time_outs) {
  struct timespec end;
  timespec_get(&end, TIME_UTC);
  ++end.tv_sec;
  mtx_init(&mutex, mtx_timed);
  cnd_init(&changed);
  mtx_lock(&mutex);
  assert(mtx_trylock(&mutex) == thrd_busy);
  while (cnd_timedwait(&changed, &mutex, &end) != thrd_timedout) continue;
  assert(mtx_timedlock(&mutex, &end) == thrd_timedout);
  assert(thrd_sleep(&(struct timespec){1, 0}, NULL) == 0);
}

static void add_in_two_steps(void) { atomic_store(&flag, atomic_load(&flag) + 1); }

// expect: violated assertion
CASE(c11_lost_update) {
  twice(add_in_two_steps);
  assert(flag == 2);
}

static void add_under_builtins(void) {
  static int taken;
  while (__sync_lock_test_and_set(&taken, 1) != 0) thrd_yield();
  ++data;
  __sync_lock_release(&taken);
}

// expect: holds
CASE(older_builtins) { twice(add_under_builtins); }
