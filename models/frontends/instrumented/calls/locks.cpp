// Mutexes and conditions, on the engine's own; read-write locks and spin locks, as claims.
//
// A Cell lies over the start of a mutex or a condition, and zeros are one that is not yet used.
// What their attributes said lies further on, where the real functions have put it.
#include <pthread.h>

#include <poolproof/checker/model.hpp>

#include "frontends/instrumented/calls/claims.hpp"
#include "frontends/instrumented/calls/table.hpp"

namespace poolproof::instrumented {
namespace {

using Purpose = Claim::Purpose;

constexpr std::uint16_t destroyed_tag = 0xDEAD;

int type_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

Cell& cell_at(void* object) { return *static_cast<Cell*>(object); }

Cell& cell_of(pthread_mutex_t* mutex) {
  note_use(mutex);
  Cell& cell = cell_at(mutex);
  const bool reenters = type_of(mutex) == PTHREAD_MUTEX_RECURSIVE;
  if (cell.tag == 0) cell = {.kind = std::uint32_t(reenters ? Reentry::allowed : Reentry::blocks)};
  if (cell.tag == 1 || cell.tag == 2) refuse("a mutex that was locked before the search began");
  return cell;
}

// Real threads may have used it before the search, and left their counts in it.
Cell& cell_of(pthread_cond_t* condition) {
  note_use(condition);
  Cell& cell = cell_at(condition);
  if (cell.tag != destroyed_tag) cell = {};
  return cell;
}

bool is_held(const Cell& mutex) { return mutex.owner == checker::model::current_thread() + 1; }

template <class T>
int destroy_cell(T* object) {
  Cell& cell = cell_of(object);
  if constexpr (std::is_same_v<T, pthread_mutex_t>) {
    if (cell.owner != 0 && type_of(object) == PTHREAD_MUTEX_ERRORCHECK) return EBUSY;
  }
  written(*object);
  destroy(cell);
  cell.tag = destroyed_tag;
  return 0;
}

int lock_within(const Limit& limit, pthread_mutex_t* mutex) {
  const Cell& cell = cell_of(mutex);
  const auto attempt = [&](Action action, Flags flags) {
    return step(action, &cell, 0, 0, {}, flags) != 0;
  };
  if (is_held(cell) && type_of(mutex) != PTHREAD_MUTEX_RECURSIVE) {
    if (limit.deadline && type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
    if (limit.only_tries()) return limit.error();
    limit.deadline->is_never() ? void(attempt(Action::lock, sequential)) : limit.deadline->sleep();
    return ETIMEDOUT;
  }
  if (limit.only_tries()) return attempt(Action::try_lock, sequential) ? 0 : limit.error();
  if (limit.deadline->is_never()) return attempt(Action::lock, sequential) ? 0 : EINVAL;
  return limit.deadline->during([&] { return !attempt(Action::timed_lock, may_expire); })
             ? ETIMEDOUT
             : 0;
}

int lock_mutex(pthread_mutex_t* mutex) {
  if (type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK) return lock_within(Limit::none(), mutex);
  step(Action::lock, &cell_of(mutex), 0, 0, {});
  return 0;
}

int try_mutex(pthread_mutex_t* mutex) { return lock_within({}, mutex); }

int lock_mutex_until(pthread_mutex_t* mutex, const timespec* time) {
  return lock_within(Limit::at(CLOCK_REALTIME, time), mutex);
}

int unlock_mutex(pthread_mutex_t* mutex) {
  const Cell& cell = cell_of(mutex);
  if (type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK && !is_held(cell)) return EPERM;
  step(Action::unlock, &cell, 0, 0, {});
  return 0;
}

int wait_on_clock(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                  const timespec* time) {
  const Deadline deadline = Deadline::at(clock, time);
  const Cell& cell = cell_of(condition);
  const Cell& lock = cell_of(mutex);
  if (deadline.is_malformed()) return EINVAL;
  if (type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK && !is_held(lock)) return EPERM;
  std::uint64_t answer = 1;
  if (deadline.has_passed()) {
    step(Action::unlock, &lock, word_of(&cell), 0, {});
    step(Action::lock, &lock, word_of(&cell), 0, {});
  } else {
    deadline.during([&] {
      const auto patience = deadline.is_never() ? Patience::endless : Patience::timed;
      answer = step(Action::wait, &cell, word_of(&lock), std::uint64_t(patience), {});
      return answer != 0;
    });
  }
  note_use(mutex);  // The condition may be gone by now, but the mutex may not.
  return answer == 0 || answer == woke_late ? 0 : ETIMEDOUT;
}

int wait_until(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* time) {
  const bool is_monotonic = (condition->__data.__wrefs & 2U) != 0;
  return wait_on_clock(condition, mutex, is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, time);
}

int wait_endlessly(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_until(condition, mutex, nullptr);
}

template <Action action>
int notify(pthread_cond_t* condition) {
  step(action, &cell_of(condition), 0, 0, {});
  return 0;
}

// A read-write lock is a word that counts its readers, or is `writer`. As in glibc, a waiting
// writer does not hold readers back. Writers publish at that word, and readers at the next.

constexpr std::int32_t writer = 1 << 30;

const unsigned* holders_of(const pthread_rwlock_t* lock) { return &lock->__data.__pad3; }
const unsigned* readers_of(const pthread_rwlock_t* lock) { return &lock->__data.__pad4; }

int share_within(const Limit& limit, pthread_rwlock_t* lock) {
  const int error = claim_within(limit, holders_of(lock), {0, writer - 1, 1, Purpose::share});
  if (error == 0) learn(holders_of(lock));
  return error;
}

int own_within(const Limit& limit, pthread_rwlock_t* lock) {
  const int error = claim_within(limit, holders_of(lock), {0, 0, writer, Purpose::lock});
  if (error != 0) return error;
  lock->__data.__cur_writer = thread_id_for_kernel();
  for (const unsigned* channel : {holders_of(lock), readers_of(lock)}) {
    learn(channel);
    close_channel(channel);  // The holder will tell it all again.
  }
  return 0;
}

int unlock_rwlock(pthread_rwlock_t* lock) {
  const bool wrote = *holders_of(lock) == writer;
  if (!claim(holders_of(lock), {1, writer, wrote ? -writer : -1, Purpose::unlock, 1})) {
    fail("data-race", "A thread gives up a lock that nobody holds.");
  }
  if (wrote && std::exchange(lock->__data.__cur_writer, 0) != thread_id_for_kernel()) {
    fail("data-race", "A thread gives up a lock that another holds.");
  }
  publish(wrote ? holders_of(lock) : readers_of(lock));
  return 0;
}

template <int (*take)(const Limit&, pthread_rwlock_t*)>
void add_ways_to_take(Table& table, const std::array<std::string_view, 4>& names) {
  using Lock = pthread_rwlock_t;
  table.add(names[0], [](Lock* lock) { return take(Limit::none(), lock); });
  table.add(names[1], [](Lock* lock) { return take({}, lock); });
  table.add(names[2], [](Lock* lock, const timespec* time) {
    return take(Limit::at(CLOCK_REALTIME, time), lock);
  });
  table.add(names[3], [](Lock* lock, clockid_t clock, const timespec* time) {
    return take(Limit::at(clock, time), lock);
  });
}

// glibc's spin lock is 1 while it is free.

int spin_within(const Limit& limit, pthread_spinlock_t* lock) {
  const int error = claim_within(limit, lock, {1, 1, -1, Purpose::lock});
  if (error == 0) learn(pointer_of<void>(word_of(lock)));
  return error;
}

int unlock_spin(pthread_spinlock_t* lock) {
  claim(lock, {0, 0, 1, Purpose::unlock, 1});
  publish(pointer_of<void>(word_of(lock)));
  return 0;
}

}  // namespace

void add_lock_calls(Table& table) {
  table.add("pthread_mutex_init", initialising<pthread_mutex_init>);
  table.add("pthread_mutex_destroy mtx_destroy", destroy_cell<pthread_mutex_t>);
  table.add("pthread_mutex_lock", lock_mutex);
  table.add("pthread_mutex_trylock", try_mutex);
  table.add("pthread_mutex_timedlock", lock_mutex_until);
  table.add("pthread_mutex_clocklock",
            [](pthread_mutex_t* mutex, clockid_t clock, const timespec* time) {
              return lock_within(Limit::at(clock, time), mutex);
            });
  table.add("pthread_mutex_unlock", unlock_mutex);
  table.add("mtx_init", initialising<mtx_init>);
  table.add("mtx_lock", c11<lock_mutex>);
  table.add("mtx_trylock", c11<try_mutex>);
  table.add("mtx_timedlock", c11<lock_mutex_until>);
  table.add("mtx_unlock", c11<unlock_mutex>);

  table.add("pthread_cond_init", initialising<pthread_cond_init>);
  table.add("pthread_cond_destroy cnd_destroy", destroy_cell<pthread_cond_t>);
  table.add("pthread_cond_wait cnd_wait", wait_endlessly);
  table.add("pthread_cond_timedwait", wait_until);
  table.add("pthread_cond_clockwait", wait_on_clock);
  table.add("pthread_cond_signal cnd_signal", notify<Action::notify_one>);
  table.add("pthread_cond_broadcast cnd_broadcast", notify<Action::notify_all>);
  table.add("cnd_init", initialising<cnd_init>);
  table.add("cnd_timedwait", c11<wait_until>);

  table.add("pthread_rwlock_init", initialising<pthread_rwlock_init>);
  table.add("pthread_rwlock_destroy", destroy_plainly<pthread_rwlock_t>);
  table.add("pthread_rwlock_unlock", unlock_rwlock);
  add_ways_to_take<share_within>(
      table, {"pthread_rwlock_rdlock", "pthread_rwlock_tryrdlock", "pthread_rwlock_timedrdlock",
              "pthread_rwlock_clockrdlock"});
  add_ways_to_take<own_within>(table, {"pthread_rwlock_wrlock", "pthread_rwlock_trywrlock",
                                       "pthread_rwlock_timedwrlock", "pthread_rwlock_clockwrlock"});

  table.add("pthread_spin_init", initialising<pthread_spin_init>);
  table.add("pthread_spin_destroy", destroy_plainly<pthread_spinlock_t>);
  table.add("pthread_spin_lock",
            [](pthread_spinlock_t* lock) { return spin_within(Limit::none(), lock); });
  table.add("pthread_spin_trylock", [](pthread_spinlock_t* lock) { return spin_within({}, lock); });
  table.add("pthread_spin_unlock", unlock_spin);

  table.add_harmless(
      "pthread_mutexattr_init pthread_mutexattr_destroy pthread_mutexattr_settype "
      "pthread_mutexattr_gettype pthread_mutexattr_setpshared pthread_condattr_init "
      "pthread_condattr_destroy pthread_condattr_setclock pthread_condattr_getclock "
      "pthread_condattr_setpshared pthread_rwlockattr_init pthread_rwlockattr_destroy");
  table.add_idle("pthread_mutexattr_setprotocol");
}

}  // namespace poolproof::instrumented
