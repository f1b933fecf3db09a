// The locks and signals of <pthread.h> and <semaphore.h>.
#define _GNU_SOURCE
#include <errno.h>
#include <semaphore.h>
#include <time.h>

#include "cases.h"

static int data;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static const struct timespec* soon(clockid_t clock) {
  static _Thread_local struct timespec time;
  clock_gettime(clock, &time);
  ++time.tv_sec;
  return &time;
}

static void add_locked(void) {
  pthread_mutex_lock(&mutex);
  ++data;
  pthread_mutex_unlock(&mutex);
}

// expect: holds
CASE(mutex_excludes) {
  twice(add_locked);
  assert(data == 2);
}

static void must_try(void) {
  assert(pthread_mutex_trylock(&mutex) == 0);
  pthread_mutex_unlock(&mutex);
}

// expect: violated assertion
CASE(trylock_may_fail) { twice(must_try); }

// expect: violated deadlock
CASE(mutex_locked_twice) {
  pthread_mutex_lock(&mutex);
  add_locked();
}

// expect: violated data-race
// shows: {unlocks}
CASE(mutex_unlocked_by_nobody) { pthread_mutex_unlock(&mutex); }  // @unlocks

// expect: violated data-race
CASE(mutex_used_after_its_end) {
  pthread_mutex_destroy(&mutex);
  add_locked();
}

static void make_mutex(int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutex_init(&mutex, &attributes);
}

static void add_locked_twice(void) {
  pthread_mutex_lock(&mutex);
  add_locked();
  ++data;
  pthread_mutex_unlock(&mutex);
}

// expect: holds
CASE(recursive_mutex) {
  make_mutex(PTHREAD_MUTEX_RECURSIVE);
  twice(add_locked_twice);
  assert(data == 4);
}

// expect: holds
CASE(error_checking_mutex) {
  make_mutex(PTHREAD_MUTEX_ERRORCHECK);
  assert(pthread_mutex_unlock(&mutex) == EPERM);
  assert(pthread_cond_wait(&changed, &mutex) == EPERM);
  assert(pthread_mutex_lock(&mutex) == 0);
  assert(pthread_mutex_lock(&mutex) == EDEADLK);
  assert(pthread_mutex_destroy(&mutex) == EBUSY);
}

static void time_out_on_mutex(void) {
  const struct timespec end = *soon(CLOCK_REALTIME);
  assert(pthread_mutex_timedlock(&mutex, &end) == ETIMEDOUT);
}

// expect: holds
CASE(timed_lock_gives_up) {
  pthread_mutex_lock(&mutex);
  pthread_join(start(time_out_on_mutex), NULL);
}

static void await_data(void) {
  pthread_mutex_lock(&mutex);
  while (data == 0) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void wake_two_with(int (*wake)(pthread_cond_t*)) {
  const pthread_t waiters[] = {start(await_data), start(await_data)};
  add_locked();
  wake(&changed);
  for (int i = 0; i < 2; ++i) pthread_join(waiters[i], NULL);
}

// expect: holds
CASE(broadcast_wakes_all) { wake_two_with(pthread_cond_broadcast); }

// expect: violated deadlock
CASE(signal_wakes_one) { wake_two_with(pthread_cond_signal); }

static void trust_one_wait(void) {
  pthread_mutex_lock(&mutex);
  if (data == 0) pthread_cond_wait(&changed, &mutex);
  assert(data == 1);
  pthread_mutex_unlock(&mutex);
}

static void add_and_signal(void) {
  add_locked();
  pthread_cond_signal(&changed);
}

// expect: violated assertion
// shows: spurious
CASE(wait_wakes_spuriously) { together(add_and_signal, trust_one_wait); }

// expect: holds
CASE(timed_wait_keeps_its_clock) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&changed, &attributes);
  const struct timespec end = *soon(CLOCK_MONOTONIC);
  pthread_mutex_lock(&mutex);
  while (pthread_cond_timedwait(&changed, &mutex, &end) != ETIMEDOUT) continue;
  assert(soon(CLOCK_MONOTONIC)->tv_sec == end.tv_sec + 1);
}

// A time with too many nanoseconds makes the real call fail at once.
// expect: holds
CASE(malformed_deadline) {
  const struct timespec end = {soon(CLOCK_REALTIME)->tv_sec, 1500000000};
  pthread_mutex_lock(&mutex);
  assert(pthread_cond_timedwait(&changed, &mutex, &end) == EINVAL);
  assert(nanosleep(&end, NULL) == -1 && errno == EINVAL);
}

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static void read_shared(void) {
  pthread_rwlock_rdlock(&rwlock);
  assert(data % 2 == 0);
  pthread_rwlock_unlock(&rwlock);
}

