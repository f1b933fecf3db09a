// What the primitives and the director's calls mean.
#include <atomic>
#include <cstdint>
#include <exception>
#include <future>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

Names outcomes(const Body& body, std::optional<int> bound = no_bound) {
  const SearchResult result = search(body, bound);
  EXPECT_EQ(violated(result), Names{});
  return result.outcomes;
}

/// Threads that each wait once, for a limited time, and write down how their wait ended.
class Sleepers {
 public:
  explicit Sleepers(int count) {
    for (int index = 0; index < count; ++index) {
      Thread([this] {
        Lock lock(mutex_);
        const bool timed_out = condition.wait_until(lock, soon) == std::cv_status::timeout;
        *log_ += (timed_out ? "t" : "n") + std::to_string(model::current_thread());
      }).detach();
    }
  }

  [[noreturn]] void finish() const {
    model::await_rest();
    model::record_outcome(log_.peek());
    model::finish();
  }

  Condition condition;

 private:
  Mutex mutex_;
  Guarded<std::string> log_{mutex_};
};

TEST(Atomic, DoesArithmeticInItsOwnWidth) {
  outcomes([] {
    Atomic<std::int8_t> small(127);
    require(small.fetch_add(1) == 127 && small.fetch_sub(-3) == -128 && small.load() == -125);
    std::int8_t expected = 0;
    require(!small.compare_exchange_strong(expected, 1) && expected == -125);
    require(small.compare_exchange_strong(expected, 6) && small.fetch_and(3) == 6);
    require(small.fetch_or(8) == 2 && small.fetch_xor(2) == 10 && small.exchange(0) == 8);
    std::vector<double> values(3);
    Atomic<double*> pointer(values.data());
    pointer.fetch_add(2);
    require(pointer.load() == &values[2]);
  });
}

TEST(Atomic, SaysIfAWeakerOrderWasAskedFor) {
  EXPECT_FALSE(search([] { Atomic<int>().load(); }).weaker_orders);
  EXPECT_TRUE(search([] { Atomic<int>().load(std::memory_order_acquire); }).weaker_orders);
}

TEST(Mutex, IsReenteredOnlyIfRecursive) {
  const auto twice = []<class M>() {
    M mutex;
    const Lock outer(mutex);
    const Lock inner(mutex);
  };
  EXPECT_EQ(violated(search([&] { twice.operator()<RecursiveMutex>(); })), Names{});
  EXPECT_EQ(violated(search([&] { twice.operator()<Mutex>(); })), Names{"deadlock"});
}

TEST(Misuse, IsAViolation) {
  EXPECT_EQ(violated(search([] { Mutex().unlock(); })), Names{"data-race"});
  EXPECT_EQ(violated(search([] { Mutex().lock(); })), Names{"data-race"});
  EXPECT_EQ(violated(search([] { const Thread never_joined([] {}); })), Names{"exception"});
  EXPECT_EQ(violated(search([] { std::terminate(); })), Names{"exception"});
}

TEST(Misuse, OfTheCheckerIsRefused) {
  Atomic<int> outside;
  EXPECT_THROW(search([&] { outside.load(); }), BadProgram);
  EXPECT_THROW(search([] { Thread(model::await_rest).join(); }), BadProgram);
  EXPECT_THROW(outside.load(), std::logic_error);
}

TEST(Exceptions, BelongToTheirOwnThreads) {
  outcomes([] {
    const auto rethrow = [] {
      try {
        try {
          throw std::runtime_error(std::to_string(model::current_thread()));
        } catch (...) {
          model::pause();
          std::rethrow_exception(std::current_exception());
        }
      } catch (const std::exception& error) {
        model::pause();
        require(error.what() == std::to_string(model::current_thread()));
      }
    };
    race(rethrow, rethrow);
  });
}

TEST(LocalStatic, OutlivesTheExecutionThatMadeIt) {
  const auto body = [] {
    static const std::string text(100, 'x');
    model::record_outcome(text.substr(97));
  };
  EXPECT_EQ(outcomes(body), Names{"xxx"});
  EXPECT_EQ(outcomes(body), Names{"xxx"});
}

// The checker replaces the guards of local statics in the whole process.
TEST(LocalStatic, IsMadeOnceOnRealThreadsThoughAttemptsThrow) {
  std::atomic<int> attempts = 0;
  const auto attempt = [&] {
    std::this_thread::yield();
    if (++attempts < 100) throw std::runtime_error("not yet");
    return attempts.load();
  };
  const auto get = [&] {
    for (;;) {
      try {
        static const int made = attempt();
        return made;
      } catch (const std::runtime_error&) {
        continue;
      }
    }
  };
  auto other = std::async(std::launch::async, get);
  EXPECT_EQ(get(), 100);
  EXPECT_EQ(other.get(), 100);
  EXPECT_EQ(attempts, 100);
}

