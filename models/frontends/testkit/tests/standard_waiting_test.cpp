// Conditions and mutexes, as the standard has them.
#include <chrono>
#include <memory>
#include <mutex>

#include "standard.hpp"

namespace poolproof::standard {
namespace {

// [thread.condition.condvar]

void swallow_a_notification(std::chrono::seconds patience) {
  Sync::mutex mutex;
  Sync::condition_variable changed;
  Sync::guarded<bool> ready(mutex, false);
  Sync::thread impatient([&] {
    std::unique_lock lock(mutex);
    if (changed.wait_for(lock, patience) == std::cv_status::no_timeout) changed.notify_one();
  });
  race(
      [&] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return *ready; });
      },
      [&] {
        const std::lock_guard lock(mutex);
        *ready = true;
        changed.notify_one();
      });
  impatient.join();
}

TEST(StandardCondition, AWaitThatTimesOutMaySwallowTheOnlyNotification) {
  for (const std::chrono::seconds patience : {1s, 0s, -1s}) {
    const auto body = [=] { swallow_a_notification(patience); };
    EXPECT_EQ(verdict(body), "deadlock") << patience.count();
    EXPECT_EQ(verdict(body, 3), "deadlock") << patience.count();
    EXPECT_EQ(check::attempt(body, check::Mode::fuzz).property, "deadlock") << patience.count();
  }
}

/// Gives `wait` a condition that nobody notifies, and a lock.
template <class Wait>
check::Body alone(Wait wait) {
  return [wait] {
    Sync::mutex mutex;
    Sync::condition_variable never;
    std::unique_lock lock(mutex);
    wait(never, lock);
  };
}

bool no() { return false; }

TEST(StandardCondition, AWaitUntilTheEndOfTimeNeverTimesOut) {
  using Moment = Sync::clock::time_point;
  EXPECT_EQ(verdict(alone([](auto& cv, auto& lock) { cv.wait_until(lock, Moment::max(), no); })),
            "deadlock");
}

TEST(StandardCondition, AWaitUntilTheStartOfTimeAlwaysTimesOut) {
  EXPECT_EQ(
      verdict(alone([](auto& cv, auto& lock) {
        Sync::clock::now();
        Sync::this_thread::sleep_for(1s);
        require(cv.wait_until(lock, Sync::clock::time_point::min()) == std::cv_status::timeout);
      })),
      "holds");
}

TEST(StandardCondition, ATimeOutComesAfterItsMomentHoweverFarOff) {
  EXPECT_EQ(verdict(alone([](auto& cv, auto& lock) {
              const auto moment = Sync::clock::now() + std::chrono::years(1);
              cv.wait_until(lock, moment, no);
              require(Sync::clock::now() >= moment);
            })),
            "holds");
}

TEST(StandardClock, TimeMayPassJustBeforeItIsRead) {
  EXPECT_EQ(verdict([] {
              const auto end = Sync::clock::now() + 1s;
              race([&] { require(Sync::clock::now() < end); },
                   [] { Sync::this_thread::sleep_for(2s); });
            }),
            "assertion");
}

TEST(StandardCondition, ADurationThatOverflowsTheClockIsAViolation) {
  const auto waiting_for = [](auto duration) {
    return verdict(alone([=](auto& cv, auto& lock) { cv.wait_for(lock, duration); }));
  };
  EXPECT_EQ(waiting_for(std::chrono::nanoseconds::max()), "crash");
  EXPECT_EQ(waiting_for(std::chrono::hours::max()), "crash");
  EXPECT_EQ(waiting_for(std::chrono::years(100)), "holds");
}

TEST(StandardCondition, ItsWaitersMustShareOneMutex) {
  const auto wait_in_two_ways = [](std::chrono::seconds patience, bool at_once) {
    return verdict([=] {
      Sync::condition_variable shared;
      const auto wait = [&] {
        Sync::mutex own;
        std::unique_lock lock(own);
        shared.wait_for(lock, patience);
      };
      if (!at_once) wait();
      race(wait, [&] { at_once ? wait() : void(); });
    });
  };
  EXPECT_EQ(wait_in_two_ways(1s, true), "data-race");
  EXPECT_EQ(wait_in_two_ways(0s, true), "data-race");
  EXPECT_EQ(wait_in_two_ways(1s, false), "holds");
}

TEST(StandardCondition, MayBeDestroyedOnlyOnceItsWaitersAreNotified) {
  const auto destroy = [](std::chrono::seconds patience, bool notifies) {
    return verdict([=] {
      Sync::mutex mutex;
      auto changed = std::make_unique<Sync::condition_variable>();
      race(
          [&] {
            std::unique_lock lock(mutex);
            if (changed) changed->wait_for(lock, patience);
          },
          [&] {
            const std::lock_guard lock(mutex);
            if (notifies) changed->notify_one();
            changed.reset();
          });
    });
  };
  for (const std::chrono::seconds patience : {1s, 0s}) {
    EXPECT_EQ(destroy(patience, false), "data-race") << patience.count();
    EXPECT_EQ(destroy(patience, true), "holds") << patience.count();
  }
}

// [thread.mutex.requirements.mutex]

TEST(StandardMutex, ItsHolderMayTryToLockItOnlyIfItIsRecursive) {
  const auto try_again = []<class Mutex>(Mutex mutex) {
    const std::lock_guard lock(mutex);
    if (mutex.try_lock()) mutex.unlock();
  };
  EXPECT_EQ(verdict([&] { try_again(Sync::mutex()); }), "data-race");
  EXPECT_EQ(verdict([&] { try_again(Sync::recursive_mutex()); }), "holds");
}

}  // namespace
}  // namespace poolproof::standard
