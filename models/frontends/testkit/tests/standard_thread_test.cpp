// Threads and stop tokens, as the standard has them.
#include <mutex>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "standard.hpp"

namespace poolproof::standard {
namespace {

// [thread.thread.class]

template <class Action>
void record_error_of(Action action) {
  try {
    action();
  } catch (const std::system_error& error) {
    record(error.code() == std::errc::invalid_argument                ? "invalid"
           : error.code() == std::errc::resource_deadlock_would_occur ? "deadlock"
                                                                      : "other");
  }
}

TEST(StandardThread, ASecondJoinOrDetachThrows) {
  EXPECT_EQ(outcomes([] {
              Sync::thread other([] {});
              other.join();
              record_error_of([&] { other.join(); });
            }),
            Words{"invalid"});
  EXPECT_EQ(outcomes([] { record_error_of([] { Sync::thread().detach(); }); }), Words{"invalid"});
  EXPECT_EQ(verdict([] { Sync::thread().join(); }), "exception");
}

TEST(StandardThread, JoiningItselfThrows) {
  EXPECT_EQ(outcomes([] {
              Sync::mutex mutex;
              Sync::condition_variable changed;
              bool tried = false;
              std::unique_lock lock(mutex);
              Sync::thread other([&] {
                const std::lock_guard own(mutex);
                record_error_of([&] { other.join(); });
                tried = true;
                changed.notify_one();
              });
              changed.wait(lock, [&] { return tried; });
              other.join();
            }),
            Words{"deadlock"});
}

TEST(StandardThread, TwoMayNotJoinItAtOnce) {
  EXPECT_EQ(verdict([] {
              Sync::thread other([] {});
              const auto join = [&] {
                Sync::atomic<int>().load();
                if (other.joinable()) other.join();
              };
              race(join, join);
            }),
            "data-race");
}

TEST(StandardThread, ItsIdIsReusedOnceItHasEndedAndBeenLetGo) {
  const auto ids = [](void (*let_go)(Sync::thread&)) {
    return outcomes([=] {
      Sync::thread first([] {});
      const Sync::thread::id id = first.get_id();
      let_go(first);
      Sync::thread::id own;
      Sync::thread second([&] { own = Sync::this_thread::get_id(); });
      require(own == second.get_id());
      record(own == id ? "same" : "different");
      second.join();
      if (first.joinable()) first.join();
    });
  };
  EXPECT_EQ(ids([](Sync::thread& first) { first.join(); }), Words{"same"});
  EXPECT_EQ(ids([](Sync::thread& first) { first.detach(); }), (Words{"same", "different"}));
  EXPECT_EQ(ids([](Sync::thread&) {}), Words{"different"});
}

// [thread.stoptoken]

/// One thread writes and then does `publish`. Another reads once that is over and a stop is seen.
std::string publish_by(bool stopped_before, void (*publish)(Sync::stop_source&)) {
  return verdict([=] {
    Sync::stop_source source;
    Sync::plain<int> data;
    Sync::atomic<bool> over;
    if (stopped_before) source.request_stop();
    race(
        [&] {
          data.write() = 1;
          publish(source);
          over.store(true, memory_order::relaxed);
        },
        [&] {
          if (over.load(memory_order::relaxed) && source.stop_requested()) data.read();
        });
  });
}

TEST(StandardStop, OnlyTheRequestThatWinsOrdersMemory) {
  const auto request = [](Sync::stop_source& source) { source.request_stop(); };
  const auto listen = [](Sync::stop_source& source) { StopCallback(source.get_token(), [] {}); };
  EXPECT_EQ(publish_by(false, request), "holds");
  EXPECT_EQ(publish_by(true, request), "data-race");
  EXPECT_EQ(publish_by(true, listen), "data-race");
}

TEST(StandardStop, ACallbackIsOrderedWithItsOwnerAlone) {
  const auto read_by = [](bool owner) {
    return verdict([=] {
      Sync::stop_source source;
      Sync::plain<int> data;
      Sync::atomic<bool> over;
      Sync::thread requester([&] {
        source.request_stop();
        over.store(true, memory_order::relaxed);
      });
      data.write() = 1;
      {
        const StopCallback callback(source.get_token(), [&] { ++data.write(); });
        if (!owner && over.load(memory_order::relaxed) && source.stop_requested()) data.read();
      }
      data.read();
      requester.join();
    });
  };
  EXPECT_EQ(read_by(true), "holds");
  EXPECT_EQ(read_by(false), "data-race");
}

TEST(StandardStop, AnExceptionFromACallbackTerminates) {
  EXPECT_EQ(verdict([] {
              Sync::stop_source source;
              const StopCallback callback(source.get_token(), [] { throw std::range_error(""); });
              EXPECT_THROW(source.request_stop(), std::range_error);
            }),
            "exception");
}

template <class S>
void count_sources() {
  std::optional<typename S::stop_source> source(std::in_place);
  const auto token = source->get_token();
  auto copy = source;
  source.reset();
  EXPECT_TRUE(token.stop_possible());
  source.emplace(std::move(*copy));
  copy.reset();
  EXPECT_TRUE(token.stop_possible());
  source.emplace();
  EXPECT_FALSE(token.stop_possible());

  const auto stopped = source->get_token();
  source->request_stop();
  source.reset();
  EXPECT_TRUE(stopped.stop_possible());
}

TEST(StandardStop, IsPossibleWhileThereIsASourceOrARequest) {
  count_sources<RealSync>();
  EXPECT_EQ(verdict(count_sources<Sync>), "holds");
  EXPECT_EQ(verdict([] {
              Sync::stop_source source;
              const Sync::stop_token token = source.get_token();
              source = Sync::stop_source(std::nostopstate);
              require(!token.stop_possible());
            }),
            "holds");
  EXPECT_EQ(outcomes([] {
              std::optional<Sync::stop_source> source(std::in_place);
              const Sync::stop_token token = source->get_token();
              race(
                  [&] {
                    Sync::atomic<int>().load();
                    source.reset();
                  },
                  [&] {
                    Sync::atomic<int>().load();
                    record(token.stop_possible() ? "possible" : "impossible");
                  });
            }),
            (Words{"possible", "impossible"}));
}

}  // namespace
}  // namespace poolproof::standard
