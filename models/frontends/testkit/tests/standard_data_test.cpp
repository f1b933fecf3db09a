// Shared data and atomics, as the standard has them.
#include <memory>
#include <mutex>
#include <vector>

#include "standard.hpp"

namespace poolproof::standard {
namespace {

// [intro.races], [atomics.types.operations]

struct PlainValue {
  Sync::plain<int> value;
  void change() { value.write() = 1; }
};

struct GuardedValue {
  Sync::mutex mutex;
  Sync::guarded<int> value{mutex};
  void change() {
    const std::lock_guard lock(mutex);
    *value = 1;
  }
};

template <class Value>
std::string count_references(memory_order order) {
  return verdict([=] {
    Sync::atomic<int> owners{2};
    auto shared = std::make_unique<Value>();
    const auto release = [&] {
      if (owners.fetch_sub(1, order) == 1) shared.reset();
    };
    race(
        [&] {
          shared->change();
          release();
        },
        release);
  });
}

TEST(StandardData, DestructionIsAWrite) {
  EXPECT_EQ(count_references<PlainValue>(memory_order::relaxed), "data-race");
  EXPECT_EQ(count_references<PlainValue>(memory_order::release), "data-race");
  EXPECT_EQ(count_references<PlainValue>(memory_order::acq_rel), "holds");
  EXPECT_EQ(count_references<GuardedValue>(memory_order::relaxed), "data-race");
  EXPECT_EQ(count_references<GuardedValue>(memory_order::acq_rel), "holds");
}

// The write is part of the step before it, so no schedule has the destruction first.
TEST(StandardData, DestructionRacesWithAWriteThatFollowsItsSignal) {
  EXPECT_EQ(verdict([] {
              const auto unrelated = std::make_shared<int>();
              auto* const data = new PlainValue;
              Sync::atomic<bool> done;
              Sync::thread writer([&] {
                done = true;
                data->change();
              });
              while (!done) continue;
              delete data;
              writer.join();
            }),
            "data-race");
}

TEST(StandardData, TheLastSharedPointerMayDestroyWhatItsObjectOwns) {
  EXPECT_EQ(verdict([] {
              std::shared_ptr<std::vector<PlainValue>> shared(new std::vector<PlainValue>(1));
              Sync::atomic<int> statistic;
              Sync::thread writer([shared] { shared->front().change(); });
              statistic.fetch_add(1, memory_order::relaxed);
              shared.reset();
              writer.join();
            }),
            "holds");
}

TEST(StandardData, AResultSaysWhenItHasTrustedASharedPointer) {
  for (const bool joins_first : {false, true}) {
    const auto body = [=] {
      auto shared = std::make_shared<PlainValue>();
      Sync::thread borrower([data = shared.get()] { data->change(); });
      if (!joins_first) shared.reset();
      borrower.join();
    };
    const std::string report = check::attempt(body, check::Mode::explore).report;
    EXPECT_EQ(report.find("NOT CHECKED") == std::string::npos, joins_first) << report;
  }
}

TEST(StandardData, TheLastSharedPointerMayDestroyIt) {
  EXPECT_EQ(verdict([] {
              auto shared = std::make_shared<PlainValue>();
              Sync::thread writer([shared] { shared->change(); });
              shared.reset();
              writer.join();
            }),
            "holds");
}

TEST(StandardAtomic, AWeakCompareMayFailSpuriously) {
  const auto once = [] {
    int expected = 0;
    require(Sync::atomic<int>().compare_exchange_weak(expected, 1));
  };
  EXPECT_EQ(verdict(once, 0), "holds");
  EXPECT_EQ(verdict(once, 1), "assertion");
  EXPECT_EQ(check::attempt(once, check::Mode::fuzz).property, "assertion");
  EXPECT_EQ(outcomes([] {
              Sync::atomic<int> count;
              const auto add = [&] {
                for (int seen = 0; !count.compare_exchange_weak(seen, seen + 1);) continue;
              };
              race(add, add);
              record(std::to_string(count));
            }),
            Words{"2"});
}

}  // namespace
}  // namespace poolproof::standard
