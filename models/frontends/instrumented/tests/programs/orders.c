// Memory orders, and the weak exchange.
#include <stdatomic.h>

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
