// Happens-before, an edge at a time, in both of its forms.
#include <atomic>

#include "support.hpp"

namespace poolproof::checker::test {
namespace {

/// With the cache the detector is Knowledge, and without it VectorClocks. They must agree.
bool has_race(const Body& body) {
  const Names found = violated(search(body));
  EXPECT_EQ(violated(explore({body}, {.disabled = {"cache"}})), found);
  return found.contains("data-race");
}

using Signal = std::function<void(Atomic<int>&)>;

/// One thread writes and sets a flag to 1, a second then runs `relay`, and a third reads if `sees`
/// is true after that.
Body hand_over(const Signal& relay, const std::function<bool(Atomic<int>&)>& sees) {
  return [=] {
    Plain<int> data;
    Atomic<int> flag;
    Thread writer([&] {
      data.write() = 1;
      flag.store(1, std::memory_order_release);
    });
    race([&] { flag.load(std::memory_order_relaxed) == 1 ? relay(flag) : void(); },
         [&] { require(!sees(flag) || data.read() == 1); });
    writer.join();
  };
}

TEST(Order, OfAReleaseIsContinuedByAnAdditionAndEndedByAStore) {
  const auto adds = [](Atomic<int>& flag) { flag.fetch_add(1, std::memory_order_relaxed); };
  const auto stores = [](Atomic<int>& flag) { flag.store(2, std::memory_order_relaxed); };
  const auto sees = [](Atomic<int>& flag) { return flag.load(std::memory_order_acquire) == 2; };
  EXPECT_FALSE(has_race(hand_over(adds, sees)));
  EXPECT_TRUE(has_race(hand_over(stores, sees)));
}

TEST(Order, ThatOneThreadHasAcquiredIsNotAnothers) {
  const auto acquires = [](Atomic<int>& flag) { flag.fetch_add(1, std::memory_order_acquire); };
  const auto sees = [](Atomic<int>& flag) { return flag.load(std::memory_order_relaxed) == 2; };
  EXPECT_TRUE(has_race(hand_over(acquires, sees)));
}

TEST(Order, OfAFailedCompareIsItsSecond) {
  const auto failing_with = [](std::memory_order failure) {
    const auto sees = [=](Atomic<int>& flag) {
      int expected = 0;
      return !flag.compare_exchange_strong(expected, 0, std::memory_order_acq_rel, failure);
    };
    return hand_over([](Atomic<int>&) {}, sees);
  };
  EXPECT_FALSE(has_race(failing_with(std::memory_order_acquire)));
  EXPECT_TRUE(has_race(failing_with(std::memory_order_relaxed)));
}

TEST(Order, IsNeededBetweenAReadAndALaterWriteButNotBetweenReads) {
  const auto read_and_then = [](Action second) -> Body {
    return [=] {
      Plain<int> data;
      Atomic<int> has_read;
      race(
          [&] {
            data.read();
            has_read.store(1, std::memory_order_relaxed);
          },
          [&] {
            if (has_read.load(std::memory_order_relaxed) == 0) return;
            second == Action::read ? void(data.read()) : void(data.write());
          });
    };
  };
  EXPECT_FALSE(has_race(read_and_then(Action::read)));
  EXPECT_TRUE(has_race(read_and_then(Action::write)));
}

TEST(Order, ComesOfASpawnAJoinAMutexAndARest) {
  EXPECT_FALSE(has_race([] {
    Plain<int> data;
    Mutex mutex;
    Atomic<int> go;
    Thread bystander([&] { model::await([&] { return go.peek() != 0; }); });
    const auto add = [&] {
      const Lock lock(mutex);
      ++data.write();
    };
    ++data.write();
    race(add, add);
    ++data.write();
    Thread last(add);
    model::await_rest();
    ++data.write();
    go = 1;
    last.join();
    bystander.join();
  }));
}

}  // namespace
}  // namespace poolproof::checker::test
