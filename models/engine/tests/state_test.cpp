// The key and the two race detectors, each against its definition.
#include <array>
#include <map>
#include <random>
#include <vector>

#include "alone.hpp"
#include "engine/semantics/knowledge.hpp"
#include "support.hpp"

namespace poolproof::checker::detail {
namespace {

TEST(Key, DiffersWhicheverWordOfTheStateDiffers) {
  Memory memory({});
  World& world = memory.world();
  world.thread_count = 1;
  world.fact_count = 16;
  world.threads[0].stack_bytes = 128;
  world.threads[0].heap_granules = 128;
  memory.set_stack_top(0, memory.stack(0).data() + 128);
  memory.touch();
  const Memory::Mark start = memory.commit();

  std::set<std::uint64_t> keys{start.key.low};
  const std::array<void*, 4> regions{memory.stack(0).data(), memory.heap(0), memory.heap_map(0),
                                     memory.facts()};
  for (void* const region : regions) {
    for (std::uint64_t& word : std::span(static_cast<std::uint64_t*>(region), 16)) {
      word = 1;
      memory.touch();
      EXPECT_TRUE(keys.insert(memory.commit().key.low).second);
      memory.restore(start);
      EXPECT_EQ(word, 0);
    }
  }
  // Equal states have equal keys, by whichever way they were reached.
  for (const std::uint8_t value : {1, 0}) {
    *memory.heap_map(0) = value;
    memory.touch();
    EXPECT_EQ(memory.commit().key == start.key, value == 0);
  }
}

/// Happens-before as it is defined: each thread and object has the set of accesses before it.
struct Definition {
  struct Access {
    Bytes bytes;
    Touch touch;
  };

  std::vector<Access> accesses;
  std::map<Offset, std::set<std::size_t>> before;

  void order(Offset from, Offset to) { before[to].merge(std::set(before[from])); }

  bool access(Offset thread, Bytes bytes, Touch touch) {
    const auto either = [&](Touch other, Touch kind) { return touch == kind || other == kind; };
    for (std::size_t index = 0; index < accesses.size(); ++index) {
      const auto [its_bytes, other] = accesses[index];
      const bool conflicts = either(other, Touch::write) ||
                             (either(other, Touch::read) && either(other, Touch::atomic_write));
      const bool apart = bytes.end <= its_bytes.start || its_bytes.end <= bytes.start;
      if (conflicts && !apart && !before[thread].contains(index)) return false;
    }
    before[thread].insert(accesses.size());
    accesses.push_back({bytes, touch});
    return true;
  }
};

enum class Data : std::uint8_t { checked, any_bytes };

/// Does random things on four threads, up to the first race.
void expect_the_first_race(RaceDetector& detector, Data data, std::mt19937& random) {
  const auto below = [&](Offset count) { return Offset(random() % count); };
  Definition definition;
  for (bool ordered = true; ordered;) {
    const int thread = int(below(4));
    const int other = int(thread + 1 + below(3)) % 4;
    const Offset object = 1024 + 64 * below(2);
    const Offset start = 2048 + below(data == Data::checked ? 2 : 6);
    const Bytes bytes{start, start + 1 + below(data == Data::checked ? 1 : 4)};
    const auto touch = Touch(below(data == Data::checked ? 2 : 4));
    if (below(2) == 0) detector.tidy();
    switch (below(8)) {
      case 0:
        detector.acquire(thread, object);
        definition.order(object, thread);
        break;
      case 1:
        detector.release(thread, object);
        definition.order(thread, object);
        break;
      case 2:
        detector.forget_object(object);
        definition.before.erase(object);
        break;
      case 3:
        detector.relay(object, object ^ 64U);
        definition.order(object, object ^ 64U);
        break;
      case 4:
        ordered = definition.access(thread, bytes, touch);
        ASSERT_EQ(!detector.access(thread, bytes, touch), ordered);
        break;
      default:
        detector.order(thread, other);
        definition.order(thread, other);
    }
  }
}

TEST(Races, VectorClocksFindJustThoseOfTheDefinition) {
  std::mt19937 random;
  for (int run = 0; run < 2000 && !HasFailure(); ++run) {
    VectorClocks clocks;
    const std::size_t start = clocks.mark();
    expect_the_first_race(clocks, Data::checked, random);
    clocks.restore(start);
    expect_the_first_race(clocks, Data::checked, random);
  }
}

TEST(Races, KnowledgeFindsJustThoseOfTheDefinition) {
  std::mt19937 random;
  Memory memory({});
  for (int run = 0; run < 20'000 && !HasFailure(); ++run) {
    memory.world().unfinished = 0b1111;
    memory.world().fact_count = memory.world().knower_count = 0;
    Knowledge knowledge(memory);
    expect_the_first_race(knowledge, run % 4 == 0 ? Data::checked : Data::any_bytes, random);
  }
}

[[gnu::noinline]] void write_far_down() {
  std::array<volatile char, 2048> bytes;  // NOLINT(*-member-init)
  for (std::size_t place = 0; place < bytes.size() / 2; place += 256) bytes[place] = 1;
}

[[gnu::noinline]] void hold_zeros(Atomic<int>* turns) {
  std::array<volatile char, 3072> zeros{};
  if (turns != nullptr) turns->fetch_add(1);
  Mutex mutex;
  Condition condition;
  Lock lock(mutex);
  condition.wait_until(lock, test::soon);
  for (const char byte : zeros) test::require(byte == 0);
}

// The writes lie beyond a run of zeros, below all frames. Nothing sees them until those grow back.
TEST(State, GoesBackToZerosThatWereWrittenOverOutOfSight) {
  for (const bool only_sleeps : {false, true}) {
    const test::Body body = [=] {
      Atomic<int> turns;
      const test::Body play = [&] {
        hold_zeros(only_sleeps ? nullptr : &turns);
        turns.fetch_add(1);
        write_far_down();
        turns.fetch_add(1);
      };
      test::race(play, play);
    };
    EXPECT_EQ(test::violated(test::search(body)), test::Names{});
    EXPECT_EQ(test::by_sets({body}, {}), test::Names{});
  }
}

// Thread 0 is part of each core. It goes deep in some, and writes there in others.
TEST(State, LoadsACoreWithZerosThatWereWrittenOverOutOfSight) {
  for (const int goes_deep_at : {0, 1}) {
    const test::Body body = [=] {
      Atomic<int> turns;
      Thread other([&] {
        for (int turn = 0; turn < 4; ++turn) turns.fetch_add(1);
      });
      turns.load() % 2 == goes_deep_at ? hold_zeros(&turns) : write_far_down();
      other.join();
    };
    EXPECT_EQ(test::by_sets({body}, {}), test::Names{});
  }
}

}  // namespace
}  // namespace poolproof::checker::detail
