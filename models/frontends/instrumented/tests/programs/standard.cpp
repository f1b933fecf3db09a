// The standard's headers for threads, where ../cases leaves something out.
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <stop_token>

#include "cases.h"

using namespace std::chrono_literals;

static int data = 0;

// expect: violated exception
CASE(thread_is_not_joined) {
  std::thread other([] {});
}

// expect: holds
CASE(jthread_is_stopped_and_joined) {
  std::jthread([](const std::stop_token& token) {
    while (!token.stop_requested()) std::this_thread::yield();
    data = std::thread::hardware_concurrency();
  });
  assert(data == 2);
}

// expect: holds
CASE(stop_callback_is_over_once_destroyed) {
  std::stop_source source;
  together([&] { source.request_stop(); },
           [&] {
             std::stop_callback(source.get_token(), [] { ++data; });
             ++data;
           });
}

// expect: violated data-race
CASE(stop_callback_runs_on_the_other_thread) {
  std::stop_source source;
  const std::stop_callback callback(source.get_token(), [] { ++data; });
  together([&] { source.request_stop(); }, [] { ++data; });
}

// expect: holds
CASE(scoped_lock_takes_either_order) {
  std::mutex one;
  std::recursive_timed_mutex other;
  together([&] { std::scoped_lock(one, other), ++data; },
           [&] { std::scoped_lock(other, one, other), ++data; });
}

// expect: holds
CASE(call_once_is_tried_again_after_an_exception) {
  std::once_flag once;
  twice([&] {
    try {
      std::call_once(once, [] {
        if (++data == 1) throw 1;
      });
    } catch (int) {  // The other thread has its turn.
    }
  });
  assert(data == 2);
}

// expect: violated assertion
// shows: {gives_up}
CASE(shared_timed_mutex_may_time_out) {
  std::shared_timed_mutex mutex;
  together([&] { std::lock_guard{mutex}; },
           [&] { assert(std::shared_lock(mutex, 1s)); });  // @gives_up
}

// expect: holds
CASE(condition_variable_any_with_a_shared_lock) {
  std::shared_mutex mutex;
  std::condition_variable_any changed;
  together(
      [&] {
        std::lock_guard{mutex}, data = 1;
        changed.notify_all();
      },
      [&] {
        std::shared_lock lock(mutex);
        changed.wait(lock, [] { return data == 1; });
      });
}

// expect: holds
CASE(notify_all_at_thread_exit) {
  static std::mutex mutex;
  static std::condition_variable ended;
  together(
      [] {
        std::unique_lock lock(mutex);
        data = 1;
        std::notify_all_at_thread_exit(ended, std::move(lock));
      },
      [] {
        std::unique_lock lock(mutex);
        ended.wait(lock, [] { return data == 1; });
      });
}

// expect: holds
CASE(packaged_task_and_shared_future) {
  std::packaged_task<int()> task([] { return ++data; });
  const std::shared_future<int> result = task.get_future();
  std::jthread runner(std::move(task));
  twice([result] { assert(result.get() == data); });
}

// expect: holds
CASE(value_at_thread_exit) {
  std::promise<int> promise;
  std::future<int> result = promise.get_future();
  together([&] { promise.set_value_at_thread_exit(1), data = 1; },
           [&] { assert(result.get() == 1 && data == 1); });
}

// expect: violated exception
// shows: Broken promise
CASE(broken_promise) {
  std::future<int> result = std::promise<int>().get_future();
  result.get();
}

// expect: violated deadlock
// shows: main waits in result.get\(\) \({get}\)
CASE(forgotten_promise) {
  std::promise<int> promise;
  std::future<int> result = promise.get_future();
  result.get();  // @get
}

// expect: violated assertion
// shows: prints "ticket 1" .*{print}
// shows: fails an assertion .*{answer}\s+\* Step \d+ preempts main.\s+assertion is violated
// hides: _M_|__|std_
CASE(async_runs_beside_its_caller) {
  static std::atomic<int> tickets;
  std::future<int> answer = std::async(std::launch::async, [] { return tickets++; });
  std::printf("ticket %d\n", tickets++);  // @print
  assert(answer.get() == 1);              // @answer
}

// expect: holds
CASE(atomic_flag_waits) {
  std::atomic_flag taken;
  twice([&] {
    while (taken.test_and_set()) taken.wait(true);
    ++data;
    taken.clear();
    taken.notify_one();
  });
}

// expect: holds
CASE(atomic_ref_and_floating_point) {
  std::atomic<double> sum;
  twice([&] { ++std::atomic_ref(data), sum += 0.5; });
  assert(data == 2 && sum == 1);
}

// expect: violated data-race
CASE(atomic_ref_beside_a_plain_access) {
  together([] { ++std::atomic_ref(data); }, [] { ++data; });
}

template <int words>
static void count_in_wide_atomic() {
  struct Wide {
    long parts[words];
  };
  std::atomic<Wide> wide;
  twice([&] {
    for (Wide seen = wide; !wide.compare_exchange_strong(seen, {seen.parts[0] + 1});) continue;
  });
  assert(wide.load().parts[0] == 2);
}

// expect: holds
CASE(atomic_of_16_bytes) { count_in_wide_atomic<2>(); }

// expect: holds
CASE(atomic_of_24_bytes) { count_in_wide_atomic<3>(); }

// Not `load`, in which libstdc++ 12 has a race of its own.
// expect: holds
CASE(atomic_shared_ptr) {
  std::atomic<std::shared_ptr<int>> shared(std::make_shared<int>(1));
  together([&] { shared = std::make_shared<int>(2); },
           [&] { assert(*shared.exchange(nullptr) > 0); });
}

// expect: holds
CASE(weak_ptr_is_locked_or_gone) {
  auto owner = std::make_shared<int>(1);
  const std::weak_ptr<int> weak = owner;
  together([&] { owner.reset(); },
           [&] {
             if (const auto locked = weak.lock()) assert(*locked == 1);
           });
}

// expect: violated assertion
CASE(semaphore_may_time_out) {
  std::binary_semaphore ready(0);
  together([&] { ready.release(); }, [&] { assert(ready.try_acquire_for(1s)); });
}

// expect: violated deadlock
CASE(latch_lacks_a_thread) {
  std::latch all(3);
  twice([&] { all.arrive_and_wait(); });
}

// expect: holds
CASE(barrier_completes_each_phase) {
  std::barrier phase(2, []() noexcept { ++data; });
  together([&] { phase.arrive_and_drop(); },
           [&] { phase.arrive_and_wait(), phase.arrive_and_wait(); });
  assert(data == 2);
}
