// Clocks, time-outs, and loops that wait.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "cases.h"

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::this_thread::sleep_for;

static std::atomic<bool> flag;

// expect: holds
// shows: reads a clock
CASE(sleep_takes_its_time) {
  twice([] {
    const auto start = Clock::now();
    sleep_for(50ms);
    usleep(50'000);
    assert(Clock::now() - start >= 100ms);
  });
}

// expect: holds
CASE(elapsed_time_is_plausible) {
  const auto start = Clock::now();
  const time_t date = time(nullptr);
  sleep_for(2s);
  assert(Clock::now() - start < 3s && time(nullptr) == date + 2 && date > 1'700'000'000);
}

// expect: holds
CASE(earlier_deadline_has_passed_after_a_later_one) {
  const auto start = Clock::now();
  together([&] { std::this_thread::sleep_until(start + 2s), flag = true; },
           [&] { assert(!flag || Clock::now() > start + 1s); });
}

static void sleep_side_by_side() {
  together([] { sleep_for(10ms), flag = true; }, [] { sleep_for(20ms), assert(flag); });
}

// expect: violated assertion
CASE(sleep_orders_nothing) { sleep_side_by_side(); }

// env: POOLPROOF_TIMEOUTS=idle
// expect: holds
CASE(idle_deadlines_pass_in_order) { sleep_side_by_side(); }

// env: POOLPROOF_TIMEOUTS=idle
// expect: holds
CASE(idle_sleeps_add_up) {
  together([] { sleep_for(25ms), flag = true; },
           [] { sleep_for(10ms), sleep_for(10ms), assert(!flag), sleep_for(10ms), assert(flag); });
}

// expect: holds
CASE(loop_on_the_clock_ends) {
  for (const auto end = Clock::now() + 1h; Clock::now() < end;) continue;
}

// expect: holds
CASE(loop_on_the_calendar_ends) {
  for (const time_t end = time(nullptr) + 3; time(nullptr) < end;) sleep_for(100ms);
}

struct Signal {
  std::mutex mutex;
  std::condition_variable changed;

  void raise() {
    std::lock_guard{mutex}, flag = true;
    changed.notify_all();
  }

  bool await(std::chrono::hours patience) {
    std::unique_lock lock(mutex);
    return changed.wait_for(lock, patience, [] { return flag.load(); });
  }
};

// expect: violated assertion
// shows: times out
CASE(watchdog_may_fire_at_any_step) {
  Signal done;
  together([&] { done.raise(); }, [&] { assert(done.await(1h)); });
}

// env: POOLPROOF_TIMEOUTS=idle
// expect: violated assertion
// shows: POOLPROOF_TIMEOUTS='idle' POOLPROOF_REPLAY=
CASE(idle_watchdog_fires_on_a_hang) { assert(Signal().await(1h)); }

// env: POOLPROOF_TIMEOUTS=idle
// expect: holds
CASE(idle_watchdog_outlasts_a_sleep) {
  Signal done;
  together([&] { sleep_for(1min), done.raise(); }, [&] { assert(done.await(1h)); });
}

// expect: violated deadlock
CASE(timed_waits_for_ever) {
  for (Signal done; !done.await(1h);) continue;
}

// Most schedules end.
// expect: violated deadlock
CASE(poll_misses_a_pulse) {
  together([] { flag = true, sleep_for(1ms), flag = false; },
           [] {
             while (!flag) sleep_for(1ms);
           });
}

// expect: holds
CASE(poll_in_the_background_is_no_deadlock) {
  std::thread([] {
    for (;;) sleep_for(1s);
  }).detach();
  sleep_for(3s);
}

// expect: inconclusive
// shows: `spin.turns` grows in the loop at {spin}
CASE(spin_counts_for_ever) {
  struct {
    int toggle = 0;
    long turns = 0;
  } spin;
  for (; !flag; ++spin.turns) spin.toggle = 1 - spin.toggle;  // @spin
}

// expect: holds
// shows: `turns` grows in the loop at {counts}.* made to wait for another thread
CASE(spin_counts_until_it_is_told) {
  together([] { flag = true; },
           [] {
             for (long turns = 0; !flag; ++turns) continue;  // @counts
           });
}

// expect: violated assertion
CASE(spin_gives_up_after_many_turns) {
  together([] { flag = true; },
           [] {
             for (int turns = 0; !flag; ++turns) assert(turns < 100);
           });
}
