// Calls that could block or share state where the checker cannot follow.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"

// expect: inconclusive
// shows: `socket`, which is not modelled, at {socket}
CASE(socket) { socket(AF_UNIX, SOCK_STREAM, 0); }  // @socket

// expect: inconclusive
// shows: `epoll_create1`, which is not modelled, at {epoll}
CASE(epoll) { epoll_create1(0); }  // @epoll

// expect: inconclusive
// shows: `fork`, which is not modelled, at {fork}
CASE(fork) { fork(); }  // @fork

static void handle(int number) { (void)number; }

// expect: inconclusive
// shows: a signal handler, which is not modelled, at {handler}
CASE(signal_handler) { signal(SIGUSR1, handle); }  // @handler

// expect: holds
CASE(ignored_signal) { signal(SIGPIPE, SIG_IGN); }

// expect: inconclusive
// shows: `pthread_kill`
CASE(sent_signal) { pthread_kill(pthread_self(), SIGUSR1); }

// expect: inconclusive
// shows: `pthread_cancel`
CASE(cancellation) { pthread_cancel(pthread_self()); }

// expect: inconclusive
// shows: `mmap`
CASE(mapped_memory) { mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

// expect: inconclusive
// shows: `dlopen`
CASE(library_opened_late) { dlopen(NULL, RTLD_NOW); }

// expect: inconclusive
// shows: `syscall`
CASE(system_call_by_number) { syscall(SYS_getppid); }

// expect: inconclusive
// shows: `poll`
CASE(call_through_a_pointer) {
  static int (*const wait)(struct pollfd*, nfds_t, int) = poll;
  wait(NULL, 0, 0);
}

// expect: inconclusive
// shows: a read of standard input.* at {input}
CASE(standard_input) { getchar(); }  // @input

// expect: inconclusive
// shows: a read of standard input
CASE(standard_input_by_descriptor) {
  char byte;
  read(STDIN_FILENO, &byte, 1);
}

static _Atomic int flag;

static void raise_flag(void) { flag = 1; }

static void fork_if_flagged(void) {
  if (flag) fork();
}

// expect: inconclusive
// shows: `fork`
CASE(call_in_one_schedule_only) { together(raise_flag, fork_if_flagged); }

static void fork_or_fail(void) {
  if (!flag) fork();
  abort();
}

// expect: violated crash
CASE(violation_in_another_schedule) { together(raise_flag, fork_or_fail); }
