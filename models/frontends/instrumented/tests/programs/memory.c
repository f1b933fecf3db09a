// Heaps and stacks, and the accesses that the C library or an optimiser could hide.
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"

static char* block;
static char text[16] = "12 monkeys";
static double number;

static void free_block(void) { free(block); }  // @frees
static void use_block(void) { block[1] = 1; }  // @uses

// expect: violated data-race
// shows: frees .* at {frees}, after main freed it at {frees}
CASE(double_free) {
  block = malloc(8);
  free_block();
  free_block();
}

// expect: violated data-race
// shows: writes `block\[1\]` at {uses}, after main freed it at {frees}
CASE(use_after_free) {
  block = malloc(8);
  free_block();
  use_block();
}

// expect: violated data-race
CASE(use_after_free_and_another_malloc) {
  block = malloc(8);
  free_block();
  char* const other = malloc(8);
  use_block();
  free(other);
}

// expect: violated data-race
CASE(use_after_realloc) {
  block = calloc(8, 1);
  char* const larger = realloc(block, 16);
  use_block();
  free(larger);
}

// expect: violated data-race
CASE(free_races_with_use) {
  block = malloc(8);
  together(free_block, use_block);
}

// expect: violated
CASE(free_of_no_block) {
  block = text;
  free_block();
}

// expect: holds
CASE(the_rest_of_mallocs_family) {
  void* aligned = NULL;
  assert(posix_memalign(&aligned, 256, 10) == 0 && (uintptr_t)aligned % 256 == 0);
  block = realloc(strdup(text), 100);
  assert(strcmp(block, text) == 0 && calloc(SIZE_MAX, 2) == NULL);
  free(aligned);
  free_block();
}

static void lose_block(void) {
  block = malloc(24);  // @loses
  block = NULL;
}

// expect: holds
CASE(leaks_pass_by_default) { lose_block(); }

// env: POOLPROOF_LEAKS=1
// expect: violated leak
// shows: {loses}
CASE(leak) { lose_block(); }

static void keep_block(void) { block = malloc(24); }

// env: POOLPROOF_LEAKS=1
// expect: holds
CASE(block_that_a_global_keeps_is_no_leak) { pthread_join(start(keep_block), NULL); }

static void use_much_stack(void) {
  char large[1 << 20];
  large[0] = 1;
}

// expect: inconclusive
// shows: stack.*POOLPROOF_STACK
CASE(stack_runs_out) { twice(use_much_stack); }

// env: POOLPROOF_STACK=2M
// expect: holds
CASE(stack_can_be_larger) { twice(use_much_stack); }

static void use_much_heap(void) { free(malloc(5 << 20)); }

// expect: inconclusive
// shows: heap.*POOLPROOF_HEAP
CASE(heap_runs_out) { twice(use_much_heap); }

// env: POOLPROOF_HEAP=20M
// expect: holds
CASE(heap_can_be_larger) { twice(use_much_heap); }

static void change_text(void) { text[1] = '3'; }
static void change_number(void) { number = 1; }

#define RACES(name, change, statement)  \
  static void name(void) { statement; } \
  CASE(name) { together(change, name); }

// expect: violated data-race
RACES(in_memset, change_text, memset(text, 0, 8))
// expect: violated data-race
RACES(in_builtin_memset, change_text, __builtin_memset(text, 0, 8))
// expect: violated data-race
RACES(in_builtin_memcpy, change_text, __builtin_memcpy(text, "1234567890ab", 12))
// expect: violated data-race
RACES(in_builtin_strcpy, change_text, __builtin_strcpy(text, "abc"))
// expect: violated data-race
RACES(in_builtin_memcmp, change_text, number = __builtin_memcmp(text, "1234", 4) == 0)
// expect: violated data-race
RACES(in_builtin_strcmp, change_text, number = __builtin_strcmp(text, "12"))
// expect: violated data-race
RACES(in_memcmp, change_text, number = memcmp(text, "abc", 3))
// expect: violated data-race
RACES(in_strlen, change_text, number = strlen(text))
// expect: violated data-race
RACES(in_strtol, change_text, (void)strtol(text, NULL, 10))
// expect: violated data-race
RACES(in_snprintf, change_text, snprintf(text, 4, "%d", 7))
// expect: violated data-race
RACES(in_printf, change_text, printf("%d %s", 1, text))
// expect: violated data-race
RACES(in_printf_with_a_precision, change_text, printf("%.2f %.*s", 1.0, 2, text))
// expect: holds
RACES(not_beyond_a_precision, change_text, printf("%.1s %.*s", text, 1, text))
// expect: violated data-race
RACES(in_a_format, change_text, printf(text, 0))
// expect: violated data-race
RACES(in_the_input_of_sscanf, change_text, int count; sscanf(text, "%d", &count))
// expect: violated data-race
RACES(in_the_output_of_sscanf, change_number, sscanf("7 0.5", "%*d %lf", &number))
// expect: holds
RACES(not_beyond_the_output_of_sscanf, change_text, sscanf("7 8", "%hhd %1c", text, text + 2))
// expect: violated data-race
RACES(in_sincos, change_number, double other; sincos(1, &number, &other))
// expect: violated data-race
RACES(in_strerror_r, change_text, strerror_r(12345, text, sizeof text))

static struct {
  char bytes[1000];
} large, copy;

static void change_large(void) { large.bytes[500] = 1; }

// expect: violated data-race
RACES(in_a_copy_of_a_struct, change_large, copy = large)

// An optimiser would take the loop away, or read only once.
// expect: violated data-race
RACES(in_an_empty_loop, change_number, while (number == 0) continue)

// Each has a line of memory to itself, so that two moves change none in common.
static _Alignas(64) int* _Atomic reply;
static _Alignas(64) _Atomic int turn;
static _Alignas(64) _Atomic int gate;
static _Alignas(64) _Atomic int answered;

static void ask(int is_first_time) {
  int replies[64];
  if (is_first_time) reply = &replies[32];
  while (is_first_time ? gate < 0 : !answered) continue;
}

static void ask_twice(void) {
  if (turn++ != 0 || turn++ != 2 || turn++ != 4) return;  // No low bound comes this far.
  ask(1);
  ask(0);
}

static void answer(void) {
  ++turn;
  ++turn;
  int* const place = reply;
  if (place != NULL) *place = 1;
  answered = 1;
}

// env: POOLPROOF_BOUND=none
// expect: violated data-race
// shows: A function returns
CASE(write_to_a_frame_that_is_entered_again) {
  const pthread_t asker = start(ask_twice);
  pthread_join(start(answer), NULL);
  gate = 1;
  pthread_join(asker, NULL);
}
