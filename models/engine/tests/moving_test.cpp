// A pass by sets under "symmetry" runs a thread's part in other slots, and beside other blocks,
// than those that it was lifted from. It must then do just what it would have done.
#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "alone.hpp"
#include "lookalikes.hpp"

namespace poolproof::checker::test {
namespace {

/// The outcomes, which the pass must cover, and which the cache alone must find too.
Names moved(const Body& body) {
  const Found expected = by_states({body}, {.disabled = {"local-steps"}});
  EXPECT_EQ(expected.violated, Names{});
  EXPECT_EQ(by_sets(movable(body), {}), expected.outcomes);
  return expected.outcomes;
}

void expect_no_cover(const Body& body, const std::string& property) {
  EXPECT_EQ(by_sets(movable(body), {.spurious_wakeups = false}), std::nullopt);
  const SearchOptions options{
      .bound = no_bound, .spurious_wakeups = false, .states_before_sets = 0};
  EXPECT_EQ(violated(explore(movable(body), options)), Names{property});
}

/// Two threads each start one that runs the body, so those get their slots in either order.
void in_either_slot(const std::function<void(int)>& body) {
  const auto starter = [&](int which) {
    return [&, which] { NamelessThread([&, which] { body(which); }).join(); };
  };
  run_both(starter(1), starter(2));
}

TEST(Moving, KeepsPointersIntoAThreadsOwnStackAndBlocks) {
  const Names outcomes = moved([] {
    Atomic<int> sum;
    in_either_slot([&](int which) {
      std::array<int, 2> own{which, 10 * which};
      const int* volatile in_stack = &own[1];
      const std::vector<int> block{0, 0, 100 * which};
      const int* volatile in_block = &block[2];
      const int seen = sum.load();
      sum.store(seen + *in_stack + *in_block);
    });
    model::record_outcome(std::to_string(sum.load()));
  });
  EXPECT_EQ(outcomes, (Names{"110", "220", "330"}));
}

// As g++ does in a loop, where it moves a pointer on before it has done with an element.
TEST(Moving, KeepsAPointerThatLiesALittleOutsideItsBlock) {
  for (const std::ptrdiff_t bias : {-100, 100}) {
    const Names outcomes = moved([bias] {
      Atomic<int> sum;
      in_either_slot([&](int which) {
        const std::vector<std::vector<int>> blocks{{0}, {which}, {0}};
        const volatile std::uint64_t biased = detail::word_of(blocks[1].data()) + bias;
        const int seen = sum.load();
        sum.store(seen + *detail::pointer_of<int>(biased - bias));
      });
      model::record_outcome(std::to_string(sum.load()));
    });
    EXPECT_EQ(outcomes, (Names{"1", "2", "3"}));
  }
}

TEST(Moving, KeepsAnExceptionThatIsOnItsWay) {
  const Names outcomes = moved([] {
    Atomic<int> turns;
    in_either_slot([&](int which) {
      try {
        const std::shared_ptr<void> steps(&turns, [&](void*) {
          turns.fetch_add(1);
          require(std::uncaught_exceptions() == 1);
        });
        throw std::runtime_error(std::to_string(which));
      } catch (const std::runtime_error& error) {
        if (turns.fetch_add(1) == 3) model::record_outcome(error.what());
        require(std::current_exception() != nullptr);
      }
    });
  });
  EXPECT_EQ(outcomes, (Names{"1", "2"}));
}

// The swap changes which of the two a walk comes to first.
TEST(Moving, FollowsAbsentThreadsThatChangeLevels) {
  const Names outcomes = moved([] {
    Mutex mutex;
    Atomic<int> turns;
    const auto ids = std::make_unique<std::array<NamelessId, 2>>();
    const auto play = [&](int which) {
      return [&, which] {
        const auto own = std::make_unique<int>(which);
        const volatile int on_the_stack = which;
        Lock lock(mutex);
        ids->at(which) = NamelessId::of_this_thread();
        lock.unlock();
        const int seen = 10 * (which + 1) + turns.load();
        lock.lock();
        const bool is_first = ids->front() == NamelessId::of_this_thread();
        model::record_outcome(std::to_string(seen) + (is_first ? " first" : ""));
        require(*own == on_the_stack);
      };
    };
    const std::array<Body, 2> players{play(0), play(1)};
    for (const Body& player : players) start_detached(player);
    turns.store(1);
    {
      const Lock lock(mutex);
      std::swap(ids->front(), ids->back());
    }
    model::await_rest();
  });
  EXPECT_EQ(outcomes.size(), 8);
}

TEST(Moving, LeavesInTheCoreAThreadThatHoldsAMutexOnItsStack) {
  const Names outcomes = moved([] {
    Atomic<int> turns;
    in_either_slot([&](int which) {
      Mutex own;
      const Lock lock(own);
      turns.fetch_add(1);
      if (turns.fetch_add(1) == 3) model::record_outcome(std::to_string(which));
    });
  });
  EXPECT_EQ(outcomes, (Names{"1", "2"}));
}

TEST(Moving, LeavesInTheCoreAThreadWithManyRoots) {
  const Names outcomes = moved([] {
    Atomic<int> sum;
    in_either_slot([&](int which) {
      std::array<std::unique_ptr<int>, 20> blocks;
      for (auto& block : blocks) block = std::make_unique<int>(which);
      int seen = sum.load();
      model::pause();
      for (const auto& block : blocks) seen += *block;
      sum.store(seen);
    });
    model::record_outcome(std::to_string(sum.load()));
  });
  EXPECT_EQ(outcomes, (Names{"20", "40", "60"}));
}

TEST(Moving, NeedsAPromise) {
  const Body body = [] {
    Atomic<int> value;
    run_twins(5, [&] { value.store(value.load() + 1); });
    model::record_outcome(std::to_string(value.load()));
  };
  const SearchOptions options{.bound = no_bound, .states_before_sets = 0};
  const SearchResult promised = explore(movable(body), options);
  const SearchResult unpromised = explore({.main = body, .nameless = true}, options);
  EXPECT_EQ(promised.outcomes, (Names{"1", "2", "3", "4", "5"}));
  EXPECT_LT(promised.executions, unpromised.executions);
}

TEST(Moving, GivesUpIfAMoveReadsAnAbsentStack) {
  const Body body = [] {
    Atomic<const int*> shown;
    Atomic<bool> done;
    const Body show = [&] {
      const int own = 7;
      shown.store(&own);
      model::pause();
      NamelessThread([&] { done.load(); }).join();
      shown.store(nullptr);
    };
    run_both(show, [&] {
      const int* const seen = shown.load();
      model::observe();
      require(seen == nullptr || *seen != 7);
    });
  };
  expect_no_cover(body, "assertion");
}

TEST(Moving, ForgetsARootWhenItsBlockIsFreed) {
  const Body body = [] {
    detail::Memory& memory = detail::Arena::instance().memory;
    auto block = std::make_unique<int>();
    detail::Offset& root = memory.world().threads[0].roots.back();
    root = memory.offset_of(detail::Heaps(memory).block_around(block.get()).data());
    block.reset();
    model::record_outcome(std::to_string(root));
  };
  EXPECT_EQ(by_sets(movable(body), {}), Names{"0"});
}

TEST(Moving, GivesUpIfAnAbsentThreadsBlockIsFreed) {
  const Body body = [] {
    auto block = std::make_unique<std::optional<Atomic<int>>>(0);
    Atomic<int>* const address = &**block;
    NamelessThread user([=] { address->load(); });
    model::pause();
    block.reset();
    model::pause();
    block = std::make_unique<std::optional<Atomic<int>>>(0);
    user.join();
  };
  expect_no_cover(body, "data-race");
}

TEST(Moving, GivesUpOnACycleInWhichThreadsComeAndGo) {
  const Body body = [] {
    Atomic<int> value;
    for (;;) NamelessThread([&] { value.load(); }).join();
  };
  EXPECT_EQ(by_sets(movable(body), {}), std::nullopt);
}

TEST(Moving, KeepsWhoKnowsOfAnAccessToAnAbsentStack) {
  const Body body = [] {
    Atomic<Plain<int>*> shown;
    Atomic<int> turns;
    const Body own = [&] {
      Plain<int> data;
      shown.store(&data);
      if (turns.load() == 0) data.write() = 1;
      model::await([&] { return turns.peek() == 2; });
    };
    run_both(own, [&] {
      turns.store(1);
      if (const Plain<int>* data = shown.load()) data->read();
      turns.store(2);
    });
  };
  expect_no_cover(body, "data-race");
}

}  // namespace
}  // namespace poolproof::checker::test
