// Small programs with known answers. Each has a fault and a correct twin, and each is put to the
// bounded search, the search with no bound, and both samplers.
#include <memory>
#include <mutex>
#include <stdexcept>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

enum class Twin : std::uint8_t { faulty, correct };

void lost_update(Twin twin) {
  Atomic<int> count;
  const auto add = [&] {
    twin == Twin::faulty ? count.store(count.load() + 1) : void(count.fetch_add(1));
  };
  race(add, add);
  require(count.load() == 2);
}

void lost_wakeup(Twin twin) {
  Mutex mutex;
  Condition changed;
  Atomic<bool> ready;
  race(
      [&] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return ready.load(); });
      },
      [&] {
        std::unique_lock lock(mutex, std::defer_lock);
        if (twin == Twin::correct) lock.lock();
        ready.store(true);
        changed.notify_one();
      });
}

void lock_order(Twin twin) {
  Mutex left;
  Mutex right;
  const auto both = [](Mutex& first, Mutex& second) {
    const Lock outer(first);
    const Lock inner(second);
  };
  race([&] { both(left, right); },
       [&] { twin == Twin::faulty ? both(right, left) : both(left, right); });
}

void unguarded_data(Twin twin) {
  Mutex mutex;
  Guarded<int> count(mutex);
  race(
      [&] {
        const Lock lock(mutex);
        ++*count;
      },
      [&] {
        Lock lock(mutex);
        if (twin == Twin::faulty) lock.unlock();
        ++*count;
      });
}

void unordered_data(Twin twin) {
  Plain<int> data;
  Atomic<bool> published;
  race(
      [&] {
        if (twin == Twin::faulty) published.store(true);
        data.write() = 1;
        published.store(true);
      },
      [&] {
        if (published.load()) require(data.read() == 1);
      });
}

void relaxed_publication(Twin twin) {
  Plain<int> data;
  Atomic<bool> published;
  race(
      [&] {
        data.write() = 1;
        published.store(
            true, twin == Twin::faulty ? std::memory_order_relaxed : std::memory_order_release);
      },
      [&] {
        if (published.load(std::memory_order_acquire)) require(data.read() == 1);
      });
}

// Each waits for the other to go first.
void livelock(Twin twin) {
  Atomic<bool> first_done;
  Atomic<bool> second_done;
  race(
      [&] {
        while (twin == Twin::faulty && !second_done.load()) continue;
        first_done.store(true);
      },
      [&] {
        while (!first_done.load()) continue;
        second_done.store(true);
      });
}

// The spinning thread holds the lock that the other needs, so only the spinner can step.
void spin_under_lock(Twin twin) {
  Mutex mutex;
  Atomic<bool> done;
  race(
      [&] {
        for (Lock lock(mutex); !done.load();) {
          if (twin == Twin::faulty) continue;
          lock.unlock();
          lock.lock();
        }
      },
      [&] {
        const Lock lock(mutex);
        done.store(true);
      });
}

void use_after_free(Twin twin) {
  auto shared = std::make_unique<Atomic<int>>();
  Atomic<bool> finishing;
  Thread user([&, target = shared.get()] {
    if (twin == Twin::correct) target->store(1);
    finishing.store(true);
    if (twin == Twin::faulty) target->store(1);
  });
  if (finishing.load()) {
    shared.reset();
    shared = std::make_unique<Atomic<int>>();  // It would fit exactly where the old one was.
  }
  user.join();
}

void wait_without_loop(Twin twin) {
  Mutex mutex;
  Condition changed;
  Guarded<bool> ready(mutex);
  race(
      [&] {
        Lock lock(mutex);
        if (!*ready) changed.wait(lock);
        while (twin == Twin::correct && !*ready) changed.wait(lock);
        require(*ready);
      },
      [&] {
        const Lock lock(mutex);
        *ready = true;
        changed.notify_one();
      });
}

void ignored_time_out(Twin twin) {
  Mutex mutex;
  Condition changed;
  Guarded<bool> ready(mutex);
  race(
      [&] {
        Lock lock(mutex);
        const bool in_time = changed.wait_until(lock, soon, [&] { return *ready; });
        if (twin == Twin::faulty || in_time) require(*ready);
      },
      [&] {
        const Lock lock(mutex);
        *ready = true;
        changed.notify_one();
      });
}

// A waiter that gives up may have taken the notification that the other needs.
void swallowed_notification(Twin twin) {
  Mutex mutex;
  Condition changed;
  Guarded<bool> ready(mutex);
  Thread impatient([&] {
    Lock lock(mutex);
    const bool in_time = changed.wait_until(lock, soon) == std::cv_status::no_timeout;
    if (in_time || twin == Twin::correct) changed.notify_one();
  });
  Thread patient([&] {
    Lock lock(mutex);
    changed.wait(lock, [&] { return *ready; });
  });
  model::await_rest();
  Lock lock(mutex);
  *ready = true;
  changed.notify_one();
  lock.unlock();
  impatient.join();
  patient.join();
}

// Two threads wait for different things on one condition.
void wrong_waiter(Twin twin) {
  Mutex mutex;
  Condition changed;
  Guarded<int> turn(mutex);
  const auto play = [&](int own) {
    Lock lock(mutex);
    changed.wait(lock, [&] { return *turn == own; });
    ++*turn;
    twin == Twin::faulty ? changed.notify_one() : changed.notify_all();
  };
  Thread first([&] { play(1); });
  Thread second([&] { play(2); });
  model::await_rest();
  play(0);
  first.join();
  second.join();
}

void escaping_exception(Twin twin) {
  Atomic<bool> set;
  race([&] { set.store(true); },
       [&] {
         try {
           if (set.load()) throw std::runtime_error("too late");
         } catch (const std::exception&) {
           set.store(false);
           if (twin == Twin::faulty) throw;
         }
       });
}

