// RC11 straight from the axioms of its paper, with C++20's release sequences. It tries every graph
// that a program could have, and shares no code with the engine.
#pragma once

#include <atomic>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace poolproof::checker::test {

struct Access {
  enum class Kind : std::uint8_t { load, store, exchange, add, compare, weak_compare, fence };

  Kind kind = Kind::load;
  int location = 0;
  std::memory_order order = std::memory_order_seq_cst;
  int value = 0;  ///< That it writes or adds.
  int expected = 0;
  std::memory_order failure = std::memory_order_relaxed;
};

inline constexpr int most_locations = 4;

/// Each thread's accesses, with no branch. Every location starts at 0.
using Threads = std::vector<std::vector<Access>>;

/// What each access that reads has read, in the order of the text, with "!" after a compare that
/// failed. Then a bar, and each location's last value: "0 1! | 1 2 0 0".
std::set<std::string> outcomes_by_axioms(const Threads& threads);

}  // namespace poolproof::checker::test