static void write_alone(void) {
  pthread_rwlock_wrlock(&rwlock);
  data += 2;
  pthread_rwlock_unlock(&rwlock);
}

static void write_shared(void) {
  pthread_rwlock_rdlock(&rwlock);
  data += 2;
  pthread_rwlock_unlock(&rwlock);
}

// expect: holds
CASE(rwlock_orders_writers) {
  const pthread_t reader = start(read_shared);
  twice(write_alone);
  pthread_join(reader, NULL);
}

// expect: violated data-race
CASE(rwlock_does_not_order_readers) { together(write_shared, read_shared); }

// expect: violated deadlock
CASE(rwlock_cannot_be_upgraded) {
  const struct timespec end = *soon(CLOCK_REALTIME);
  pthread_rwlock_rdlock(&rwlock);
  assert(pthread_rwlock_trywrlock(&rwlock) == EBUSY);
  assert(pthread_rwlock_timedwrlock(&rwlock, &end) == ETIMEDOUT);
  write_alone();
}

static void give_up_rwlock(void) { pthread_rwlock_unlock(&rwlock); }

// expect: violated data-race
CASE(rwlock_unlocked_by_another) {
  pthread_rwlock_wrlock(&rwlock);
  pthread_join(start(give_up_rwlock), NULL);
}

static pthread_spinlock_t spin;

static void add_spinning(void) {
  pthread_spin_lock(&spin);
  assert(pthread_spin_trylock(&spin) == EBUSY);
  ++data;
  pthread_spin_unlock(&spin);
}

// expect: holds
CASE(spin_lock_excludes) {
  pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
  twice(add_spinning);
}

static pthread_barrier_t barrier;

static void take_turns(void) {
  for (int round = 1; round <= 2; ++round) {
    if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) ++data;
    pthread_barrier_wait(&barrier);
    assert(data == round);
  }
}

// expect: holds
CASE(barrier_orders_rounds) {
  pthread_barrier_init(&barrier, NULL, 2);
  twice(take_turns);
  pthread_barrier_destroy(&barrier);
}

// expect: violated deadlock
CASE(barrier_lacks_a_thread) {
  pthread_barrier_init(&barrier, NULL, 3);
  twice(take_turns);
}

static void add_after_barrier(void) {
  pthread_barrier_wait(&barrier);
  ++data;
}

// expect: violated data-race
CASE(barrier_orders_nothing_within_a_round) {
  pthread_barrier_init(&barrier, NULL, 2);
  twice(add_after_barrier);
}

static void add_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, add_locked);
  assert(data == 1);
}

// expect: holds
CASE(once) { twice(add_once); }

static sem_t semaphore;

static void add_with_permit(void) {
  sem_wait(&semaphore);
  ++data;
  sem_post(&semaphore);
}

// expect: holds
CASE(semaphore_of_one) {
  sem_init(&semaphore, 0, 1);
  twice(add_with_permit);
  assert(sem_getvalue(&semaphore, &data) == 0 && data == 1);
}

// expect: violated data-race
CASE(semaphore_of_two) {
  sem_init(&semaphore, 0, 2);
  twice(add_with_permit);
}

// expect: violated deadlock
CASE(semaphore_of_none) {
  const struct timespec end = *soon(CLOCK_REALTIME);
  sem_init(&semaphore, 0, 0);
  assert(sem_trywait(&semaphore) == -1 && errno == EAGAIN);
  assert(sem_timedwait(&semaphore, &end) == -1 && errno == ETIMEDOUT);
  add_with_permit();
}

// expect: violated data-race
// shows: destroys mutex, which is held
CASE(mutex_destroyed_while_held) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_destroy(&mutex);
}

// expect: violated data-race
// shows: uses mutex, which has been destroyed
CASE(mutex_locked_once_destroyed) {
  pthread_mutex_destroy(&mutex);
  pthread_mutex_lock(&mutex);
}

static void spell_the_first_day(void) {
  const time_t start = 0;
  assert(strcmp(asctime(localtime(&start)), "Thu Jan  1 00:00:00 1970\n") == 0);
}

// expect: holds
CASE(dates_on_one_thread) { spell_the_first_day(); }

// expect: violated data-race
CASE(dates_share_a_buffer) { twice(spell_the_first_day); }