void null_pointer(Twin twin) {
  int value = 0;
  Atomic<int*> pointer(&value);
  race([&] { pointer.store(nullptr); },
       [&] {
         int* const seen = pointer.load();
         if (seen != nullptr) *(twin == Twin::faulty ? pointer.load() : seen) = 1;
       });
}

// Only the owner that leaves the count at 0 may touch what the others wrote.
void early_cleanup(Twin twin) {
  Plain<int> data;
  Count owners;
  for (int owner = 0; owner < 3; ++owner) owners.up();
  race(
      [&] {
        data.write() = 1;
        owners.down();
      },
      [&] {
        owners.down();
        if (owners.down() || twin == Twin::faulty) data.write() = 2;
      });
}

// Each gives up its share before it takes the next, so all three may be without one. That takes
// more preemptions than a search with no bound tries before it merges steps into transactions.
void share_let_go(Twin twin) {
  Count owners;
  for (int owner = 0; owner < 3; ++owner) owners.up();
  const auto renew = [&] {
    if (twin == Twin::correct) owners.up();
    require(!owners.down());
    if (twin == Twin::faulty) owners.up();
  };
  Thread third(renew);
  race(renew, renew);
  third.join();
}

struct Litmus {
  const char* name;
  void (*program)(Twin);
  const char* property;
  int preemptions;  ///< The fewest that show the fault.
};

class LitmusTest : public testing::TestWithParam<Litmus> {
 protected:
  static Body body(Twin twin) {
    return [twin, program = GetParam().program] { program(twin); };
  }
};

TEST_P(LitmusTest, TheFaultIsFoundWithTheFewestPreemptions) {
  for (const std::optional<int> bound : {std::optional(2), no_bound}) {
    const SearchResult result = search(body(Twin::faulty), bound);
    ASSERT_EQ(violated(result), Names{GetParam().property});
    const Trace& trace = result.violations.front();
    EXPECT_EQ(trace.preemptions, GetParam().preemptions);
    EXPECT_FALSE(trace.message.empty());
    EXPECT_EQ(replay({body(Twin::faulty)}, trace.choices, trace.property), trace);
  }
}

TEST_P(LitmusTest, TheCorrectTwinHolds) {
  EXPECT_EQ(violated(search(body(Twin::correct), 3)), Names{});
  EXPECT_EQ(violated(search(body(Twin::correct), no_bound)), Names{});
}

TEST_P(LitmusTest, SamplingTellsTheTwinsApart) {
  for (const Scheduler scheduler : {Scheduler::pct, Scheduler::random}) {
    const SampleOptions options{.scheduler = scheduler, .runs = 300, .stop_at_first = true};
    EXPECT_EQ(violated(sample({body(Twin::faulty)}, options)), Names{GetParam().property});
    const SearchResult clean = sample({body(Twin::correct)}, options);
    EXPECT_EQ(violated(clean), Names{});
    EXPECT_EQ(clean.executions, 300);
    EXPECT_FALSE(clean.complete);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , LitmusTest,
    testing::Values(Litmus{"LostUpdate", lost_update, "assertion", 1},
                    Litmus{"LostWakeup", lost_wakeup, "deadlock", 1},
                    Litmus{"LockOrder", lock_order, "deadlock", 1},
                    Litmus{"UnguardedData", unguarded_data, "data-race", 0},
                    Litmus{"UnorderedData", unordered_data, "data-race", 1},
                    Litmus{"RelaxedPublication", relaxed_publication, "data-race", 0},
                    Litmus{"Livelock", livelock, "deadlock", 2},
                    Litmus{"SpinUnderLock", spin_under_lock, "deadlock", 0},
                    Litmus{"UseAfterFree", use_after_free, "data-race", 2},
                    Litmus{"WaitWithoutLoop", wait_without_loop, "assertion", 1},
                    Litmus{"IgnoredTimeOut", ignored_time_out, "assertion", 0},
                    Litmus{"SwallowedNotification", swallowed_notification, "deadlock", 0},
                    Litmus{"WrongWaiter", wrong_waiter, "deadlock", 0},
                    Litmus{"EscapingException", escaping_exception, "exception", 0},
                    Litmus{"NullPointer", null_pointer, "crash", 1},
                    Litmus{"EarlyCleanup", early_cleanup, "data-race", 0},
                    Litmus{"ShareLetGo", share_let_go, "assertion", 2}),
    [](const auto& each) { return each.param.name; });

// The reader sees k different values only if the writer and it take k turns.
void turns(int needed) {
  Atomic<int> value;
  race(
      [&] {
        for (int step = 1; step <= 8; ++step) value.store(step);
      },
      [&] {
        int changes = 0;
        for (int step = 0, last = 0; step < 8; ++step) {
          const int seen = value.load();
          if (seen != std::exchange(last, seen) && seen != 8) ++changes;
        }
        require(changes < needed);
      });
}

TEST(Bound, AFaultThatNeedsKPreemptionsIsMissedBelowKAndFoundAtK) {
  for (int changes = 1; changes <= 3; ++changes) {
    const int k = 2 * changes - 1;
    const auto body = [changes] { turns(changes); };
    EXPECT_EQ(violated(search(body, k - 1)), Names{});
    for (const std::optional<int> bound : {std::optional(k), std::optional(k + 1), no_bound}) {
      const SearchResult result = search(body, bound);
      ASSERT_EQ(violated(result), Names{"assertion"});
      EXPECT_EQ(result.violations.front().preemptions, k);
    }
  }
  EXPECT_EQ(violated(search([] { turns(8); }, no_bound)), Names{});
}

}  // namespace
}  // namespace poolproof::checker::test
