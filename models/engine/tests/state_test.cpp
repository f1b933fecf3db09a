// The key and the two race detectors, each against its definition.
#include <array>
#include <map>
#include <random>
#include <vector>

#include "engine/semantics/races.hpp"
#include "support.hpp"

namespace poolproof::checker::detail {
namespace {

TEST(Key, DiffersWhicheverWordOfTheStateDiffers) {
  Memory memory;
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
    Offset variable;
    Action action;
  };

  std::vector<Access> accesses;
  std::map<Offset, std::set<std::size_t>> before;

  void order(Offset from, Offset to) { before[to].merge(std::set(before[from])); }

  bool access(Offset thread, Offset variable, Action action) {
    for (std::size_t index = 0; index < accesses.size(); ++index) {
      const bool writes = action == Action::write || accesses[index].action == Action::write;
      const bool conflicts = writes && accesses[index].variable == variable;
      if (conflicts && !before[thread].contains(index)) return false;
    }
    before[thread].insert(accesses.size());
    accesses.push_back({variable, action});
    return true;
  }
};

/// Does random things on four threads, up to the first race.
void expect_the_first_race(RaceDetector& detector, std::mt19937& random) {
  Definition definition;
  for (bool ordered = true; ordered;) {
    const int thread = int(random() % 4);
    const int other = (thread + 1 + int(random() % 3)) % 4;
    const Offset object = 1024 + 64 * (random() % 2);
    const Offset variable = 2048 + 64 * (random() % 2);
    const Action action = random() % 2 == 0 ? Action::read : Action::write;
    switch (random() % 6) {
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
        ordered = definition.access(thread, variable, action);
        ASSERT_EQ(detector.access(thread, variable, action), ordered);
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
    expect_the_first_race(clocks, random);
    clocks.restore(start);
    expect_the_first_race(clocks, random);
  }
}

TEST(Races, KnowledgeFindsJustThoseOfTheDefinition) {
  std::mt19937 random;
  Memory memory;
  for (int run = 0; run < 4000 && !HasFailure(); ++run) {
    memory.world().unfinished = 0b1111;
    memory.world().fact_count = 0;
    Knowledge knowledge(memory);
    expect_the_first_race(knowledge, random);
  }
}

}  // namespace
}  // namespace poolproof::checker::detail
