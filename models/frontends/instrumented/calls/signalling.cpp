// Semaphores, barriers, once-flags, the guards of local statics, and the futex.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include <cerrno>

#include <poolproof/checker/model.hpp>

#include "frontends/instrumented/calls/claims.hpp"
#include "frontends/instrumented/calls/table.hpp"

namespace poolproof::instrumented {
namespace {

using Aim = Claim::Purpose;

// A semaphore's first word is its count, as in glibc.

int take_within(const Limit& limit, sem_t* semaphore) {
  const int error = claim_within(limit, semaphore, {1, UINT32_MAX, -1, Aim::take});
  if (error == 0) learn(semaphore);
  return by_errno(error == EBUSY ? EAGAIN : error);
}

int post(sem_t* semaphore) {
  claim(semaphore, {0, UINT32_MAX, 1, Aim::give});
  publish(semaphore);
  return 0;
}

int count_of(sem_t* semaphore, int* count) {
  note_use(semaphore, 4, Touch::atomic_read);
  const auto value = step_on_bytes(Action::load, semaphore, 0, 0, unordered, 4);
  written(*count) = static_cast<int>(value);
  return 0;
}

/// Over a pthread_barrier_t. The third word is where the real pthread_barrier_init has the count.
struct [[gnu::may_alias]] Barrier {
  std::uint32_t arrived;
  std::uint32_t round;
  std::uint32_t count;
  std::array<std::uint32_t, 2> inside;  ///< By the round's parity: how many have yet to leave.
};

// Nobody arrives for the round after next before all have left this one, so two channels do.
int wait_at(Barrier* barrier) {
  const bool is_last =
      claim(&barrier->arrived, {0, UINT32_MAX, 1, Aim::arrive}) == barrier->count - 1;
  touch(&barrier->round, is_last ? Use::write : Use::read);
  const std::uint32_t round = barrier->round;
  std::uint32_t& inside = barrier->inside[round % 2];
  publish(&inside);
  if (is_last) {
    barrier->arrived = 0;
    inside += barrier->count - 1;
    ++barrier->round;
  } else {
    claim(&barrier->round, {round + 1, UINT32_MAX, 0, Aim::pass});
    --inside;
    touch(&inside, Use::write);
    publish(&barrier->count);
  }
  learn(&inside);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// Any thread that has passed may destroy it, and glibc then waits for the others to leave.
int destroy_barrier(Barrier* barrier) {
  for (const std::uint32_t& inside : barrier->inside) claim(&inside, {0, 0, 0, Aim::pass});
  learn(&barrier->count);
  return destroy_plainly(barrier);
}

// A once-flag is a word: 0 at first, then `running`, then `done`, which is glibc's value too.

constexpr std::int32_t done = 2;
constexpr std::int32_t running = 4;

/// Waits for any other thread to finish, and says whether it is this one's turn.
bool enter_once(std::int32_t* word, const void* channel) {
  const bool is_first = claim(word, {0, done, 0, Aim::enter}) == 0;
  learn(channel);
  if (!is_first) return false;
  touch(word, Use::write);
  *word = running;
  return true;
}

void leave_once(std::int32_t* word, const void* channel, bool succeeded) {
  claim(word, {running, running, (succeeded ? done : 0) - running, Aim::leave});
  publish(channel);
}

// An exception or pthread_exit gives the next thread its turn.
int run_once(std::int32_t* flag, void (*function)()) {
  if (!enter_once(flag, flag)) return 0;
  try {
    function();
  } catch (...) {
    leave_once(flag, flag, false);
    throw;
  }
  leave_once(flag, flag, true);
  return 0;
}

/// The compiler's own test of a local static is an acquiring load of `ready`.
struct [[gnu::may_alias]] Guard {
  std::uint8_t ready;
  std::int32_t once;
};

void release_guard(Guard* guard) {
  leave_once(&guard->once, guard, true);
  touch(guard, Use::write);
  guard->ready = 1;
}

long wait_on_futex(const std::uint32_t* word, std::uint32_t expected, Deadline deadline) {
  note_use(word, 4, Touch::atomic_read);
  if (deadline.has_passed()) {
    const bool is_same = step_on_bytes(Action::load, word, 0, 0, unordered, 4) == expected;
    return by_errno(is_same ? deadline.error() : EAGAIN);
  }
  Slept slept{};
  deadline.during([&] {
    const auto patience = deadline.is_never() ? Patience::endless : Patience::timed;
    slept = Slept(
        step_on_bytes(Action::futex_wait, word, expected, std::uint64_t(patience), unordered, 4));
    return slept == Slept::timed_out;
  });
  if (slept == Slept::woken) return 0;
  return by_errno(slept == Slept::timed_out ? ETIMEDOUT : EAGAIN);
}

// To wake more than was asked would hide a wake-up that is lost.
long wake_at_futex(const std::uint32_t* word, std::uint32_t most) {
  const auto wake = [&](std::uint64_t count) {
    return long(step_on_bytes(Action::futex_wake, word, count, 0, unordered, 4));
  };
  if (most >= process.identities.size()) return wake(most);
  long woken = 0;
  while (woken < most && wake(1) != 0) ++woken;
  return woken;
}

long call_futex(const std::uint32_t* word, int operation, std::uint32_t value,
                const timespec* time) {
  const clockid_t clock =
      (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return wait_on_futex(word, value, Deadline::after(time));
    case FUTEX_WAIT_BITSET:  // A wake with other bits is refused, so these cannot matter.
      return wait_on_futex(word, value, Deadline::at(clock, time));
    case FUTEX_WAKE:
      return wake_at_futex(word, value);
    default:
      refuse("a futex operation other than a wait or a wake");
  }
}

long call_system(long number, std::uint64_t first, std::uint64_t second, std::uint64_t third,
                 std::uint64_t fourth) {
  switch (number) {
    case SYS_futex:
      return call_futex(pointer_of<std::uint32_t>(first), int(second), third,
                        pointer_of<timespec>(fourth));
    case SYS_clock_gettime:
      return read_clock_for_program(clockid_t(first), pointer_of<timespec>(second));
    case SYS_gettid:
      return thread_id_for_kernel();
    default:
      refuse("a call of `syscall` that is not modelled");
  }
}

}  // namespace

void add_signalling_calls(Table& table) {
  table.add("sem_init", initialising<sem_init>);
  table.add("sem_destroy", destroy_plainly<sem_t>);
  table.add("sem_wait", [](sem_t* semaphore) { return take_within(Limit::none(), semaphore); });
  table.add("sem_trywait", [](sem_t* semaphore) { return take_within({}, semaphore); });
  table.add("sem_timedwait", [](sem_t* semaphore, const timespec* time) {
    return take_within(Limit::at(CLOCK_REALTIME, time), semaphore);
  });
  table.add("sem_clockwait", [](sem_t* semaphore, clockid_t clock, const timespec* time) {
    return take_within(Limit::at(clock, time), semaphore);
  });
  table.add("sem_post", post);
  table.add("sem_getvalue", count_of);

  table.add("pthread_barrier_init",
            [](Barrier* barrier, const void* /*attributes*/, unsigned count) {
              written(*barrier) = {.count = count};
              return count == 0 ? EINVAL : 0;
            });
  table.add("pthread_barrier_wait", wait_at);
  table.add("pthread_barrier_destroy", destroy_barrier);
  table.add_harmless("pthread_barrierattr_init pthread_barrierattr_destroy");

  table.add("pthread_once call_once", run_once);
  table.add("__cxa_guard_acquire",
            [](Guard* guard) { return enter_once(&guard->once, guard) ? 1 : 0; });
  table.add("__cxa_guard_release", release_guard);
  table.add("__cxa_guard_abort", [](Guard* guard) { leave_once(&guard->once, guard, false); });

  table.add("syscall", call_system);
}

}  // namespace poolproof::instrumented
