// Memory orders, and the weak exchange.
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "cases.h"

static atomic_int x, y;

static void write_x_first(void) {
  atomic_store_explicit(&x, 1, memory_order_release);
  atomic_store_explicit(&y, 2, memory_order_release);
}

static void write_y_first(void) {
  atomic_store_explicit(&y, 1, memory_order_release);
  atomic_store_explicit(&x, 2, memory_order_release);
}

// expect: violated assertion
// shows: needs weak memory
CASE(both_first_writes_may_come_last) {
  together(write_x_first, write_y_first);
  assert(x == 2 || y == 2);
}

static atomic_int wants[2], turn;
static int data;

static void peterson(int me, memory_order store, memory_order load) {
  atomic_store_explicit(&wants[me], 1, store);
  atomic_store_explicit(&turn, 1 - me, store);
  while (atomic_load_explicit(&wants[1 - me], load) && atomic_load_explicit(&turn, load) != me) {
  }
  ++data;
  atomic_store_explicit(&wants[me], 0, store);
}

static void enter_first(void) { peterson(0, memory_order_release, memory_order_acquire); }
static void enter_second(void) { peterson(1, memory_order_release, memory_order_acquire); }

// expect: violated data-race
// shows: needs weak memory
CASE(peterson_needs_seq_cst) { together(enter_first, enter_second); }

// env: POOLPROOF_MEMORY_MODEL=sc
// expect: holds
CASE(peterson_under_sequential_consistency) { together(enter_first, enter_second); }

static void publish(void) {
  data = 1;
  x = 1;  // @publishes
}

static void consume(void) {
  if (x) assert(data == 1);  // @consumes
}

// env: POOLPROOF_WEAKEN=1
// expect: holds
// shows: {publishes}.*release
// shows: {consumes}.*acquire
CASE(weakest_orders_are_found) { together(publish, consume); }

// expect: violated assertion
CASE(weak_exchange_may_fail) { assert(atomic_compare_exchange_weak(&x, &data, 1)); }

// expect: violated assertion
CASE(weak_builtin_may_fail) {
  int plain = 0;
  assert(__atomic_compare_exchange_n(&plain, &data, 1, 1, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
}

// expect: holds
CASE(strong_exchange_does_not) {
  while (!atomic_compare_exchange_weak(&x, &data, 1)) assert(x == 0 && data == 0);
  assert(atomic_compare_exchange_strong(&y, &data, 1) && x == 1);
}

static void exchange_or_acquire(void) {
  int expected = 0;
  if (atomic_compare_exchange_strong_explicit(&x, &expected, 0, memory_order_acq_rel,
                                              memory_order_acquire))
    return;
  assert(data == 1);
}

// env: POOLPROOF_WEAKEN=1
// expect: holds
// shows: \d +compare-exchange +acq_rel +relaxed is enough
// shows: failed compare-exchange +acquire +needed
CASE(a_failure_has_an_order_of_its_own) { together(publish, exchange_or_acquire); }

static _Atomic unsigned __int128 wide;

static void publish_by_fence_and_wide_store(void) {
  data = 1;
  atomic_thread_fence(memory_order_release);
  atomic_store_explicit(&wide, 1, memory_order_relaxed);
}

static void consume_wide(void) {
  if (atomic_load_explicit(&wide, memory_order_acquire)) assert(data == 1);
}

// expect: holds
// shows: always showed its latest value
CASE(wide_store_carries_a_fence) { together(publish_by_fence_and_wide_store, consume_wide); }

static void publish_wide(void) {
  data = 1;
  wide = 1;
  atomic_store_explicit(&y, 1, memory_order_relaxed);
}

static void overwrite_wide(void) {
  if (!atomic_load_explicit(&y, memory_order_relaxed)) return;
  atomic_store_explicit(&wide, 2, memory_order_relaxed);
  atomic_thread_fence(memory_order_acquire);
  ++data;
}

// expect: violated data-race
CASE(wide_store_reads_nothing) { together(publish_wide, overwrite_wide); }

static sem_t token;

static void post_and_look(void) {
  sem_post(&token);
  atomic_thread_fence(memory_order_seq_cst);
  data = atomic_load_explicit(&y, memory_order_relaxed);
}

// expect: holds
CASE(fences_order_a_semaphore_too) {
  sem_init(&token, 0, 0);
  const pthread_t other = start(post_and_look);
  atomic_store_explicit(&y, 1, memory_order_relaxed);
  atomic_thread_fence(memory_order_seq_cst);
  const int got_it = sem_trywait(&token) == 0;
  pthread_join(other, NULL);
  assert(got_it || data == 1);
}

static int* _Atomic block;

static void hand_over_carelessly(void) {
  atomic_store_explicit(&block, malloc(sizeof(int)), memory_order_relaxed);
}

static void fill_block(void) {
  int* const given = atomic_load_explicit(&block, memory_order_relaxed);
  if (given != NULL) *given = 1;
}

// expect: violated data-race
// shows: allocates
CASE(allocation_must_be_published) { together(hand_over_carelessly, fill_block); }

static int mixed;

static void write_plainly_and_then_not(void) {
  mixed = 1;  // @plainly
  __atomic_store_n(&mixed, 2, __ATOMIC_RELAXED);
  atomic_store_explicit(&y, 1, memory_order_relaxed);
}

static void load_mixed(void) {
  if (atomic_load_explicit(&y, memory_order_relaxed)) __atomic_load_n(&mixed, __ATOMIC_RELAXED);
}

// expect: violated data-race
// shows: writes `mixed` at {plainly}
CASE(race_blames_the_plain_access) { together(write_plainly_and_then_not, load_mixed); }