TEST(Condition, WakesAnyOneWaiterForNothing) {
  const auto body = [] {
    model::enter(Phase::setup);
    Sleepers sleepers(2);
    model::await_rest();
    model::enter(Phase::explored);
    sleepers.condition.notify_one();
    sleepers.finish();
  };
  EXPECT_THAT(outcomes(body, 0), testing::IsSupersetOf({"n1", "n2"}));
}

TEST(Condition, ANotifiedWaitMayTimeOutButNotInAFixedPhase) {
  const auto in = [](Phase phase) {
    return [phase] {
      model::enter(Phase::setup);
      Sleepers sleepers(1);
      model::await_rest();
      model::enter(phase);
      sleepers.condition.notify_one();
      sleepers.finish();
    };
  };
  EXPECT_EQ(outcomes(in(Phase::explored), 0), (Names{"n1", "t1"}));
  EXPECT_EQ(outcomes(in(Phase::closing)), Names{"n1"});
}

TEST(Rest, OffersEachTimeOutAndNone) {
  const auto in = [](Phase phase) {
    return [phase] {
      model::enter(Phase::setup);
      const Sleepers sleepers(2);
      model::await_rest();
      require(model::thread_count() == 3 && model::state_of(2) == model::ThreadState::timed_wait);
      require(model::blocker_of(2) == &sleepers.condition);
      model::enter(phase);
      model::offer_time_out();
      model::enter(Phase::closing);
      sleepers.finish();
    };
  };
  EXPECT_EQ(outcomes(in(Phase::explored), 0), (Names{"", "t1", "t2"}));
  EXPECT_EQ(outcomes(in(Phase::setup)), Names{"t1"});
}

TEST(FixedPhase, HasOneFairScheduleAndFindsALivelock) {
  const auto spin = [](bool rescued) {
    model::enter(Phase::closing);
    Atomic<bool> done;
    Thread other([&] { done.store(rescued); });
    while (!done.load()) continue;
    other.join();
  };
  EXPECT_EQ(search([&] { spin(true); }).executions, 1);
  EXPECT_EQ(violated(search([&] { spin(true); })), Names{});
  EXPECT_EQ(violated(search([&] { spin(false); })), Names{"deadlock"});
}

TEST(Clock, MovesOnlyWithATimeOut) {
  const auto body = [] {
    Mutex mutex;
    Condition condition;
    Lock lock(mutex);
    const auto start = Clock::now();
    const bool timed_out = condition.wait_until(lock, soon) == std::cv_status::timeout;
    require(timed_out == (Clock::now() > start));
    model::record_outcome(timed_out ? "late" : "spurious");
  };
  EXPECT_EQ(outcomes(body), (Names{"late", "spurious"}));
}

TEST(Watcher, SeesEachOperationInItsOwnStep) {
  EXPECT_EQ(outcomes([] {
              std::string order;
              model::context() = &order;
              Atomic<int> watched;
              model::watch(&watched, [](const Operation& operation) {
                model::observe();
                *static_cast<std::string*>(model::context()) += std::to_string(operation.thread);
              });
              race([&] { watched.load(); }, [&] { watched.load(); });
              model::record_outcome(order);
            }),
            (Names{"12", "21"}));
}

TEST(StopCallback, RunsAtMostOnceAndIsWaitedFor) {
  EXPECT_EQ(outcomes([] {
              StopSource source;
              Plain<int> runs;
              Thread requester([&] { source.request_stop(); });
              {
                const StopCallback callback(source.get_token(), [&] {
                  model::pause();
                  ++runs.write();
                });
              }
              model::record_outcome(std::to_string(runs.read()));
              requester.join();
              require(source.stop_requested() && !source.request_stop());
              require(!StopToken().stop_requested());
            }),
            (Names{"0", "1"}));
}

// Two schedules reach the same values, but only in one has the reader heard of the write.
TEST(Cache, HidesNoDataRace) {
  const auto body = [] {
    Plain<int> data;
    Atomic<int> channel;
    Atomic<bool> written;
    race(
        [&] {
          data.write() = 1;
          channel.store(0);
          written.store(true, std::memory_order_relaxed);
        },
        [&] {
          channel.load();
          while (!written.load(std::memory_order_relaxed)) continue;
          data.read();
        });
  };
  EXPECT_EQ(violated(search(body, no_bound)), Names{"data-race"});
}

}  // namespace
}  // namespace poolproof::checker::test
